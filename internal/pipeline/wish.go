package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// wish is what the options ask to move.
type wish struct {
	survey.Request
	// only is nil unless the run is about a named move alone. It then holds the providers that may move.
	// A run that is compared with a base is a gate, and checks all that the change touches.
	only  map[provider.Address]bool
	notes []string
}

// wish fails if the options name what the repository does not have.
func (r reading) wish() (w wish, err error) {
	settings := r.head.settings
	w.Request = survey.Request{Upgrade: settings.Upgrade, Providers: settings.UpgradeProviders}
	switch {
	case len(settings.AcceptModules) > 0:
		w.Accept, w.notes, err = r.acceptedLines(settings.AcceptModules)
	case settings.VersionsFrom != "":
		w.From, w.notes, err = r.versionsFrom(settings.VersionsFrom)
	default:
		w.notes, err = r.checkNamedProviders(settings.UpgradeProviders)
	}
	if !r.repairs() || r.base != nil || !w.IsNarrow() {
		return w, err
	}
	w.only = map[provider.Address]bool{}
	for _, group := range r.facts.Locks {
		group.Targets = w.TargetsIn(group)
		for _, need := range group.Needs {
			w.only[need.Address] = w.only[need.Address] || group.Concerns(need.Address)
		}
	}
	w.notes = append(w.notes, "only what was asked to change was checked; `lock-guard check` checks the rest")
	return w, err
}

func (r reading) checkNamedProviders(names []provider.ReleaseID) (notes []string, err error) {
	everyLock := slices.Concat(r.facts.Locks, r.facts.Unaffected)
	for _, named := range names {
		alone := survey.Request{Providers: []provider.ReleaseID{named}}
		isTargeted := func(group survey.LockGroup) bool { return len(alone.TargetsIn(group)) > 0 }
		isLocked := func(group survey.LockGroup) bool { return !group.Lock.VersionOf(named.Address).IsZero() }
		switch {
		case slices.ContainsFunc(r.facts.Locks, isTargeted):
		case r.base != nil && slices.ContainsFunc(everyLock, isLocked):
			notes = append(notes, "upgrade-provider: no root that the change touches needs "+named.Address.Short())
		default:
			return nil, usagef("upgrade-provider: no root needs %s%s", named.Address.Short(), nearestName(named.Address.Short(), providerNames(everyLock)))
		}
	}
	return notes, nil
}

func providerNames(groups []survey.LockGroup) []string {
	names := map[string]bool{}
	for _, group := range groups {
		for _, need := range group.Needs {
			names[need.Address.Short()] = true
		}
		for _, entry := range group.Lock.Entries {
			names[entry.Address.Short()] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// nearestName ends a message on an address that is none of the known ones. One that differs only in its first parts is the nearest.
func nearestName(name string, known []string) string {
	last := name[strings.LastIndex(name, "/")+1:]
	if i := slices.IndexFunc(known, func(other string) bool { return other != name && strings.HasSuffix(other, "/"+last) }); i >= 0 {
		return options.Suggestion(known[i], known)
	}
	if hint := options.Suggestion(name, slices.DeleteFunc(slices.Clone(known), func(other string) bool { return other == name })); hint != "" || len(known) == 0 {
		return hint
	}
	return "; the roots have " + safetext.List(known, 10)
}

// checkNamedVersions fails if a named version is on none of its provider's lists, unless one of them is unknown.
func (w wish) checkNamedVersions(audits audit.Result, settings settings) error {
	for _, named := range w.Providers {
		var published []provider.Version
		known := !named.Version.IsZero()
		for address, list := range audits.Lists {
			if address.HasName(named.Address) {
				known, published = known && list.Err == nil, append(published, list.Versions()...)
			}
		}
		slices.SortFunc(published, provider.Version.Compare)
		published = slices.Compact(published)
		i, found := slices.BinarySearchFunc(published, named.Version, provider.Version.Compare)
		if !known || found || len(published) == 0 {
			continue
		}
		var nearest []string
		for _, v := range published[max(0, i-1):min(len(published), i+1)] {
			nearest = append(nearest, v.String())
		}
		list := "its registry"
		if settings.Offline {
			list = "the cached list"
		} else if settings.Mirror != "" {
			list = "the mirror"
		}
		return usagef("upgrade-provider: %s has no version %s of %s; did you mean %s?", list, named.Version, named.Address.Short(), strings.Join(nearest, " or "))
	}
	return nil
}

// applyTo returns the facts with each lock's targets. A run about a named move alone leaves out
// the locks that it does not concern, so that moving one provider costs no other.
func (w wish) applyTo(facts survey.Facts) survey.Facts {
	if !w.Upgrade && !w.IsNarrow() {
		return facts
	}
	var concerned, others []survey.LockGroup
	for _, group := range facts.Locks {
		group.Targets = w.TargetsIn(group)
		if w.only == nil || len(group.Targets) > 0 || w.accepts(group) {
			concerned = append(concerned, group)
		} else {
			others = append(others, group)
		}
	}
	facts.Locks = concerned
	if w.only != nil {
		facts.Unaffected = slices.Concat(facts.Unaffected, others)
		facts.Followed = slices.Concat(facts.Followed, facts.Unaffected)
		facts.Folders, facts.Libraries, facts.Inits = nil, nil, nil
	}
	return facts
}

func (w wish) accepts(group survey.LockGroup) bool {
	for _, pkg := range (survey.Facts{Locks: []survey.LockGroup{group}}).Packages() {
		if w.Accept[cmp.Or(pkg.Key, pkg.TagKey).Masked()] {
			return true
		}
	}
	return false
}

func (w wish) asksForMoves() bool { return w.Upgrade || w.IsNarrow() && w.Accept == nil }

// isBeside reports whether the run is about a named move alone, on which a finding has no bearing.
func (w wish) isBeside(f rules.Finding) bool {
	switch {
	case w.only == nil:
		return false
	case !f.Provider.IsZero():
		return !w.only[f.Provider]
	}
	return f.Rule == rules.UnlockedModule.ID || f.Severity == rules.Notice && f.Rule.Rule().Kind != rules.Inconclusive
}
