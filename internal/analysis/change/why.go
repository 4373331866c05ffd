package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Use is one dependency of one root, and why the root has it.
type Use struct {
	Root   string
	Source Source
	// Version is empty for a provider that is not locked, a module with no ref, or an engine that no pin governs.
	Version string
	// Demands is empty for a provider that is locked, but that nothing which was read needs.
	Demands []Demand
	// Pins are an engine's: those that govern the root, and then the workflows'.
	Pins []toolchain.Pin
}

// Demand is one place that requires a provider or an engine, or calls a module.
type Demand struct {
	// Constraint is empty if any version will do.
	Constraint string
	// Pos is a line of the repository. Remote is the place in a remote module that it leads to, if any.
	Pos    syntax.Pos
	Remote string
	// Chain holds the calls that lead from the root to the place.
	Chain []module.Call
}

// UsesOf lists the dependencies that match, sorted by source and root.
func UsesOf(groups []survey.LockGroup, matches func(Source) bool) (uses []Use) {
	for _, group := range groups {
		for root := range group.CountedRoots() {
			all := slices.Concat(providerUses(root, group.Lock), moduleUses(root), []Use{engineUse(root)})
			uses = append(uses, slices.DeleteFunc(all, func(use Use) bool { return !matches(use.Source) })...)
		}
	}
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Or(a.Source.Compare(b.Source), cmp.Compare(a.Root, b.Root)) })
	return uses
}

func providerUses(root survey.Root, lock survey.Lock) (uses []Use) {
	needs := root.Needs()
	for _, need := range needs {
		use := Use{Root: root.Path, Source: ProviderSource(need.Address)}
		if lock.Has(need.Address) {
			use.Version = lock.VersionOf(need.Address).String()
		}
		for _, r := range need.Requirements {
			use.Demands = append(use.Demands, Demand{r.Constraints.String(), r.Pos, r.Remote, r.Chain})
		}
		uses = append(uses, use)
	}
	for _, entry := range lock.Entries {
		if !slices.ContainsFunc(needs, func(need survey.Need) bool { return need.Address == entry.Address }) {
			uses = append(uses, Use{Root: root.Path, Source: ProviderSource(entry.Address), Version: entry.Version.String()})
		}
	}
	return uses
}

func moduleUses(root survey.Root) (uses []Use) {
	for _, remote := range root.Tree.Remotes {
		demand := Demand{Constraint: remote.Constraint, Pos: remote.Pos}
		for _, name := range remote.Names {
			demand.Chain = append(demand.Chain, module.Call{Name: name})
		}
		use := Use{Root: root.Path, Source: ModuleSource(remote.Origin), Version: remote.Version}
		i := slices.IndexFunc(uses, func(other Use) bool { return other.Source == use.Source && other.Version == use.Version })
		if i < 0 {
			i, uses = len(uses), append(uses, use)
		}
		uses[i].Demands = append(uses[i].Demands, demand)
	}
	return uses
}

// HasName reports whether a user's name stands for the source. Without a host, it does so on either public registry.
func (s Source) HasName(name string) bool {
	return strings.EqualFold(name, s.String()) || strings.EqualFold(name, s.Short())
}
