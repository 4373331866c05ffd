package pipeline

import (
	"context"
	"time"
)

// grace is how long the rules and the plan go on after a timeout or a signal, so that what was gathered is still reported.
const grace = 500 * time.Millisecond

// withGrace returns a context that ends a grace after ctx does or, if that has ended, a grace from now.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return late, func() {
		stop()
		cancel()
	}
}
