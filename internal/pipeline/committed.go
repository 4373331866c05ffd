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
		isMissing := func(p survey.Provider) bool { return p.Fit == survey.Unlocked || p.Fit == survey.Seeded }
		if group.Lock.ReadOnly == nil && slices.ContainsFunc(group.Providers, isMissing) && committed() != nil {
			r.facts.Locks[i] = group.WithCommitted(committed().Lock(group.Lock.Path))
		}
	}
	return r
}
