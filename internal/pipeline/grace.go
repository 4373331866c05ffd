package pipeline

import (
	"context"
	"sync"
	"time"
)

// grace is how long the rules and the plan go on after a timeout or a signal, so that what was gathered is still reported.
const grace = 500 * time.Millisecond

// afterGrace returns a test of whether ctx has ended and the grace has passed since that was first seen.
func afterGrace(ctx context.Context) func() bool {
	ended := sync.OnceValue(time.Now)
	return func() bool { return ctx.Err() != nil && time.Since(ended()) > grace }
}
