package plan

import (
	"context"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// maxOlderModules bounds how many releases of a module are fetched in search of one that fits.
const maxOlderModules = 30

// OlderModules pins each call whose newest release conflicts with its root to the newest that does not.
// That changes what the roots need, so the rest of their repair must be planned on the files with these changes.
func (p Planner) OlderModules(ctx context.Context, facts rules.Facts) (changes []Change) {
	tried := map[string]bool{}
	for _, want := range p.moduleWants(facts) {
		call := want.Call
		// A root that is not checked may load the call too.
		isOwn := path.Dir(call.CallPos.File) == want.root || p.Permit.Sight == permit.SeesAll
		if !want.conflicts || !isOwn || tried[call.CallPos.String()] {
			continue
		}
		tried[call.CallPos.String()] = true
		older := p.Pinner.OlderVersions(ctx, call)
		for _, version := range older[:min(len(older), maxOlderModules)] {
			pinned, refusals := p.withModulePins(changes, []pin.ModuleWant{{Call: call, Version: version}})
			if len(refusals) > 0 || ctx.Err() != nil {
				break
			}
			if p.fitsEveryUser(ctx, facts, pinned, call) {
				changes = pinned
				break
			}
		}
	}
	return changes
}

// fitsEveryUser reports whether, once some changes are made, a call fits each root that loads it.
func (p Planner) fitsEveryUser(ctx context.Context, facts rules.Facts, changes []Change, call module.Remote) bool {
	treeOf, edited := p.Pinner.Reread(ctx, changes), indexEdits([]Change{{Path: call.CallPos.File}})
	for _, was := range facts.Locks {
		if len(edited.readBy(was)) == 0 {
			continue
		}
		is := was.WithTrees(treeOf)
		isWorse := func(now survey.Provider) bool {
			before, _ := was.Provider(now.Address)
			return before.Fit == survey.Fits && now.Fit == survey.Mismatched
		}
		isSame := func(other module.Remote) bool {
			return other.CallPos.File == call.CallPos.File && slices.Equal(other.Names, call.Names)
		}
		for _, root := range is.Roots {
			at := slices.IndexFunc(root.Tree.Remotes, isSame)
			if at >= 0 && conflictsWith(root.Tree.Remotes[at], &is, facts) {
				return false
			}
		}
		if is.Untouched || !is.CanChoose() || slices.ContainsFunc(is.Providers, isWorse) {
			return false
		}
	}
	return true
}

// conflictsWith reports whether a call constrains a provider of which no published version fits the group.
func conflictsWith(call module.Remote, group *survey.LockGroup, facts rules.Facts) bool {
	constrains := func(r *module.Requirement) bool {
		return r.Remote != "" && r.Pos == call.Pos && !r.Constraints.IsZero()
	}
	return slices.ContainsFunc(group.Providers, func(p survey.Provider) bool {
		if !p.LacksVersion() || !slices.ContainsFunc(p.Need.Requirements, constrains) {
			return false
		}
		published := facts.Audits.ListFor(group, p.Address).Versions()
		return len(published) > 0 && !slices.ContainsFunc(published, p.Need.Constraints.Allows)
	})
}
