package verdict_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestSafeToMerge(t *testing.T) {
	online := st.Setup{Modules: st.Modules{"1.0.0": {"main.tf": ""}, "1.0.1": {"main.tf": ""}, "1.1.0-rc.1": {"main.tf": ""}, "2.0.0": {"main.tf": ""}}}
	pinned := func(version string) st.Files { return st.Prod(version, st.Full("acme/widget", version)) }
	bumped, withNet := at("1.1.0", "zh", "darwin", "linux"), complete.WithModule("1.0.0")
	library := func(files st.Files, version string) st.Files {
		return files.With("modules/lib/main.tf", st.Files{}.WithModule(version)["prod/net.tf"])
	}
	staged := func(prod, staging st.Files) st.Files {
		return prod.With("staging/main.tf", staging["prod/main.tf"]).With("staging/.terraform.lock.hcl", staging[st.Lock])
	}
	following := st.Setup{Roots: map[string]survey.RootPolicy{"prod": {Follows: survey.Follows{Dir: "staging"}}}}
	for name, c := range map[string]aChange{
		"a minor bump of the lock":       {complete, bumped, online, ""},
		"a minor bump of lock and pin":   {pinned("1.0.0"), pinned("1.1.0"), online, ""},
		"added hashes":                   {at("1.0.0", "zh", "darwin"), complete, online, ""},
		"a module's patch":               {withNet, complete.WithModule("1.0.1"), online, ""},
		"a patch in an uncalled module":  {library(complete, "1.0.0"), library(complete, "1.0.1"), online, ""},
		"a bump beside old debt":         {at("1.0.0", "zh", "darwin"), at("1.1.0", "zh", "darwin"), online, ""},
		"prod catches up with staging":   {staged(complete, bumped), staged(bumped, bumped), following, ""},
		"staging goes first":             {staged(complete, complete), staged(complete, bumped), following, ""},
		"prod and staging at once":       {staged(complete, complete), staged(bumped, bumped), following, "prod takes acme/widget 1.1.0, and staging had only 1.0.0 before this change"},
		"no dependency changes":          {complete, complete.With("prod/a.tf", ""), online, "no dependency changes"},
		"a major bump":                   {pinned("1.0.0"), pinned("2.0.0"), online, "acme/widget takes a major step, to 2.0.0"},
		"a module's major":               {withNet, complete.WithModule("2.0.0"), online, "acme/net/aws takes a major step, to 2.0.0"},
		"a major in an uncalled module":  {library(complete, "1.0.0"), library(bumped, "2.0.0"), online, "acme/net/aws takes a major step, to 2.0.0"},
		"a prerelease":                   {withNet, complete.WithModule("1.1.0-rc.1"), online, "acme/net/aws moves to the prerelease 1.1.0-rc.1"},
		"a module's downgrade":           {complete.WithModule("1.0.1"), withNet, online, "acme/net/aws is downgraded"},
		"a removed module":               {withNet, bumped, online, "acme/net/aws is removed"},
		"an added module":                {complete, bumped.WithModule("1.0.0"), online, "acme/net/aws is added"},
		"a bump with a new resource":     {complete, bumped.With("prod/a.tf", "resource \"terraform_data\" \"a\" {}\n"), online, "prod/a.tf changes in more than a version"},
		"a bump with another file":       {complete.With("deploy.sh", "a"), bumped.With("deploy.sh", "b"), online, "deploy.sh changes in more than a version"},
		"a bump with a comment":          {complete, bumped.With("prod/main.tf", "# a\n"+complete["prod/main.tf"]), online, "prod/main.tf changes in more than a version"},
		"a bump that loses a platform":   {complete, at("1.1.0", "zh", "darwin"), online, "the run exits with 1"},
		"a bump with a warning":          {complete, at("1.1.0", "darwin", "linux"), online, "there is a new error or warning"},
		"a bump offline":                 {complete, bumped, st.Failing(provider.NotCached, "release 1.1.0"), "not everything was checked"},
		"an unread version, assumed":     {withNet, complete.WithModule("1.0.2"), st.Setup{Modules: modules, Roots: assumed}, "acme/net/aws 1.0.2 was not read"},
		"beside the unread, so assumed":  {complete.WithModule("9.0.0"), bumped.WithModule("9.0.0"), st.Setup{Modules: modules, Roots: assumed}, ""},
		"a hash is swapped for another":  {at("1.0.0", "zh", "darwin", "windows"), complete, online, "a version that stays loses hashes"},
		"a bump and a lock that is idle": {complete, bumped.With("x/.terraform.lock.hcl", "# Nothing.\n"), online, "x/.terraform.lock.hcl changes, and no checked folder uses it"},
	} {
		v := c.setup.Compare(t, c.base, c.head)
		review := strings.Join(v.Review(), "; ")
		if v.SafeToMerge() != (c.want == "") || !strings.Contains(review, c.want) {
			t.Errorf("%s: safe to merge is %t for the reasons %q, want the reason %q", name, v.SafeToMerge(), review, c.want)
		}
	}
	if online.Check(t, complete).SafeToMerge() {
		t.Error("a full run is safe to merge")
	}
}
