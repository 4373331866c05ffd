package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func publishNets(w *world, versions ...string) {
	for _, version := range versions {
		w.PublishModule("acme/net/aws", version, needsEngine(">= 1.5"), version)
	}
}

func TestSetMovesARegistryModule(t *testing.T) {
	for _, tc := range []struct{ from, asked, want string }{
		{"1.0.0", "@2.0.0", "2.0.0"}, {"= 1.0.0", "@2", "= 2.1.0"}, {"v1.0.0", "", "v3.0.0"},
		{"~> 1.0", "@2.1.0", "~> 2.1"}, {"~> 1.0", "@2.0.0", "2.0.0"}, {">= 1.0", "@2.1.0", "2.1.0"}, {">= 1.0", "@3.0.0", ">= 1.0"}, {"", "@2.0.0", "2.0.0"},
	} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			w, _ := setWorld(t, "prod")
			publishNets(w, "1.0.0", "2.0.0", "2.1.0", "3.0.0", "4.0.0-rc1")
			w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", tc.from)})
			if tc.from == "" {
				w.Write(files{"prod/net.tf": call("net", "acme/net/aws")})
			}
			sets(w, "acme/net/aws"+tc.asked)
			w.Holds("prod/net.tf", testkit.CallVersion("net", "acme/net/aws", tc.want))
		})
	}
}

// taggedNet serves a repository with some tags, and returns its source and the commit of each.
func taggedNet(w *world, tags ...string) (source string, commits map[string]string) {
	repository, host := gittest.Init(w.T), gittest.NewServer(w.T)
	commits = map[string]string{}
	for _, tag := range tags {
		commits[tag] = repository.Commit(tag, files{"main.tf": "# " + tag + "\n" + needsEngine(">= 1.5"), "sub/main.tf": "\n"})
		repository.Git("tag", "--annotate", "--message", tag, tag)
	}
	host.Add("acme/net", repository)
	return "git::" + host.URL + "/acme/net", commits
}

func TestSetMovesAGitRef(t *testing.T) {
	w, _ := setWorld(t, "prod")
	source, commits := taggedNet(w, "v1.0.0", "1.0.0", "v2.0.0", "2.0.0", "net/v1.0.0", "net/v2.0.0", "v3.0.0")
	at := func(version string) files {
		return files{
			"prod/net.tf": call("a", source+"?ref=v"+version+"&depth=1") + call("b", source+"//sub?ref="+version) + call("c", source+"?ref=net/v"+version) +
				fmt.Sprintf("module \"d\" {\n  source = %q # v%s, since 1.0.0\n}\n", source+"?ref="+commits["v"+version], version),
			"unit/terragrunt.hcl":  fmt.Sprintf("locals {\n  base = %q\n  net = %q\n}\nterraform {\n  source = \"${local.base}?ref=v${local.net}\"\n}\n", source, version),
			"other/terragrunt.hcl": fmt.Sprintf("locals {\n  source = %q\n}\nterraform {\n  source = local.source\n}\n", source+"?ref=v"+version),
		}
	}
	w.Write(at("1.0.0"))
	w.Run("fix", "--lock-modules")
	w.Commit("Base", nil)
	sets(w, source+"@2.0.0")
	for name, text := range at("2.0.0") {
		w.Holds(name, text)
	}
	sets(w, source+"//sub@1.0.0").Changed(sums, "prod/net.tf")
	sets(w, source+"@1.0.0")
	if left := w.Git("status", "--porcelain"); left != "" {
		t.Errorf("the way back leaves %s", w.Git("diff"))
	}
	w.JSON("set", source+"@3.0.0").Is(1).Changed(sums, "other/terragrunt.hcl", "unit/terragrunt.hcl").HeldBack("prod at net/v1.0.0 prod/net.tf:8: no such version")
}

func TestSetMovesAUnitsRegistrySource(t *testing.T) {
	w := newWorld(t)
	publishNets(w, "1.0.0", "2.0.0")
	unit := "terraform {\n  source = \"tfr:///acme/net/aws?version=V\"\n}\n"
	w.Write(files{"prod/terragrunt.hcl": strings.Replace(unit, "V", "1.0.0", 1)})
	sets(w, "tfr:///acme/net/aws@2.0.0")
	w.Holds("prod/terragrunt.hcl", strings.Replace(unit, "V", "2.0.0", 1))
}

