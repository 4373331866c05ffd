package surveytest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Setup is the hosts and settings of a run. The zero value has a sound Registry, no host of modules, and the default settings.
type Setup struct {
	Registry *Registry
	Modules  module.Fetcher
	Offline  bool
	Verify   audit.Verify
	Permit   permit.Permit
	Aim      permit.Aim
	Policy   rules.Policy
	Roots    map[string]survey.RootPolicy
	// Head and Base, if set, are the settings on the two sides of a change.
	Head, Base *verdict.Settings
}

// Failing returns a setup whose registry fails the given requests.
func Failing(kind provider.ErrorKind, requests ...string) Setup {
	registry := &Registry{Fail: map[string]provider.ErrorKind{}}
	for _, request := range requests {
		registry.Fail[request] = kind
	}
	return Setup{Registry: registry}
}

// Audit returns all facts about files, as a full run of fix gathers them.
func (s Setup) Audit(t testing.TB, files Files) rules.Facts {
	t.Helper()
	return s.audit(t, s.read(t, files), nil, audit.Scope{Repair: true})
}

func (s Setup) audit(t testing.TB, head survey.Facts, base []survey.LockGroup, scope audit.Scope) rules.Facts {
	scope.Verify, scope.Permit = cmp.Or(s.Verify, audit.VerifyReported), s.Permit.Aimed(s.Aim, head.Locks)
	if scope.Compared {
		scope.Permit.Old = permit.LeaveOld
	}
	auditor := audit.Auditor{Scope: scope, Registry: cmp.Or(s.Registry, &Registry{}), MinimumAge: s.Policy.MinimumAge, Now: s.Policy.Today}
	facts := rules.Facts{Facts: head, Audits: auditor.Run(t.Context(), head.Locks, base)}
	chooser := choose.Chooser{Auditor: auditor, Permit: scope.Permit.On(s.Judge(t, facts).Grounds()), Policy: s.Policy, Nearby: nothingNearby{}}
	facts.Moves, facts.Audits = chooser.Run(t.Context(), head, facts.Audits)
	return facts
}

// nothingNearby is the choose.Nearby of a root that is alone, and was never initialised.
type nothingNearby struct{}

func (nothingNearby) Installed(string, provider.Address) []provider.Version { return nil }

func (nothingNearby) AllLocks(context.Context) []survey.LockGroup { return nil }

func (s Setup) settings(given *verdict.Settings) verdict.Settings {
	return *cmp.Or(given, &verdict.Settings{Policy: s.Policy, FailOn: rules.Error})
}

// Judge returns the verdict of a full run on some facts.
func (s Setup) Judge(t testing.TB, facts rules.Facts) verdict.Verdict {
	return verdict.Judge{Settings: s.settings(s.Head), Whole: true}.Of(t.Context(), facts)
}

// Check returns the verdict of a full run.
func (s Setup) Check(t testing.TB, files Files) verdict.Verdict {
	t.Helper()
	return s.Judge(t, s.Audit(t, files))
}

// Compare returns the verdict on a change that reaches every folder.
func (s Setup) Compare(t testing.TB, base, head Files) verdict.Verdict {
	t.Helper()
	was, changed := s.read(t, base), map[string]bool{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(base)), slices.Collect(maps.Keys(head))) {
		before, wasThere := base[name]
		if after, isThere := head[name]; before != after || wasThere != isThere {
			changed[name] = true
		}
	}
	known := change.Base{Inventory: change.InventoryOf(was), Sources: change.SourcesOf(slices.Concat(was.Locks, was.Libraries)), Files: changed}
	facts := s.audit(t, change.Mark(s.read(t, head), known.Inventory), was.Locks, audit.Scope{Compared: true})
	judge := verdict.Judge{Settings: s.settings(s.Head), Base: &verdict.Base{
		Base: rules.Base{Base: known}, Facts: rules.Facts{Facts: was, Audits: facts.Audits.AtBase()}, Settings: s.settings(s.Base),
	}}
	v := judge.Of(t.Context(), facts)
	v.Edits = change.EditsOf(base.FS(), head.FS(), slices.Sorted(maps.Keys(changed)))
	return v
}

// Summary gives each finding as "severity rule roots... platforms...".
func Summary(findings []rules.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, strings.Join(slices.Concat([]string{f.Severity.String(), string(f.Rule)}, f.Roots, provider.PlatformNames(f.Platforms)), " "))
	}
	return strings.Join(lines, "; ")
}
