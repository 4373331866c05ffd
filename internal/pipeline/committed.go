package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// withCommitted gives each provider that lacks an entry the one of the last commit, to which the smallest step leads back.
func (r reading) withCommitted(ctx context.Context) reading {
	if r.head.settings.Intent().Select != permit.Smallest {
		return r
	}
	committed := sync.OnceValue(func() *survey.LockFiles {
		// There is no commit outside git, or before the first.
		last, err := r.head.session.commitAt(ctx, "HEAD")
		if err != nil {
			return nil
		}
		return survey.NewLockFiles(last, nil)
	})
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
