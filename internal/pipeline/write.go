package pipeline

import (
	"errors"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/plan"
)

// Write makes the Changes in the working tree. A file that cannot be written
// does not stop the others: it drops out of the Changes, and its findings stay.
func (a *Analysis) Write() error {
	// A write mostly waits for the disk to sync, so several go at once.
	errs := iter.Mapper[plan.Change, error]{MaxGoroutines: 8}.Map(a.Changes(), func(c *plan.Change) error {
		return a.head.session.repo.Write(c.Path, c.Before, c.After)
	})
	for i, change := range a.Changes() {
		if errs[i] != nil {
			a.planner.Frozen[change.Path] = true
		}
	}
	err := errors.Join(errs...)
	if err != nil {
		written := slices.DeleteFunc(a.plan.Changes, func(c plan.Change) bool { return a.planner.Frozen[c.Path] })
		a.plan = a.planner.Make(a.facts)
		a.plan.Changes = written
	}
	return err
}
