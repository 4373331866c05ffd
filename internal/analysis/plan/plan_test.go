package plan_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

const widget, gadget = "acme/widget", "acme/gadget"

func off(rule rules.Rule) st.Setup {
	return st.Setup{Policy: rules.Policy{Severities: map[rules.ID]rules.Severity{rule.ID: rules.Off}}}
}

// plannerFor returns the planner of what a full run finds in some facts.
func plannerFor(t *testing.T, setup st.Setup, facts rules.Facts, files st.Files) plan.Planner {
	return plan.Planner{Permit: facts.Audits.Permit.On(setup.Judge(t, facts).Grounds()), Pinner: memoryPinner{files}}
}

func plannedFor(t *testing.T, setup st.Setup, files st.Files) plan.Plan {
	facts := setup.Audit(t, files)
	return plannerFor(t, setup, facts, files).Make(t.Context(), facts)
}

func with(extras permit.Extras) st.Setup {
	return st.Setup{Permit: permit.Permit{Intent: permit.Intent{Extras: extras}}}
}

func conflict(ours, theirs string) string {
	return "<<<<<<< ours\n" + ours + "=======\n" + theirs + ">>>>>>> theirs\n"
}

// written describes the entries of the lock that a plan writes, or is empty if it writes none.
func written(p plan.Plan) string {
	var entries []string
	for _, change := range p.Changes {
		lock := lockfile.Parse(change.After)
		if len(lock.Entries) == 0 {
			entries = append(entries, "an empty lock")
		}
		for _, entry := range lock.Entries {
			entries = append(entries, fmt.Sprint(entry.Address.Type, entry.Hashes))
		}
	}
	return strings.Join(entries, " ")
}

func full(version string) string {
	return fmt.Sprintf("widget[h1:%s/darwin h1:%[1]s/linux zh:%[1]s]", version)
}

func TestWhatFixWrites(t *testing.T) {
	short, old := st.Widget("1.0.0", "zh", "darwin"), st.Full(widget, "1.0.0")
	unused := st.Prod("1.0.0", old, st.Full(gadget, "1.0.0"))
	two := st.Files{"prod/main.tf": st.Root(widget, "1.0.0", gadget, "2.0.0")}
	down := func(request string) st.Setup { return st.Failing(provider.Unreachable, request) }
	type none = st.Setup
	for name, c := range map[string]struct {
		files st.Files
		setup st.Setup
		want  string
	}{
		"a complete lock is not touched":  {st.Prod("~> 1.0", old), none{}, ""},
		"a missing platform":              {st.Prod("~> 1.0", short), none{}, full("1.0.0")},
		"missing checksums":               {st.Prod("~> 1.0", st.Widget("1.0.0", "darwin", "linux")), none{}, full("1.0.0")},
		"a missing lock":                  {st.Prod("~> 1.0"), none{}, full("1.1.0")},
		"a version that does not fit":     {st.Prod("~> 2.0", old), none{}, full("2.0.0")},
		"an upgrade":                      {st.Prod("~> 1.0", old), none{Aim: permit.Aim{All: true}}, full("1.1.0")},
		"an unused entry stays":           {unused, none{}, ""},
		"an unused entry is pruned":       {unused, with(permit.Extras{Prune: true}), full("1.0.0")},
		"no pruning on partial knowledge": {unused.WithUnreadModule(), with(permit.Extras{Prune: true}), ""},
		"no lock on partial knowledge":    {st.Prod("~> 1.0").WithUnreadModule(), none{}, ""},
		"no lock that lacks an entry":     {two, down("package 2.0.0 linux"), ""},
		"no entry that lacks a platform":  {st.Prod("~> 2.0", old), down("package 2.0.0 linux"), ""},
		"nothing beside an unknown hash":  {st.Prod("~> 1.0", st.Widget("1.0.0", "zh", "zh:x")), none{}, ""},
		"nothing beside a suspect hash":   {st.Prod("~> 1.0", st.Widget("1.0.0", "h1:x")), down("package 1.0.0 windows"), ""},
		"nothing in an unreadable lock":   {st.Prod("~> 1.0", "provider {"), none{}, ""},
		"no platform that is silenced":    {st.Prod("~> 1.0", st.Widget("1.0.0", "darwin")), off(rules.MissingPlatform), "widget[h1:1.0.0/darwin zh:1.0.0]"},
		"no move that is silenced":        {st.Prod("~> 2.0", old), off(rules.VersionMismatch), ""},
		"no lock that is silenced":        {st.Prod("~> 1.0"), off(rules.MissingLock), ""},
		"a merge conflict":                {st.Prod("~> 1.0", conflict(old, st.Widget("1.1.0", "zh", "linux"))), none{}, full("1.1.0")},
		"no half of a merge conflict":     {st.Prod("~> 1.0", conflict(old, st.Widget("1.1.0", "zh", "linux"))), down("package 1.1.0 darwin"), ""},
		"no conflict that is silenced":    {st.Prod("~> 1.0", conflict(old, st.Full(widget, "1.1.0"))), off(rules.InvalidLock), ""},
		"no hash of a conflict's loser":   {st.Prod("~> 1.0", conflict(old, st.Widget("1.1.0", "zh", "zh:1.0.0"))), none{}, full("1.1.0")},
		"reported hashes, as tofu writes": {
			st.Prod("~> 1.0", short), none{Registry: &st.Registry{ReportsH1: true}},
			"widget[h1:1.0.0/darwin h1:1.0.0/linux h1:1.0.0/windows zh:1.0.0]",
		},
		"no reported hash under verify download": {
			st.Prod("~> 1.0", short), none{Registry: &st.Registry{ReportsH1: true}, Verify: audit.VerifyDownload}, full("1.0.0"),
		},
	} {
		if got := written(plannedFor(t, c.setup, c.files)); got != c.want {
			t.Errorf("%s: wrote %q, want %q", name, got, c.want)
		}
	}
}

