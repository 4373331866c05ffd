package verdict_test

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const gadget = "acme/gadget"

var (
	full     = st.Full("acme/widget", "1.0.0")
	complete = st.Prod("~> 1.0", full)
	// modules has two versions that need nothing. Any other meets an outage.
	modules = st.Modules{"1.0.0": {"main.tf": ""}, "1.0.1": {"main.tf": ""}}
	assumed = map[string]survey.RootPolicy{"prod": {AssumedComplete: true}}
)

// at returns "prod" with an entry of the hashes that st.Entry takes.
func at(version string, hashes ...string) st.Files {
	return st.Prod("~> 1.0", st.Widget(version, hashes...))
}

func without(files st.Files, name string) st.Files {
	files = maps.Clone(files)
	delete(files, name)
	return files
}

// aChange is a case of a table: two sides, and the findings that are not existing ones.
type aChange struct {
	base, head st.Files
	setup      st.Setup
	want       string
}

func brings(t *testing.T, changes map[string]aChange) {
	t.Helper()
	for name, c := range changes {
		findings := c.setup.Compare(t, c.base, c.head).Findings
		if got := st.Summary(slices.DeleteFunc(findings, func(f rules.Finding) bool { return f.Existing })); got != c.want {
			t.Errorf("%s: the new findings are %q, want %q", name, got, c.want)
		}
	}
}

func TestAFaultThatIsNoWorseIsExisting(t *testing.T) {
	broken := func(files st.Files) st.Files { return files.With("prod/a.tf", "locals {") }
	macOnly, none := at("1.0.0", "zh", "darwin"), st.Setup{}
	const lacksLinux = "error missing-platform prod linux_amd64"
	brings(t, map[string]aChange{
		"the same platform, after a bump":    {macOnly, at("1.1.0", "zh", "darwin"), none, ""},
		"another platform":                   {at("1.0.0", "zh", "linux"), macOnly, none, lacksLinux},
		"a base that cannot be verified":     {at("1.0.0", "zh", "linux"), at("1.1.0", "zh", "darwin"), st.Failing(provider.NotFound, "release 1.0.0"), lacksLinux},
		"the same unknown hash":              {at("1.0.0", "zh:x", "zh:y"), at("1.0.0", "zh:x", "zh", "darwin", "linux"), none, ""},
		"that hash, for another version":     {at("1.0.0", "zh:x"), at("1.1.0", "zh:x", "zh", "darwin", "linux"), none, "error unknown-hash prod"},
		"a downgrade":                        {at("1.1.0", "zh", "darwin", "linux"), complete, none, "warning downgraded-provider prod"},
		"a mismatch behind a conflict":       {st.Prod("~> 3.0", full), st.Prod("~> 2.0", full), none, ""},
		"the same syntax error":              {broken(complete), complete.With("prod/a.tf", "\n\nlocals {"), none, ""},
		"another syntax error":               {broken(complete), broken(complete).With("prod/b.tf", "locals {"), none, "error invalid-config prod"},
		"its file is renamed":                {broken(complete), complete.With("prod/b.tf", "locals {"), none, ""},
		"what a repaired file had hidden":    {broken(st.Prod("~> 2.0", full)), st.Prod("~> 2.0", full).With("prod/a.tf", ""), none, ""},
		"what a repaired lock had hidden":    {complete.With(st.Lock, "provider {"), macOnly, none, ""},
		"a false hash in a repaired lock":    {complete.With(st.Lock, "provider {"), at("1.0.0", "zh", "darwin", "linux", "h1:x"), none, "error unknown-hash prod"},
		"a lock edited beside a repair":      {broken(complete), macOnly.With("prod/a.tf", ""), none, lacksLinux},
		"a pin edited beside a repair":       {broken(complete), st.Prod("~> 2.0", full).With("prod/a.tf", ""), none, "error version-mismatch prod"},
		"a new root with an old one's fault": {macOnly, macOnly.With("dev/main.tf", macOnly["prod/main.tf"]).With("dev/.terraform.lock.hcl", macOnly[st.Lock]), none, "error missing-platform dev linux_amd64"},
	})
}

