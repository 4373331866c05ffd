package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/report"
)

// ErrTimeout is the cause of a run that the timeout option ended.
var ErrTimeout = errors.New("the run reached its timeout")

// runCutShort is the gap of a run that the timeout or a signal ended.
var runCutShort = gap.OfRun(gap.CutShort, gap.Retry, "the run was cut short")

// IsCutShort reports whether a step under ctx failed because of the timeout or a signal.
func IsCutShort(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, ErrTimeout))
}

// Unopened is the report on a run that was cut short before its session was open.
func Unopened(cause error) report.Report {
	return report.Report{Verdict: verdict.Verdict{Gaps: gap.List{runCutShort}}, Notes: []string{cause.Error()}}
}

// withTimeout bounds a step by the timeout, less the time that it took to list the files of the working tree and the base.
func (s *Session) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := s.config.withTimeout(ctx, s.listing)
	stop := context.AfterFunc(ctx, func() { s.repo.StopFetching(context.Cause(ctx)) })
	return ctx, func() {
		stop()
		cancel()
	}
}

func (c Config) withTimeout(ctx context.Context, spent time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, c.Options.Timeout-spent, fmt.Errorf("%w of %s", ErrTimeout, c.Options.Timeout))
}

// countListing counts the time since start against the timeout.
func (s *Session) countListing(start time.Time) { s.listing += time.Since(start) }
