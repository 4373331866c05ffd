package plan_test

import (
	"context"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// memoryPinner is the plan.Pinner of some files.
type memoryPinner struct {
	files st.Files
}

func (m memoryPinner) with(changes []plan.Change) fstest.MapFS {
	disk := fstest.MapFS{}
	for name, content := range m.files {
		disk[name] = &fstest.MapFile{Data: []byte(content)}
	}
	for _, change := range changes {
		disk[change.Path] = &fstest.MapFile{Data: change.After}
	}
	return disk
}

func (m memoryPinner) Edit(root survey.Root, pins []pin.Want) (pin.Result, error) {
	return pin.Set(m.with(nil), root.Path, root.Engine, pins)
}

func (m memoryPinner) EditModules(changes []plan.Change, wants []pin.ModuleWant) pin.ModuleResult {
	return pin.SetModules(m.with(changes), wants)
}

func (m memoryPinner) Reread(ctx context.Context, changes []plan.Change) func(survey.Root) module.Tree {
	loader := module.NewLoader(module.Config{Files: m.with(changes)})
	return func(root survey.Root) module.Tree { return loader.Tree(ctx, root.Module) }
}

func (memoryPinner) Users(context.Context, []plan.Change) []survey.LockGroup { return nil }

func (memoryPinner) OlderVersions(context.Context, module.Remote) []string { return nil }

func (memoryPinner) DeadPins(context.Context) []module.Requirement { return nil }

func paths(p plan.Plan) (names []string) {
	for _, change := range p.Changes {
		names = append(names, change.Path)
	}
	return names
}

// Package permit holds each refusal. This holds the plan to them.
func TestThePlanMakesNoEditThatIsRefused(t *testing.T) {
	old := st.Full(widget, "1.0.0")
	for name, files := range map[string]st.Files{
		"hashes":          st.Prod("~> 1.0", st.Widget("1.0.0", "zh", "darwin")),
		"a pin":           st.Prod(">= 1.0", old),
		"a new lock":      st.Prod("~> 1.0"),
		"a move":          st.Prod("~> 2.0", old),
		"an invalid lock": st.Prod("~> 1.0", old, old),
		"a conflict":      st.Prod("~> 1.0", conflict(old, st.Full(widget, "1.1.0"))),
	} {
		setup := with(permit.Extras{Pin: true})
		if len(plannedFor(t, setup, files).Changes) == 0 {
			t.Errorf("%s: there is nothing to hold back", name)
		}
		setup.Permit.Intent.Goal = permit.UpgradeProviders
		if changed := paths(plannedFor(t, setup, files)); len(changed) > 0 {
			t.Errorf("%s: changed %q, though it was not named", name, changed)
		}
	}
}

func TestNoModuleOfAnUntouchedRootIsPinned(t *testing.T) {
	files := st.Prod("~> 1.0", st.Full(widget, "1.0.0")).With("prod/net.tf", "module \"net\" {\n  source  = \"acme/net/aws\"\n  version = \"~> 1.0\"\n}\n")
	for _, untouched := range []bool{false, true} {
		setup := with(permit.Extras{PinModules: true})
		facts := setup.Audit(t, files)
		// No registry of modules is at hand, so this stands for its answer.
		call := &facts.Locks[0].Roots[0].Tree.Remotes[0]
		call.Ref, call.Unread, call.Version, call.Key = module.RefRange, false, "1.0.0", sumfile.Key{Source: "acme/net/aws", Version: "1.0.0"}
		facts.Locks[0].Untouched = untouched
		p := plannerFor(t, setup, facts, files).Make(t.Context(), facts)
		if slices.Contains(paths(p), "prod/net.tf") == untouched {
			t.Errorf("with Untouched %t: changed %q, and left %q", untouched, paths(p), p.Notes)
		}
	}
}

// prodAndCaller has a root "prod" with no ceiling, and a root "test" that loads it and locks a version.
func prodAndCaller(version string) st.Files {
	return st.Prod(">= 1.0", st.Full(widget, "1.0.0")).
		With("test/main.tf", st.Root(widget, version)+"module \"prod\" {\n  source = \"../prod\"\n}\n").
		With("test/.terraform.lock.hcl", st.Full(widget, version))
}

func TestAnUntouchedLockDoesNotRecordAnotherRootsPin(t *testing.T) {
	files := prodAndCaller("1.1.0")
	for _, untouched := range []bool{false, true} {
		setup := with(permit.Extras{Pin: true})
		facts := setup.Audit(t, files)
		facts.Locks[1].Untouched = untouched
		p := plannerFor(t, setup, facts, files).Make(t.Context(), facts)
		if slices.Contains(paths(p), facts.Locks[1].Lock.Path) == untouched {
			t.Errorf("with Untouched %t: changed %q", untouched, paths(p))
		}
	}
}

func TestNoPinExcludesTheVersionOfARootThatLoadsIt(t *testing.T) {
	for version, want := range map[string]bool{"1.1.0": true, "2.0.0": false} {
		files := prodAndCaller(version)
		p := plannedFor(t, with(permit.Extras{Pin: true}), files)
		if slices.Contains(paths(p), "prod/main.tf") != want {
			t.Errorf("with %s in the caller: changed %q, and left %q", version, paths(p), p.Notes)
		}
	}
}

func TestWhatIsLeftOfAPlanWithoutAFile(t *testing.T) {
	files := st.Prod(">= 1.0", st.Full(widget, "1.0.0"))
	setup := with(permit.Extras{Pin: true})
	setup.Aim.All = true
	facts := setup.Audit(t, files)
	planner := plannerFor(t, setup, facts, files)
	whole := planner.Make(t.Context(), facts)
	for unchanged, want := range map[string]struct {
		changes        []string
		findings, held int
	}{
		"another file": {[]string{st.Lock, "prod/main.tf"}, 0, 0},
		"prod/main.tf": {[]string{st.Lock}, 1, 0},
		st.Lock:        {nil, 1, 1},
	} {
		p := planner.Without(t.Context(), facts, whole, map[string]bool{unchanged: true})
		left := setup.Judge(t, p.Facts).Findings
		if !slices.Equal(paths(p), want.changes) || len(left) != want.findings || len(p.Held) != want.held {
			t.Errorf("without %s: changed %q, with the findings %+v, and held %+v", unchanged, paths(p), left, p.Held)
		}
	}
}

func TestAMoveThatIsHeldIsNotMade(t *testing.T) {
	p := plannedFor(t, st.Setup{}, st.Prod("~> 2.0", st.Widget("1.0.0", "zh", "zh:x")))
	if len(p.Changes) > 0 || len(p.Held) != 1 {
		t.Errorf("changed %q, and held %+v", paths(p), p.Held)
	}
}