func TestAWorseStateIsAnErrorWhateverTheRule(t *testing.T) {
	none, probable := st.Setup{}, st.Files{"app/main.tf": "provider \"widget\" {}\nresource \"widget_a\" \"a\" {}\n", "app/a.tf": "locals {"}
	brings(t, map[string]aChange{
		"all hashes are deleted":          {at("1.0.0", "windows"), at("1.0.0"), none, "error missing-platform prod darwin_amd64 linux_amd64; error invalid-lock prod"},
		"a Mac's lock loses its zh":       {at("1.0.0", "zh", "darwin"), at("1.1.0", "darwin"), none, "error missing-platform prod linux_amd64; warning missing-checksums prod"},
		"a whole lock loses its zh":       {complete, at("1.0.0", "darwin", "linux"), none, "warning missing-checksums prod"},
		"an added h1 that is made up":     {complete, at("1.0.0", "zh", "darwin", "linux", "h1:x"), none, "error unknown-hash prod"},
		"an added h1 of another platform": {complete, at("1.0.0", "zh", "darwin", "linux", "windows"), none, ""},
		"an entry that is left over":      {complete, st.Prod("~> 1.0", full, st.Full(gadget, "1.0.0")), none, "warning unused-provider prod"},
		"a faulty folder becomes a root":  {probable, probable.With("app/b.tf", "terraform {\n  backend \"local\" {}\n}\n"), none, "error invalid-config app; error missing-lock app"},
		"a lock is deleted":               {complete, without(complete, st.Lock), none, "error missing-lock prod"},
	})
}

func TestAModuleIsJudgedByItsLockOnlyWhileItKeepsOne(t *testing.T) {
	needs := func(constraint string) string {
		return "terraform {\n  required_providers {\n    widget = { source = \"acme/widget\", version = \"" + constraint + "\" }\n  }\n}\n"
	}
	const lock = "m/.terraform.lock.hcl"
	both := st.Prod(">= 1.0, < 3.0", st.Full("acme/widget", "2.0.0")).With("prod/m.tf", "module \"m\" {\n  source = \"../m\"\n}\n")
	base := both.With("m/main.tf", needs(">= 1.0")).With(lock, full)
	brings(t, map[string]aChange{
		"its constraint is raised": {base, base.With("m/main.tf", needs(">= 2.0")), st.Setup{}, "error version-mismatch m"},
		"its lock is deleted":      {base, without(base, lock), st.Setup{}, ""},
		"a lock without a module":  {both.With("m/main.tf", ""), both.With("m/main.tf", "").With("x/.terraform.lock.hcl", st.Widget("1.0.0", "zh", "darwin")), st.Setup{}, "notice dead-pin; notice missing-platform x linux_amd64"},
	})
}

