package pipeline

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// followed reads the roots that a checked root follows, and that are not checked. With no trees, it reads only their locks.
func (v view) followed(ctx context.Context, facts survey.Facts, trees survey.Trees) []survey.LockGroup {
	if len(v.settings.Follows()) == 0 {
		return nil
	}
	known, wanted := survey.LocksByRoot(facts.Locks), map[string]bool{}
	for dir := range known {
		if followed := v.settings.RootPolicy(dir).Follows.Dir; followed != "" && known[followed] == nil {
			wanted[followed] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	reader := v.reader()
	reader.Trees = trees
	return reader.Locks(ctx, only(v.everywhere(ctx), func(dir string) bool { return wanted[dir] }).Roots)
}

// withFollowed holds each follows against the whole repository, so that a slip cannot switch the rule off in silence.
// The followed roots are read from the merge, if there is one: they may have moved on since the head's branch began.
func (r reading) withFollowed(ctx context.Context) (reading, error) {
	v := r.head
	if len(v.settings.Follows()) == 0 {
		return r, nil
	}
	if r.request.Merged != nil {
		v = v.session.view(r.request.Merged, v.settings, nil)
	}
	all := v.everywhere(ctx)
	if ctx.Err() != nil {
		return r, context.Cause(ctx)
	}
	r.facts.Followed = v.followed(ctx, r.facts, nil)
	follows := map[string]survey.Follows{}
	for _, root := range all.Roots {
		follows[root.Path] = v.settings.RootPolicy(root.Path).Follows
	}
	checked := survey.LocksByRoot(r.facts.Locks)
	followers, paired := map[syntax.Pos][]string{}, map[syntax.Pos]bool{}
	var unpaired, leftOut []string
	for _, dir := range slices.Sorted(maps.Keys(follows)) {
		f := follows[dir]
		if f.Dir == "" {
			continue
		}
		if cycle := cycleFrom(dir, follows); cycle != nil {
			return r, &UsageError{&syntax.Problem{Pos: f.Pos, Message: "follows forms a cycle: " + strings.Join(cycle, " follows "), Hint: "one of these roots must go first"}}
		}
		_, isRoot := follows[f.Dir]
		_, err := v.snapshot.Lstat(survey.LockPath(f.Dir))
		isLeftOut := errors.Is(err, treefs.ErrOutsideSparse)
		followers[f.Pos], paired[f.Pos] = append(followers[f.Pos], dir), paired[f.Pos] || isRoot || isLeftOut
		if checked[dir] != nil && isLeftOut {
			leftOut = append(leftOut, f.Dir)
		} else if checked[dir] != nil && !isRoot {
			unpaired = append(unpaired, dir)
		}
	}
	for _, f := range v.settings.Follows() {
		switch dirs := followers[f.Pos]; {
		case len(dirs) == 0:
			r.notes = append(r.notes, fmt.Sprintf("%s: this follows has no effect, since its path block applies to no root", f.Pos))
		case !paired[f.Pos]:
			others := slices.DeleteFunc(withParents(maps.Keys(follows)), func(dir string) bool { return dir == f.Dir })
			message := fmt.Sprintf("follows matches nothing: %s would follow %s, which is no root%s", dirs[0], follows[dirs[0]].Dir, options.Suggestion(f.Dir, others))
			return r, &UsageError{&syntax.Problem{Pos: f.Pos, Message: message}}
		}
	}
	if len(unpaired) > 0 {
		r.notes = append(r.notes, "these roots follow nothing, since the followed folder has no root at their path: "+safetext.List(unpaired, 10))
	}
	if len(leftOut) > 0 {
		r.gaps = append(r.gaps, gap.OfRun(gap.Other, gap.ByUser, "the sparse checkout leaves out the followed roots "+safetext.List(leftOut, 5)))
	}
	return r, nil
}

// cycleFrom returns the roots that lead from start back to it, or nil.
func cycleFrom(start string, follows map[string]survey.Follows) []string {
	chain := []string{start}
	for dir := follows[start].Dir; dir != "" && !slices.Contains(chain[1:], dir); dir = follows[dir].Dir {
		if chain = append(chain, dir); dir == start {
			return chain
		}
	}
	return nil
}

// withParents lists folders and all above them, sorted.
func withParents(dirs iter.Seq[string]) []string {
	all := map[string]bool{}
	for dir := range dirs {
		for above := range treefs.Upwards(dir) {
			all[above] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}
