package pipeline

import (
	"context"
	"errors"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/repo"
)

// Write makes the Changes in the working tree. A file that cannot be written stops only the pins that were chosen to fit it.
// What was not written drops out of the Changes, and its findings stay.
func (a *Analysis) Write() error {
	a.written = a.repair
	prerequisites := a.planner.Prerequisites(a.plan)
	var first, second []plan.Change
	for _, change := range a.Changes() {
		if len(prerequisites[change.Path]) == 0 {
			first = append(first, change)
		} else {
			second = append(second, change)
		}
	}
	failed := map[string]bool{}
	var errs []error
	for _, changes := range [][]plan.Change{first, second} {
		// A write mostly waits for the disk to sync, so several go at once.
		results := iter.Mapper[plan.Change, error]{MaxGoroutines: 8}.Map(changes, func(c *plan.Change) error {
			for _, lock := range prerequisites[c.Path] {
				if failed[lock] {
					return &repo.WriteError{Path: c.Path, Err: errors.New("its pins were chosen to fit a lock that was not written")}
				}
			}
			return a.head.session.repo.Write(c.Path, c.Before, c.After)
		})
		for i, err := range results {
			if err != nil {
				failed[changes[i].Path], errs = true, append(errs, err)
			}
		}
	}
	if len(errs) > 0 {
		a.writeFailed = true
		// Files have changed, so the report must follow even after a signal.
		a.replan(context.Background(), func(planner plan.Planner) plan.Plan { return planner.Without(a.plan, failed) })
	}
	return errors.Join(errs...)
}

// replan replaces the plan of a finished analysis, whose own context has ended. The modules that it reads have been fetched.
func (a *Analysis) replan(ctx context.Context, revise func(plan.Planner) plan.Plan) {
	ctx, cancel := a.head.session.withTimeout(ctx)
	defer cancel()
	planner := a.planner
	planner.Pinner = pinner{ctx: ctx, view: a.head}
	a.plan = revise(planner)
	a.sumNotes = a.noteOnSums(ctx)
}
