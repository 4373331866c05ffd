package pipeline

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// adviser finds the command for a finding that this run's plan does not repair. It advises none that would be refused.
type adviser struct {
	view    view
	since   string
	folders change.Inventory
	// unpinnable holds, by the line of each call that cannot be edited, why.
	unpinnable map[string]string
}

// adviseOn gives the findings their commands. The caller owns the slice.
func (r *Result) adviseOn(findings []rules.Finding, facts survey.Facts, since string) {
	mayAdvise := func(f rules.Finding) bool { return !f.Fixable && !f.Existing && f.Rule.Rule().Repair != rules.ByHand }
	if !slices.ContainsFunc(findings, mayAdvise) {
		return
	}
	a := adviser{view: r.head, since: since, folders: change.InventoryOf(facts)}
	a.unpinnable = a.refusedCalls(findings)
	for i, f := range findings {
		switch option := f.Rule.Rule().Repair; {
		case !mayAdvise(f):
		case f.Advises(option):
			findings[i] = a.withOption(f, option)
		case option == rules.ByFix && a.lacksOnlyHosts(f):
			findings[i].Advised = r.head.session.onlineFix(since)
		}
	}
}

func (a adviser) withOption(f rules.Finding, option rules.Repair) rules.Finding {
	var refusal string
	switch option {
	case rules.ByPin:
		refusal = a.whyNoPin(f)
	case rules.ByPinModules:
		refusal = a.unpinnable[f.Pos.String()]
	}
	if refusal != "" {
		return f.ByHand(refusal)
	}
	return f.Advising(a.view.session.fixWith(option, a.since))
}

func (a adviser) roots(f rules.Finding) (roots []survey.Root) {
	for _, dir := range f.Roots {
		if root := a.folders[dir].Root; root != nil {
			roots = append(roots, *root)
		}
	}
	return roots
}

// whyNoPin tries the edit, with any constraint.
func (a adviser) whyNoPin(f rules.Finding) string {
	for _, root := range a.roots(f) {
		lock := a.folders[root.Path].Group.Lock
		if lock.ReadOnly != nil && !lock.Has(f.Provider) {
			return "it pins the locked version, so the lock comes first"
		}
		result, err := pinner{a.view}.Edit(root, []pin.Want{{Address: f.Provider, Constraint: "~> 1.0"}})
		switch {
		case err != nil:
			return err.Error()
		case len(result.Refusals) > 0:
			return result.Refusals[0].Message
		}
	}
	return ""
}

// refusedCalls tries to pin the calls that the findings are about. One that was not read gets any version.
func (a adviser) refusedCalls(findings []rules.Finding) map[string]string {
	var wants []pin.ModuleWant
	for _, f := range findings {
		if f.Fixable || !f.Advises(rules.ByPinModules) {
			continue
		}
		for _, root := range a.roots(f) {
			i := slices.IndexFunc(root.Tree.Remotes, func(call module.Remote) bool { return call.InRepository && call.CallPos == f.Pos })
			if i < 0 {
				continue
			}
			want := pin.ModuleWant{Call: root.Tree.Remotes[i], Version: root.Tree.Remotes[i].Version}
			if want.Call.Unread {
				want.Version = "1.0.0"
			}
			wants = append(wants, want)
		}
	}
	refused := map[string]string{}
	if len(wants) > 0 {
		for _, refusal := range (pinner{a.view}).EditModules(nil, wants).Refusals {
			refused[refusal.Call.CallPos.String()] = refusal.Message
		}
	}
	return refused
}

// lacksOnlyHosts reports whether the run is offline, and nothing else is known to keep fix from a finding.
func (a adviser) lacksOnlyHosts(f rules.Finding) bool {
	if !a.view.settings.Offline || a.view.settings.Intent().Goal != permit.Repair {
		return false
	}
	choosesVersion := f.Rule.Rule().Act == permit.Choose
	return !slices.ContainsFunc(a.roots(f), func(root survey.Root) bool {
		lock := a.folders[root.Path].Group.Lock
		if !lock.Exists() {
			return root.WhyNoNewLock() != nil || !root.LacksOnlyHosts()
		}
		return lock.ReadOnly != nil || choosesVersion && !root.LacksOnlyHosts()
	})
}