func TestAnUntrustedEntryKeepsItsConstraints(t *testing.T) {
	files := st.Files{"prod/main.tf": st.Root(widget, "~> 1.0", gadget, "~> 1.0"), st.Lock: st.Widget("1.0.0", "zh:x") + st.Entry(gadget, "1.0.0", "zh")}
	entries := lockfile.Parse(plannedFor(t, st.Setup{}, files).Changes[0].After).Entries
	if repaired, untrusted := entries[0].Constraints.String(), entries[1].Constraints.String(); repaired != "~> 1.0" || untrusted != "" {
		t.Errorf("the repaired entry has %q, and the untrusted one %q", repaired, untrusted)
	}
}

func TestConstraintsAreNotRecordedOnPartialKnowledge(t *testing.T) {
	files := st.Prod("~> 1.0", st.Widget("1.0.0", "zh")).WithUnreadModule()
	after := plannedFor(t, st.Setup{}, files).Changes[0].After
	if !lockfile.Parse(after).Entries[0].Constraints.IsZero() {
		t.Errorf("wrote:\n%s", after)
	}
}

func TestAFindingIsFixableOnlyIfAllOfItGoes(t *testing.T) {
	files := st.Prod("1.0.0", st.Widget("1.0.0", "zh"))
	for want, setup := range map[bool]st.Setup{true: {}, false: st.Failing(provider.Unreachable, "package 1.0.0 linux")} {
		facts := setup.Audit(t, files)
		p, found := plannerFor(t, setup, facts, files).Make(t.Context(), facts), setup.Judge(t, facts).Findings
		plan.MarkFixable(found, setup.Judge(t, p.Facts).Findings)
		f := found[len(found)-1]
		if f.Rule != rules.MissingPlatform.ID || len(f.Platforms) != 2 || len(p.Changes) != 1 || f.Fixable != want {
			t.Errorf("want fixable %t, with one change: %+v, %d changes", want, f, len(p.Changes))
		}
	}
}

// endsAfter is a context that ends once it has been asked some number of times.
type endsAfter struct {
	context.Context
	left *int
}

func (c endsAfter) Err() error {
	*c.left--
	if *c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestAPlanThatIsStoppedAnywhereChangesNothing(t *testing.T) {
	found := st.Setup{}.Check(t, st.Prod("~> 1.0", st.Widget("1.0.0", "zh")))
	for allowed := 0; ; allowed++ {
		left := allowed
		p := plan.Planner{}.Make(endsAfter{t.Context(), &left}, found.Facts)
		if left >= 0 {
			if allowed == 0 || written(p) != full("1.0.0") {
				t.Errorf("after %d questions, the whole plan wrote %q", allowed, written(p))
			}
			return
		}
		if len(p.Changes) > 0 || len(p.Facts.Locks[0].Lock.Entries[0].Hashes) != 1 {
			t.Errorf("stopped after %d questions: %d changes, and the facts %+v", allowed, len(p.Changes), p.Facts.Locks[0].Lock.Entries)
		}
	}
}