func TestWhatAChangeBringsInMustBeChecked(t *testing.T) {
	online, trusting := st.Setup{Modules: modules}, st.Setup{Modules: modules, Roots: assumed}
	bumped, unread := at("1.1.0", "zh", "darwin", "linux"), complete.WithModule("9.0.0")
	two := st.Prod("~> 1.0", full, st.Full(gadget, "1.0.0"))
	brings(t, map[string]aChange{
		"a bump in an outage":                     {complete, bumped, st.Failing(provider.Unreachable, "release 1.1.0"), "error unchecked prod"},
		"a bump offline":                          {complete, bumped, st.Failing(provider.NotCached, "release 1.1.0"), "notice unchecked prod"},
		"a 404 for a touched entry":               {complete, at("1.0.0", "zh"), st.Failing(provider.NotFound, "release 1.0.0"), "error unknown-provider prod"},
		"a module that is read":                   {complete.WithModule("1.0.0"), complete.WithModule("1.0.1"), online, ""},
		"a module's bump in an outage":            {complete.WithModule("1.0.0"), unread, online, "error unchecked prod"},
		"the same, assumed complete":              {complete.WithModule("1.0.0"), unread, trusting, ""},
		"the same, offline":                       {complete.WithModule("1.0.0"), unread, st.Setup{Modules: modules, Offline: true}, "warning unread-module prod"},
		"an entry deleted beside the unread":      {two.WithModule("9.0.0"), unread, online, "error unchecked prod"},
		"a lock deleted beside the unread":        {unread, without(unread, st.Lock), online, "error missing-lock prod; error unchecked prod"},
		"an entry deleted beside an invalid file": {two.With("prod/a.tf", "{"), complete.With("prod/a.tf", "{"), online, "error unchecked prod"},
		"a provider moves beside the unread":      {unread, bumped.WithModule("9.0.0"), online, "warning unread-module prod"},
		"that move, assumed complete":             {unread, bumped.WithModule("9.0.0"), trusting, ""},
		"a comment beside the unread":             {unread, unread.With("prod/a.tf", "# a"), online, ""},
		"what the unread module had concealed":    {two.WithModule("9.0.0"), two, online, "warning unused-provider prod"},
	})
}

func TestWhatAChangeLeavesAloneNeedsNoHost(t *testing.T) {
	macOnly := at("1.0.0", "zh", "darwin")
	for name, base := range map[string]st.Files{"a whole lock": complete, "a Mac's lock": macOnly, "a mismatch": st.Prod("~> 2.0", full), "no lock": st.Prod("~> 1.0")} {
		setup := st.Setup{Registry: &st.Registry{}}
		v := setup.Compare(t, base, base.With("prod/a.tf", "# A comment."))
		if requests := setup.Registry.Requests(); len(requests) > 0 || v.Code() != verdict.Pass {
			t.Errorf("%s: exit %d after the requests %q", name, v.Code(), requests)
		}
	}
}

func TestAChangeCannotSilenceItsOwnAlarm(t *testing.T) {
	forged, macOnly := at("1.0.0", "zh", "darwin", "linux", "h1:x"), at("1.0.0", "zh", "darwin")
	ways := func(rule rules.ID) map[string]verdict.Settings {
		return map[string]verdict.Settings{
			"fail-on never":    {FailOn: rules.Off},
			"the rule is off":  {FailOn: rules.Error, Policy: rules.Policy{Severities: map[rules.ID]rules.Severity{rule: rules.Off}}},
			"it is a notice":   {FailOn: rules.Error, Policy: rules.Policy{Severities: map[rules.ID]rules.Severity{rule: rules.Notice}}},
			"an ignore covers": {FailOn: rules.Error, Policy: rules.Policy{Ignores: []rules.Ignore{{Rule: rule}}}},
		}
	}
	exits := func(name string, setup st.Setup, head st.Files, want verdict.ExitCode) {
		if got := setup.Compare(t, complete, head).Code(); got != want {
			t.Errorf("%s: exit %d, want %d", name, got, want)
		}
	}
	for name, lax := range ways(rules.UnknownHash.ID) {
		exits(name+" at the head", st.Setup{Head: &lax}, forged, verdict.Findings)
		exits(name+" at the base", st.Setup{Base: &lax}, forged, verdict.Findings)
		exits(name+" on both sides", st.Setup{Head: &lax, Base: &lax}, forged, verdict.Pass)
	}
	for name, lax := range ways(rules.MissingPlatform.ID) {
		exits(name+", for no alarm", st.Setup{Head: &lax}, macOnly, verdict.Pass)
	}
}

func TestNoRuleRunsOnceTheContextHasEnded(t *testing.T) {
	facts, judge := st.Setup{}.Audit(t, at("1.0.0", "zh", "darwin")), verdict.Judge{}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if before, after := judge.Of(t.Context(), facts).Findings, judge.Of(ended, facts).Findings; len(before) == 0 || len(after) > 0 {
		t.Errorf("%d findings before it ends, and %d after", len(before), len(after))
	}
}
