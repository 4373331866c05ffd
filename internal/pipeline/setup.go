package pipeline

import (
	"context"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// This file turns the settings into the values that audit, choose, judge and plan.

// permit returns what the run may change, before anything is named or found.
func (r reading) permit() permit.Permit {
	settings := r.head.settings
	return permit.Permit{Intent: settings.Intent(), Old: r.request.Old, Sight: r.sight(), Offline: settings.Offline}
}

func (r reading) auditor(wish wish) audit.Auditor {
	s, settings := r.head.session, r.head.settings
	auditor := audit.Auditor{Registry: s.registry, Now: settings.Policy.Today}
	auditor.Scope = r.auditScope(wish.permit)
	switch r.request.Purpose {
	case ToCheck:
		// A check asks no host about a fault that the change leaves alone.
		auditor.Permit.Old = permit.LeaveOld
	case ToRepair:
		auditor.Uncached = s.uncached
	}
	if settings.Policy.Reports(rules.YoungRelease, nil, provider.ReleaseID{}) {
		auditor.MinimumAge = settings.Policy.MinimumAge
	}
	return auditor
}

func (r reading) auditScope(allowed permit.Permit) audit.Scope {
	settings := r.head.settings
	return audit.Scope{Verify: settings.verify(), Compared: r.base != nil, Permit: allowed, Repair: r.repairs(), Policy: settings}
}

func (r reading) chooser(wish wish, found verdict.Verdict) choose.Chooser {
	return choose.Chooser{Auditor: r.auditor(wish), Permit: wish.permit.On(found.Grounds()), Policy: r.head.settings.Policy, Nearby: r.head}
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

// verdict judges some facts. After a timeout or a signal it goes on for a moment, so that what was gathered is reported.
func (r reading) verdict(ctx context.Context, wish wish, facts rules.Facts) verdict.Verdict {
	grace, cancel := withGrace(ctx)
	defer cancel()
	defer verbose.Start(ctx, "judge")()
	return r.judge(wish, facts.Audits).Of(grace, facts)
}

func (r reading) planner(wish wish, found verdict.Verdict) plan.Planner {
	planner := plan.Planner{Permit: wish.permit.On(found.Grounds()), Pinner: pinner{r.head}}
	if r.base != nil {
		planner.BaseSums = r.base.Sums
	}
	return planner
}

func (r reading) repairs() bool { return r.request.Purpose == ToRepair }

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
