package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// wish is the user's intent, with what it names in the repository.
type wish struct {
	permit permit.Permit
	aim    permit.Aim
	// only is nil unless the run is about a named move alone. It then holds the providers that may move.
	only  map[provider.Address]bool
	notes []string
}

// wish fails if the options name what the repository does not have.
func (r reading) wish() (w wish, err error) {
	intent := r.head.settings.Intent()
	switch intent.Goal {
	case permit.Upgrade:
		w.aim.All = true
	case permit.UpgradeProviders:
		w.aim.Named = intent.Providers
		w.notes, err = r.checkNamedProviders(w.aim.Named)
	case permit.VersionsFrom:
		w.aim.Sources, w.notes, err = r.versionsFrom(intent.From, nil)
	case permit.AcceptModules:
		w.aim.Accepted, w.notes, err = r.acceptedLines(intent.Modules)
	}
	return r.permitted(w), err
}

// permitted returns a wish that has its aim with the permit for that.
func (r reading) permitted(w wish) wish {
	w.permit = r.permit().Aimed(w.aim, r.facts.Locks)
	if !r.auditScope(w.permit).OnlyTargets() {
		return w
	}
	w.only = map[provider.Address]bool{}
	for _, group := range r.facts.Locks {
		for _, need := range group.Needs {
			w.only[need.Address] = w.only[need.Address] || w.permit.Concerns(&group, need.Address)
		}
		for _, address := range w.aim.Orders[group.Dirs[0]].Repairs {
			w.only[address] = true
		}
	}
	w.notes = append(w.notes, "only what was asked to change was checked; `lock-guard check` checks the rest")
	return w
}

func (r reading) checkNamedProviders(names []provider.ReleaseID) (notes []string, err error) {
	everyLock := slices.Concat(r.facts.Locks, r.facts.Unaffected)
	for _, named := range names {
		alone := permit.Aim{Named: []provider.ReleaseID{named}}
		isTargeted := func(group survey.LockGroup) bool { return len(alone.TargetsIn(&group)) > 0 }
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
	for _, named := range w.aim.Named {
		isNamed := func(address provider.Address) bool { return address.HasName(named.Address) }
		if err := checkPublished("upgrade-provider", isNamed, named.Version.String(), audits, settings); err != nil {
			return err
		}
	}
	return nil
}

// narrow returns the facts of the locks that the run is about. One about a named move alone leaves out
// those that it does not concern, so that moving one provider costs no other.
func (w wish) narrow(facts survey.Facts) survey.Facts {
	if w.only == nil {
		return facts
	}
	var concerned, others []survey.LockGroup
	for _, group := range facts.Locks {
		_, isOrdered := w.aim.Orders[group.Dirs[0]]
		if isOrdered || len(w.permit.Targets(&group)) > 0 || w.accepts(group) {
			concerned = append(concerned, group)
		} else {
			others = append(others, group)
		}
	}
	facts.Locks, facts.Unaffected = concerned, slices.Concat(facts.Unaffected, others)
	facts.Followed = slices.Concat(facts.Followed, facts.Unaffected)
	facts.Folders, facts.Libraries, facts.Inits = nil, nil, nil
	return facts
}

func (w wish) accepts(group survey.LockGroup) bool {
	for _, pkg := range (survey.Facts{Locks: []survey.LockGroup{group}}).Packages() {
		if w.aim.Accepted[cmp.Or(pkg.Key, pkg.TagKey).Masked()] {
			return true
		}
	}
	return false
}

// isBeside reports whether the run is about a named move alone, on which a finding has no bearing.
func (w wish) isBeside(f rules.Finding) bool {
	switch {
	case w.only == nil:
		return false
	case !f.Provider.IsZero():
		return !w.only[f.Provider]
	}
	isMoved := func(dir string) bool { return w.aim.Orders[dir].MovesModules }
	if f.Rule == rules.UnlockedModule.ID {
		return !slices.ContainsFunc(f.Roots, isMoved)
	}
	return f.Severity == rules.Notice && f.Rule.Rule().Kind != rules.Inconclusive
}
