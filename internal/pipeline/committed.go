package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
)

// withCommitted gives each provider that lacks an entry the one of the last commit, to which the smallest step leads back.
func (r reading) withCommitted(ctx context.Context) reading {
	if r.head.settings.Intent().Select != permit.Smallest {
		return r
	}
	committed := r.head.session.committedLocks(ctx)
	r.facts.Locks = slices.Clone(r.facts.Locks)
	for i, group := range r.facts.Locks {
		if group.Lock.ReadOnly != nil || !group.LacksEntry() || committed() == nil {
			continue
		}
		group = group.WithCommitted(committed().Lock(group.Lock.Path))
		for _, root := range group.Roots {
			// A unit without a lock of its own went by that of its source.
			source := root.Module.Source
			if source != nil && source.Dir != "" && !group.Lock.Exists() {
				group = group.WithCommitted(committed().Lock(survey.LockPath(source.Dir)))
			}
		}
		r.facts.Locks[i] = group
	}
	return r
}

// committedLocks returns a function that reads the last commit on its first call. It gives nil outside git, and before the first commit.
func (s *Session) committedLocks(ctx context.Context) func() *survey.LockFiles {
	return sync.OnceValue(func() *survey.LockFiles {
		last, err := s.commitAt(ctx, "HEAD")
		if err != nil {
			return nil
		}
		return survey.NewLockFiles(last, nil)
	})
}

// deletedLocks returns a reader of the locks that the snapshot lacks, and that its base or the last commit has.
func (v view) deletedLocks(ctx context.Context) func(name string) []byte {
	committed := v.session.committedLocks(ctx)
	removed := sync.OnceValue(func() []string { return v.snapshot.Removed(ctx, lockfile.Name) })
	return func(name string) []byte {
		switch {
		case v.base != nil && v.base.Tracked(name):
			return survey.NewLockFiles(v.base, nil).Content(name)
		case (v.snapshot.Tracked(name) || isIn(name, removed())) && committed() != nil:
			return committed().Content(name)
		}
		return nil
	}
}
