package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// readRequest finds out what the options ask to move. It fails if they name what the repository does not have.
func (a *Analysis) readRequest() (err error) {
	settings := a.head.settings
	a.request = survey.Request{Upgrade: settings.Upgrade, Providers: settings.UpgradeProviders}
	if len(settings.AcceptModules) > 0 {
		a.request.Accept, err = a.acceptedLines(settings.AcceptModules)
		return err
	}
	if settings.VersionsFrom != "" {
		a.request.From, err = a.versionsFrom(settings.VersionsFrom)
		return err
	}
	everyLock := slices.Concat(a.facts.Locks, a.facts.Unaffected)
	for _, named := range settings.UpgradeProviders {
		only := survey.Request{Providers: []provider.ReleaseID{named}}
		switch {
		case slices.ContainsFunc(a.facts.Locks, func(group survey.LockGroup) bool { return len(only.TargetsIn(group)) > 0 }):
		case a.base != nil && slices.ContainsFunc(everyLock, func(group survey.LockGroup) bool { return !group.Lock.VersionOf(named.Address).IsZero() }):
			a.Note("upgrade-provider: no root that the change touches needs " + named.Address.Short())
		default:
			return usagef("upgrade-provider: no root needs %s%s", named.Address.Short(), nearestName(named.Address.Short(), providerNames(everyLock)))
		}
	}
	return nil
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
func (a *Analysis) checkNamedVersions() error {
	for _, named := range a.request.Providers {
		var published []provider.Version
		known := !named.Version.IsZero()
		for address, list := range a.facts.Registry.VersionLists {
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
		if a.head.settings.Offline {
			list = "the cached list"
		} else if a.head.settings.Mirror != "" {
			list = "the mirror"
		}
		return usagef("upgrade-provider: %s has no version %s of %s; did you mean %s?", list, named.Version, named.Address.Short(), strings.Join(nearest, " or "))
	}
	return nil
}

// onlyRequested reports whether the run is about a named move alone. One that is compared with a base is a gate, and checks all that the change touches.
func (a *Analysis) onlyRequested() bool { return a.repair && a.base == nil && a.request.IsNarrow() }

// narrowToRequest leaves the locks that the request does not concern out of the check, so that moving one provider costs no other.
func (a *Analysis) narrowToRequest() {
	var concerned []survey.LockGroup
	a.requested = map[provider.Address]bool{}
	for _, group := range a.facts.Locks {
		accepts := false
		for _, pkg := range (survey.Facts{Locks: []survey.LockGroup{group}}).Packages() {
			accepts = accepts || a.request.Accept[cmp.Or(pkg.Key, pkg.TagKey).Masked()]
		}
		if group.Targets = a.request.TargetsIn(group); len(group.Targets) == 0 && !accepts {
			a.facts.Unaffected = append(a.facts.Unaffected, group)
			continue
		}
		concerned = append(concerned, group)
		for _, need := range group.Needs {
			a.requested[need.Address] = a.requested[need.Address] || group.Concerns(need.Address)
		}
	}
	a.facts.Followed = slices.Concat(a.facts.Followed, a.facts.Unaffected)
	a.facts.Locks, a.facts.Folders = concerned, nil
	a.Note("only what was asked to change was checked; `lock-guard check` checks the rest")
}

// isBesideRequest reports whether a finding has no bearing on the entries that were asked to move.
func (a *Analysis) isBesideRequest(f rules.Finding) bool {
	if f.Provider.IsZero() {
		if f.Rule == rules.UnlockedModule.ID {
			return true
		}
		return f.Severity == rules.Notice && !f.Rule.Rule().Inconclusive
	}
	return !a.requested[f.Provider]
}
