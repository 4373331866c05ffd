package pipeline

import (
	"context"
	"time"

	"github.com/org/lock-guard/internal/repo"
)

// BaseAt returns the commit to compare the working tree with: where HEAD left
// the revision or, if the history is too shallow to tell, the revision itself.
func (s *Session) BaseAt(ctx context.Context, revision string) (*repo.Snapshot, error) {
	return s.forkOf(ctx, revision, "HEAD")
}

// forkOf is BaseAt for the branch that ends in tip.
func (s *Session) forkOf(ctx context.Context, revision, tip string) (*repo.Snapshot, error) {
	defer s.countListing(time.Now())
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	base, err := s.repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	if head, err := s.repo.Resolve(ctx, tip); err == nil {
		if fork, err := s.repo.MergeBase(ctx, base, head); err == nil {
			base = fork
		}
	}
	return s.repo.Commit(ctx, base)
}

func (s *Session) commitAt(ctx context.Context, revision string) (*repo.Snapshot, error) {
	id, err := s.repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	return s.repo.Commit(ctx, id)
}