func TestAModuleThatIsSetBringsItsProvidersAlong(t *testing.T) {
	w, releases := setWorld(t, "prod")
	gadget := w.Publish("acme/gadget", "1.0.0")
	for version, needs := range map[string][]string{"1.0.0": nil, "1.1.0": {"acme/widget", ">= 2.5", "acme/gadget", "1.0.0"}, "2.0.0": {"acme/widget", ">= 3"}} {
		publishNet(w, version, needs...)
	}
	w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	sets(w, "acme/net/aws@1.1.0")
	w.Holds("prod/"+lock, locked(full(gadget, "1.0.0"), full(releases["2.6.0"], "~> 2.4, >= 2.5.0")))

	w.JSON("set", "acme/net/aws@2.0.0").Is(1).Changed().HeldBack(`prod at 1.1.0 prod/main.tf:5: for acme/widget, this line asks for "~> 2.4"`, "prod at 1.1.0 prod/net.tf:2")
	sets(w, "acme/net/aws@2.0.0,acme/widget@3", "--prune")
	w.Holds("prod/"+lock, locked(full(releases["3.1.0"], ">= 3.0.0, ~> 3.1")))
}

func TestSetTellsOfACallThatNoLongerFits(t *testing.T) {
	w := newWorld(t)
	bumpNet(w, "prod", files{"main.tf": optionalA}, files{"main.tf": "\n"}, "a = 1", nil)
	w.Git("checkout", ".")
	w.JSON("set", "acme/net/aws@1.1.0").Is(1, "error incompatible-module prod/net.tf:4").Changed("prod/net.tf")
}

func TestSetLeavesADeniedModule(t *testing.T) {
	w, _ := setWorld(t, "prod")
	publishNets(w, "1.0.0", "1.1.0", "1.2.0", "2.0.0")
	w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.2.0"), ".lock-guard.hcl": "deny \"acme/net/aws\" {\n  versions = \"1.2.0\"\n}\n"})
	contains(t, w.Run("check").Stdout, "`lock-guard set acme/net/aws@1 prod`")
	sets(w, "acme/net/aws@1").Moves("major", "acme/net/aws downgraded 1.2.0>1.1.0 minor prod")
	w.JSON("set", "acme/net/aws@1.2.0").Is(1).Changed().HeldBack("prod at 1.1.0 prod/net.tf:2: the policy denies 1.2.0")
}

func TestSetCannotMoveACallInsideARemoteModule(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod")
	publishNets(w, "1.0.0", "2.0.0")
	w.PublishModule("acme/app/aws", "1.0.0", testkit.CallVersion("net", "acme/net/aws", "1.0.0"), "")
	app := testkit.CallVersion("app", "acme/app/aws", "1.0.0")
	w.Write(files{"prod/a.tf": app, "dev/a.tf": app + testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	w.JSON("set", "acme/net/aws@2.0.0").Is(1).Changed("dev/a.tf").HeldBack("prod at 1.0.0 prod/a.tf:2: this line brings in a remote module").Says("versions of their own: dev/a.tf:2")
}

func TestSetAllPromotesAndRollsBack(t *testing.T) {
	w, _ := setWorld(t, "staging/app", "prod/app")
	publishNets(w, "1.0.0", "2.0.0", "2.1.0")
	source, commits := taggedNet(w, "v1.0.0", "v2.0.0")
	pinned := func(version string) string {
		return fmt.Sprintf("module \"b\" {\n  source = %q # v%s\n}\n", source+"?ref="+commits["v"+version], version)
	}
	w.Write(files{
		"staging/app/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0") + call("b", source+"?ref=v1.0.0"),
		"prod/app/net.tf":    testkit.CallVersion("other", "acme/net/aws", "1.0.0") + pinned("1.0.0"),
	})
	w.Commit("Base", nil)
	before := t.TempDir()
	w.Git("worktree", "add", "--quiet", "--detach", before)
	sets(w, "acme/widget@3.1.0,acme/net/aws@2.0.0,"+source+"@2.0.0", "staging")

	sets(w, "acme/widget", "--versions-from", "staging", "prod").Changed("prod/app/"+lock, "prod/app/main.tf")
	sets(w, "all", "--versions-from", "staging", "prod").Changed("prod/app/net.tf")
	w.Holds("prod/app/net.tf", testkit.CallVersion("other", "acme/net/aws", "2.0.0")+pinned("2.0.0"))

	sets(w, "all", "--versions-from", before)
	if left := w.Git("diff"); left != "" {
		t.Errorf("the way back leaves %s", left)
	}
}

func TestSetRollsBackARootThatHadOnlyAnExactPin(t *testing.T) {
	w, _ := setWorld(t, "prod")
	w.Write(files{"prod/a.tf": call("a", "../a"), "a/main.tf": child("acme/widget", "2.4.0"), "examples/b/main.tf": root() + call("a", "../../a")})
	w.Commit("Base", nil)
	before := t.TempDir()
	w.Git("worktree", "add", "--quiet", "--detach", before)
	w.JSON("set", "acme/widget@3.1.0").Is(0).Changed("a/main.tf", "prod/"+lock, "prod/main.tf")
	w.JSON("set", "all", "--versions-from", before).Is(0).Changed("a/main.tf", "prod/"+lock, "prod/main.tf")
	w.Holds("a/main.tf", child("acme/widget", "2.4.0"))
}
