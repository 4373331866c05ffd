package plan

import (
	"context"
	"slices"

	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// maxOlderModules bounds how many releases of a module are fetched in search of one that fits.
const maxOlderModules = 30

// OlderModules pins each call that takes part in a conflict to its newest release that takes none.
// That changes what the roots need, so the rest of their repair must be planned on the files with these changes.
func (p Planner) OlderModules(ctx context.Context, facts rules.Facts) (changes []Change) {
	pending := conflictingCalls(p.moduleWants(facts))
	for len(pending) > 0 {
		call := pending[0]
		pending = pending[1:]
		if p.isLoadedElsewhere(ctx, facts, call) {
			continue
		}
		older := p.Pinner.OlderVersions(ctx, call)
		for _, version := range append([]string{call.Version}, older[:min(len(older), maxOlderModules)]...) {
			pinned, refusals := p.withModulePins(changes, []pin.ModuleWant{{Call: call, Version: version}})
			if len(refusals) > 0 || ctx.Err() != nil {
				break
			}
			if p.fitsEveryUser(ctx, facts, pinned, call, pending) {
				changes = pinned
				break
			}
		}
	}
	return changes
}

// conflictingCalls returns each call that conflicts in some root, once.
func conflictingCalls(wants []moduleWant) (calls []module.Remote) {
	for _, want := range wants {
		if want.conflicts && !slices.ContainsFunc(calls, isCall(want.Call)) {
			calls = append(calls, want.Call)
		}
	}
	return calls
}

// isCall tells a module block of the repository, even once an edit has moved its line.
func isCall(call module.Remote) func(module.Remote) bool {
	return func(other module.Remote) bool {
		isBlock := other.InRepository && len(other.Names) > 0 && len(call.Names) > 0
		return isBlock && other.CallPos.File == call.CallPos.File && other.Name() == call.Name()
	}
}

// isLoadedElsewhere reports whether a root that this run may not repair would get another version of the call too.
func (p Planner) isLoadedElsewhere(ctx context.Context, facts rules.Facts, call module.Remote) bool {
	changes := []Change{{Path: call.CallPos.File}}
	repairable := slices.DeleteFunc(slices.Clone(facts.Locks), func(group survey.LockGroup) bool { return group.Untouched })
	reads := func(group survey.LockGroup) bool { return len(indexEdits(changes).readBy(group)) > 0 }
	return slices.ContainsFunc(p.uncheckedUsers(ctx, repairable, changes), reads)
}

// fitsEveryUser reports whether, once some changes are made, a call fits each root that loads it. The pending calls are yet to be fitted.
func (p Planner) fitsEveryUser(ctx context.Context, facts rules.Facts, changes []Change, call module.Remote, pending []module.Remote) bool {
	treeOf, edited := p.Pinner.Reread(ctx, changes), indexEdits([]Change{{Path: call.CallPos.File}})
	settledTree := func(root survey.Root) module.Tree {
		tree := treeOf(root)
		isPending := func(r module.Requirement) bool {
			brings := func(call module.Remote) bool {
				at := slices.IndexFunc(tree.Remotes, isCall(call))
				return at >= 0 && comesThrough(&r, tree.Remotes[at], tree)
			}
			return slices.ContainsFunc(pending, brings) && !brings(call)
		}
		tree.Requirements = slices.DeleteFunc(slices.Clone(tree.Requirements), isPending)
		return tree
	}
	for _, was := range facts.Locks {
		if len(edited.readBy(was)) == 0 {
			continue
		}
		is := was.WithTrees(settledTree)
		isWorse := func(now survey.Provider) bool {
			before, _ := was.Provider(now.Address)
			return before.Fit == survey.Fits && now.Fit == survey.Mismatched
		}
		conflicts := func(root survey.Root) bool {
			at := slices.IndexFunc(root.Tree.Remotes, isCall(call))
			return at >= 0 && conflictsWith(root.Tree.Remotes[at], root.Tree, &is, facts)
		}
		if !is.CanChoose() || slices.ContainsFunc(is.Providers, isWorse) || slices.ContainsFunc(is.Roots, conflicts) {
			return false
		}
	}
	return true
}

// comesThrough reports whether a call brings a requirement into a tree. Of several calls of one package, only the first is recorded with it.
func comesThrough(r *module.Requirement, call module.Remote, tree module.Tree) bool {
	return r.Remote != "" && slices.ContainsFunc(tree.Remotes, func(other module.Remote) bool { return other.Origin == call.Origin && other.Pos == r.Pos })
}

// conflictsWith reports whether a call in one of a group's trees constrains a provider of which no published version fits.
func conflictsWith(call module.Remote, tree module.Tree, group *survey.LockGroup, facts rules.Facts) bool {
	constrains := func(r *module.Requirement) bool { return !r.Constraints.IsZero() && comesThrough(r, call, tree) }
	return slices.ContainsFunc(group.Providers, func(p survey.Provider) bool {
		if !p.LacksVersion() || !slices.ContainsFunc(p.Need.Requirements, constrains) {
			return false
		}
		published := facts.Audits.ListFor(group, p.Address).Versions()
		return len(published) > 0 && !slices.ContainsFunc(published, p.Need.Constraints.Allows)
	})
}
