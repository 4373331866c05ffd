package pipeline

import (
	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/provider"
)

// This file turns the settings into the values that audit, choose, judge and plan.

func (r reading) auditor(wish wish) audit.Auditor {
	s, settings := r.head.session, r.head.settings
	auditor := audit.Auditor{Registry: s.registry, Now: settings.Policy.Today}
	auditor.Scope = audit.Scope{
		Verify: settings.verify(), Compared: r.base != nil, Old: r.oldFaults(),
		Repair: r.repairs(), OnlyTargets: wish.only != nil, Policy: settings,
	}
	switch r.request.Purpose {
	case ToCheck:
		auditor.Old = survey.LeaveOld
	case ToRepair:
		auditor.Uncached = s.uncached
	}
	if settings.Policy.Reports(rules.YoungRelease, nil, provider.ReleaseID{}) {
		auditor.MinimumAge = settings.Policy.MinimumAge
	}
	return auditor
}

func (r reading) chooser(auditor audit.Auditor, wish wish) choose.Chooser {
	settings := r.head.settings
	return choose.Chooser{
		Auditor: auditor, Policy: settings.Policy, Select: settings.Select, Nearby: r.head,
		Narrow: wish.IsNarrow(), HashesOnly: settings.HashesOnly,
	}
}

func (r reading) judge(wish wish, audits audit.Result) verdict.Judge {
	judge := verdict.Judge{Settings: r.head.settings.ofFindings(), Whole: r.isWhole() && wish.only == nil, Gaps: r.gaps}
	if r.base != nil {
		base := *r.base
		base.Facts.Audits = audits.AtBase()
		judge.Base = &base
	}
	return judge
}

func (r reading) planner(wish wish, found verdict.Verdict) plan.Planner {
	settings := r.head.settings
	return plan.Planner{
		Prune: settings.Prune, HashesOnly: settings.HashesOnly, Narrow: wish.IsNarrow(), New: found.New, Old: r.oldFaults(),
		Pin: settings.Pin, PinModules: settings.PinModules && !settings.Offline, Pinner: pinner{r.head}, Sums: r.sumPolicy(wish),
	}
}

func (r reading) repairs() bool { return r.request.Purpose == ToRepair }

// oldFaults says what becomes of old faults. Without a base, none is old.
func (r reading) oldFaults() survey.OldFaults {
	if r.base == nil {
		return survey.MendOld
	}
	return r.request.Old
}

// isWhole reports whether every folder of the repository is checked, and for all its findings.
func (r reading) isWhole() bool {
	return r.base == nil && r.head.session.scope.isWhole() && !r.head.settings.Given("globs")
}

func (r reading) baseLocks() []survey.LockGroup {
	if r.base == nil {
		return nil
	}
	return r.base.Facts.Locks
}
