package set

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// ProviderWant starts the want of a provider in one of a group's roots.
func ProviderWant(root string, group *survey.LockGroup, address provider.Address, target permit.Target) Want {
	return Want{
		Root: root, Source: change.ProviderSource(address), Address: address, Target: target,
		From: group.Lock.VersionOf(address).String(), To: target.Version.String(),
	}
}

// AtNewest gives a want that has no version yet the one which the chooser would take, if nothing constrained it but a series.
func (w Want) AtNewest(newest choose.Move, asked string, series provider.Constraints) Want {
	if !w.Target.Version.IsZero() {
		return w
	}
	// The series is no line of the repository.
	holds := slices.DeleteFunc(slices.Clone(newest.Holds), func(hold survey.Hold) bool { return !hold.Refuses.IsZero() })
	locked, _ := provider.ParseVersion(w.From)
	isKnown := !slices.ContainsFunc(holds, func(hold survey.Hold) bool { return hold.Unanswered })
	switch {
	case !newest.To.IsZero():
		w.Target.Version = newest.To
	case !locked.IsZero() && series.Admits(locked) && isKnown:
		w.Target.Version, w.Limits = locked, holds
	case len(holds) == 0:
		w.Holds = []survey.Hold{{Reason: "no such version could be chosen"}}
	default:
		w.Holds = holds
	}
	w.To = cmp.Or(w.Target.Version.String(), asked, Newest)
	return w
}

// Provider returns a want with the edits of each of the repository's constraints that excludes its version.
func (wr Writer) Provider(root survey.Root, want Want) Want {
	v := want.Target.Version
	admits := func(term string) bool {
		parsed, err := provider.ParseConstraints(term)
		return err == nil && parsed.Admits(v)
	}
	for _, requirement := range root.Tree.Requirements {
		if v.IsZero() || requirement.Address != want.Address || requirement.Remote != "" || requirement.Constraints.Admits(v) {
			continue
		}
		search := wr.search(root, requirement.Pos, requirement.Name, "version", requirement.Name)
		search.Is = func(value string) bool {
			parsed, err := provider.ParseConstraints(pin.Unescaped(value))
			return err == nil && parsed.String() == requirement.Constraints.String()
		}
		want.add(wr.admit(search, v, admits))
	}
	return want
}

// WouldMove reports whether set could give a folder one version of a provider, as far as its constraints go.
func (wr Writer) WouldMove(folder change.Folder, source change.Source, v provider.Version) bool {
	for _, need := range folder.Root.Needs() {
		if change.ProviderSource(need.Address) != source {
			continue
		}
		isFixed := func(r *module.Requirement) bool {
			return r.Remote != "" || slices.Contains(strings.Split(r.Constraints.String(), ", "), "!= "+v.String())
		}
		want := wr.Provider(*folder.Root, Want{Address: need.Address, Target: permit.Target{Version: v}})
		return len(want.Holds) == 0 && !slices.ContainsFunc(need.Refusers(v), isFixed) && !folder.Root.HidesNeeds()
	}
	return false
}
