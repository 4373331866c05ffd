package pipeline

import (
	"context"
	"errors"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
)

// Write makes the Changes in the working tree, and returns the report on what was written. A file that cannot be written stops only the pins that were chosen to fit it.
// What was not written drops out of the Changes, and its findings stay.
func (r *Result) Write() (report.Report, error) {
	prerequisites := r.plan.Prerequisites()
	var first, second []plan.Change
	for _, change := range r.Changes() {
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
			return r.head.session.repo.Write(c.Path, c.Before, c.After)
		})
		for i, err := range results {
			if err != nil {
				failed[changes[i].Path], errs = true, append(errs, err)
			}
		}
	}
	if len(errs) > 0 && r.job != nil {
		errs = append(errs, r.undoBound(failed)...)
	}
	if len(errs) > 0 {
		// Files have changed, so the report must follow even after a signal.
		r = r.without(context.Background(), failed)
		r.proof.Setbacks = []verdict.Setback{{Code: verdict.Unfinished, Decisive: true}}
	}
	if !r.repairs() {
		return r.Found(), nil
	}
	return r.withStaging(r.report(r.proof, r.Changes()), true), errors.Join(errs...)
}

// undoBound restores the written files that may not change without some that failed, and adds them to those.
func (r *Result) undoBound(failed map[string]bool) (errs []error) {
	bound := r.job.Bound(r.plan, failed)
	for _, c := range r.Changes() {
		if !bound[c.Path] || failed[c.Path] {
			continue
		}
		err := r.head.session.repo.Write(c.Path, c.After, c.Before)
		failed[c.Path] = err == nil
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}
