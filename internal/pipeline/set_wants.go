package pipeline

import (
	"context"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/set"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// wanted is what set's names come to in each root.
type wanted struct {
	wants []set.Want
	// audits have the providers' lists of versions.
	audits audit.Result
	notes  []string
}

// wants fails if a name or a version does not exist. It downloads no package of a version that is named.
func (r reading) wants(ctx context.Context, writer set.Writer) (found wanted, err error) {
	names, notes, err := r.namesToSet()
	if err != nil {
		return found, err
	}
	r.facts.Locks = slices.DeleteFunc(slices.Clone(r.facts.Locks), func(group survey.LockGroup) bool { return group.Untouched })
	source, err := r.sourceOfVersions(ctx)
	if err != nil {
		return found, err
	}
	found, err = r.providerWants(ctx, writer, names, source)
	if err != nil {
		return found, err
	}
	modules, remarks, err := r.moduleWants(ctx, writer, names, source)
	found.wants = slices.Concat(found.wants, modules, r.engineWants(writer, names))
	found.notes = slices.Concat(notes, source.notes, remarks)
	return found, err
}

func (r reading) engineWants(writer set.Writer, names []dependencyName) (wants []set.Want) {
	for _, group := range r.facts.Locks {
		for _, root := range group.Roots {
			i := slices.IndexFunc(names, func(name dependencyName) bool { return name.engine == root.Engine })
			if i >= 0 {
				// The options have checked it.
				v, _ := provider.ParseVersion(names[i].Version)
				wants = append(wants, writer.Engine(root, v))
			}
		}
	}
	return wants
}

func nameFor(names []dependencyName, source change.Source) (dependencyName, bool) {
	i := slices.IndexFunc(names, func(name dependencyName) bool { return name.Text == permit.All || name.names(source) })
	if i < 0 {
		return dependencyName{}, false
	}
	return names[i], true
}

// exact returns the version of a name, or zero if it stands for the newest of several.
func (n dependencyName) exact() (v provider.Version) {
	if strings.Count(n.Version, ".") >= 2 {
		// A tag is no provider's version, and is then found on no list.
		v, _ = provider.ParseVersion(n.Version)
	}
	return v
}

// series returns the versions among which the newest is sought.
func (n dependencyName) series() provider.Constraints {
	// The zero value takes every version.
	series, _ := provider.ParseConstraints("~> " + n.Version + ".0")
	return series
}

// targetsOf returns where the names send the providers of one lock.
func targetsOf(group *survey.LockGroup, names []dependencyName, source sourceOfVersions) permit.Targets {
	targets, taken := permit.Targets{}, permit.Aim{Sources: source.locks}.TargetsIn(group)
	for _, root := range group.Roots {
		for _, address := range root.MayNeed(group.Lock) {
			name, isNamed := nameFor(names, change.ProviderSource(address))
			switch {
			case isNamed && !source.isGiven:
				targets[address] = &permit.Target{Version: name.exact(), Named: true}
			case isNamed && taken[address] != nil:
				targets[address] = taken[address]
			}
		}
	}
	return targets
}

func (r reading) providerWants(ctx context.Context, writer set.Writer, names []dependencyName, source sourceOfVersions) (wanted, error) {
	aim := permit.Aim{Orders: map[string]permit.Order{}}
	for i, group := range r.facts.Locks {
		targets := targetsOf(&r.facts.Locks[i], names, source)
		if len(targets) > 0 {
			aim.Orders[group.Dirs[0]] = permit.Order{Targets: targets}
		}
	}
	w := r.permitted(wish{aim: aim})
	facts := w.narrow(r.facts)
	found := wanted{audits: r.auditor(w).Run(ctx, facts.Locks, r.baseLocks())}
	for _, name := range names {
		isNamed := func(address provider.Address) bool { return name.names(change.ProviderSource(address)) }
		if err := checkPublished("set", isNamed, name.Version, found.audits, r.head.settings); err != nil {
			return found, err
		}
	}
	var newest choose.Moves
	if !source.isGiven && slices.ContainsFunc(names, func(name dependencyName) bool { return name.exact().IsZero() }) {
		w.permit.Intent.Select = permit.Newest
		chooser := choose.Chooser{Auditor: r.auditor(w), Permit: w.permit, Policy: r.head.settings.Policy, Nearby: r.head}
		newest = chooser.Wanted(ctx, unconstrained(facts, names), found.audits)
	}
	found.wants = slices.Concat(iter.Map(facts.Locks, func(group *survey.LockGroup) (wants []set.Want) {
		for _, root := range group.Roots {
			for _, address := range root.MayNeed(group.Lock) {
				target := w.permit.Targets(group)[address]
				if target != nil {
					name, _ := nameFor(names, change.ProviderSource(address))
					want := set.ProviderWant(root.Path, group, address, *target).AtNewest(newest.Of(group, address), name.Version, name.series())
					wants = append(wants, writer.Provider(root, r.unlessDenied(want)))
				}
			}
		}
		return wants
	})...)
	return found, nil
}

// unlessDenied holds a want for a version that the policy denies, also in a folder for which no lock is made.
func (r reading) unlessDenied(want set.Want) set.Want {
	release := provider.ReleaseID{Address: want.Address, Version: want.Target.Version}
	if !release.Version.IsZero() && r.head.settings.Policy.ForbidsProvider([]string{want.Root}, release) {
		want.Holds = append(want.Holds, survey.Hold{Reason: "the policy denies " + want.To})
	}
	return want
}

// unconstrained returns the facts as if the roots asked nothing of the named providers but to stay in the series that is named.
func unconstrained(facts survey.Facts, names []dependencyName) survey.Facts {
	treeOf := func(root survey.Root) module.Tree {
		root.Tree.Requirements = slices.Clone(root.Tree.Requirements)
		for i, requirement := range root.Tree.Requirements {
			name, isNamed := nameFor(names, change.ProviderSource(requirement.Address))
			if isNamed {
				root.Tree.Requirements[i].Declaration = requirement.Asking(name.series())
			}
		}
		return root.Tree
	}
	facts.Locks = slices.Clone(facts.Locks)
	for i, group := range facts.Locks {
		facts.Locks[i] = group.WithTrees(treeOf)
	}
	return facts
}
