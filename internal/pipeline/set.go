package pipeline

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/set"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// set edits the constraints, and runs the stages on the edited files, until each root that is not held moves whole.
func (s *Session) set(ctx context.Context, request Request) (*Result, error) {
	before, err := s.read(ctx, request, withPackages)
	if err != nil {
		return nil, err
	}
	writer := before.head.writer()
	found, err := before.wants(ctx, writer)
	if err != nil {
		return nil, err
	}
	job := set.NewJob(writer, before.facts.Locks, found.wants)
	request.movesModules = job.Moves(change.ModuleKind)
	for ctx.Err() == nil {
		changes := job.Changes()
		request.Head = before.head.snapshot.With(plan.ContentsOf(changes))
		after, err := s.read(ctx, request, withPackages)
		if err != nil {
			return nil, err
		}
		was, is := before.withOutsiders(ctx, job, changes), after.withOutsiders(ctx, job, changes)
		if job.HoldHarmful(was, is) {
			continue
		}
		if after.base == nil {
			after.broken, after.facts.Tags = change.BrokenCalls(was, after.facts), s.lookUpClaims(ctx, after.facts, before.facts)
		}
		aim := permit.Aim{Orders: job.Orders(after.facts.Locks), Retired: retiredLines(before, after)}
		result, err := after.repair(ctx, after.permitted(wish{aim: aim, notes: found.notes}))
		if err != nil {
			return nil, err
		}
		if ctx.Err() == nil && !job.HoldUnlocked(aim.Orders, result.plan) {
			result.plan.Held = job.Held()
			return before.unmoved(ctx, result.wish, found.audits, job).continuedBy(ctx, changes, result), nil
		}
	}
	return nil, context.Cause(ctx)
}

// unmoved returns the result before anything is set. Only the lists of versions have been looked up.
func (r reading) unmoved(ctx context.Context, w wish, audits audit.Result, job *set.Job) *Result {
	facts := rules.Facts{Facts: w.narrow(r.facts), Audits: audits, BrokenCalls: r.broken}
	return &Result{reading: r, wish: w, found: r.verdict(ctx, w, facts), job: job}
}

// withOutsiders returns the folders that were read, and all others on which some changes may bear.
func (r reading) withOutsiders(ctx context.Context, job *set.Job, changes []plan.Change) change.Inventory {
	v, groups := r.head, r.facts.Locks
	if len(changes) > 0 && (!r.isWhole() || v.settings.HasGlobs()) {
		changed, isRead := v.settings.index(slices.Collect(maps.Keys(plan.ContentsOf(changes)))), survey.LocksByRoot(groups)
		// A pin may lie anywhere above a folder, or behind a link.
		changed.everything = changed.everything || job.Moves(change.EngineKind)
		others := only(v.everywhere(ctx), func(dir string) bool { return isRead[dir] == nil })
		groups = slices.Concat(groups, v.readJudged(ctx, v.affected(ctx, others, changed)))
	}
	return change.InventoryOf(survey.Facts{Locks: groups})
}

// retiredLines returns the keys of the sum file that the edits leave without a user, if all users are known.
func retiredLines(before, after reading) map[sumfile.Key]bool {
	if !after.request.movesModules || after.sight() != permit.SeesAll {
		return nil
	}
	retired, inUse := before.facts.KeysInUse(), after.facts.KeysInUse()
	maps.DeleteFunc(retired, func(key sumfile.Key, _ bool) bool { return inUse[key] })
	return retired
}

func (v view) writer() set.Writer {
	listed := v.snapshot.Files()
	owns := func(name string) bool {
		_, isListed := slices.BinarySearch(listed, name)
		return isListed && !v.snapshot.IsPrivate(name)
	}
	filesIn := func(dir string) []string {
		isElsewhere := func(name string) bool { return path.Dir(name) != dir || !module.IsConfigFile(path.Base(name)) }
		return slices.DeleteFunc(slices.Clone(treefs.Below(listed, dir)), isElsewhere)
	}
	return set.Writer{Editor: &pin.Editor{Files: v.snapshot, Owns: owns}, FilesIn: filesIn, Sparse: v.snapshot.IsSparse()}
}
