package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// use is a provider or remote module in some folders, with the line that brings it in.
type use struct {
	// source may be shown. The user's patterns are matched with unmasked.
	source, unmasked change.Source
	roots            []string
	pos              syntax.Pos
	// address is zero for a module, and version is empty for a provider.
	address provider.Address
	version string
	details []string
	// isNested says that a remote module makes the call.
	isNested bool
}

func (u use) finding() Finding {
	return Finding{
		Roots: u.roots, Pos: u.pos, Provider: u.address, Version: module.Origin{Version: u.version}.ParsedVersion(),
		Subject: u.source.String(), Details: slices.Clone(u.details),
	}
}

// usesIn lists what each root of a group needs or calls, and the entries that none of them needs.
func usesIn(group survey.LockGroup) (uses []use) {
	for _, root := range group.Roots {
		roots := []string{root.Path}
		for _, need := range root.Needs() {
			first := need.Requirements[0]
			u := use{source: change.ProviderSource(need.Address), roots: roots, pos: entrance(first), address: need.Address}
			if len(first.Chain) > 0 {
				u.details = []string{"required through " + Chain(first.Chain)}
			}
			uses = append(uses, u)
		}
		for _, remote := range root.Tree.Remotes {
			u := use{source: change.ModuleSource(remote.Origin), unmasked: change.ModuleSource(remote.Unmasked()), roots: roots, pos: remote.Pos, version: remote.Version, isNested: !remote.InRepository}
			if len(remote.Names) > 1 {
				u.details = []string{calledAs(remote.Names)}
			}
			uses = append(uses, u)
		}
	}
	for _, entry := range group.Lock.Entries {
		if _, needed := group.Need(entry.Address); !needed {
			uses = append(uses, use{source: change.ProviderSource(entry.Address), roots: group.Dirs, pos: group.Lock.At(entry.Line), address: entry.Address})
		}
	}
	return uses
}

// usesOf lists the uses of the sources that match, in all checked folders.
func (r Input) usesOf(matches func(change.Source) bool) (uses []use) {
	for _, groups := range [][]survey.LockGroup{r.Locks, r.Libraries} {
		for _, group := range groups {
			uses = append(uses, slices.DeleteFunc(usesIn(group), func(u use) bool { return !matches(u.source) })...)
		}
	}
	return uses
}
