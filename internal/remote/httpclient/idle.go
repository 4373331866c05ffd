package httpclient

import (
	"cmp"
	"context"
	"io"
	"time"
)

// idleWatch cancels a request that has waited too long for the network. It runs
// only during such waits, so a slow consumer is not taken for a stalled host.
type idleWatch struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	// timeout is that of the present wait, and later that of each wait once the body has begun.
	timeout, later time.Duration
	onEnd          func()
}

// newIdleWatch returns a running watch.
func newIdleWatch(ctx context.Context, first, later time.Duration, onEnd func()) *idleWatch {
	w := &idleWatch{timeout: first, later: later, onEnd: onEnd}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.resume()
	return w
}

func (w *idleWatch) resume() {
	stall := stallError(w.timeout)
	w.timer = time.AfterFunc(w.timeout, func() { w.cancel(stall) })
}

// pause stops the clock, and returns the wait's error. If the request was cancelled, it returns
// the cause instead: a host may end its reply cleanly when we hang up, and a truncated
// body would then look complete.
func (w *idleWatch) pause(err error) error {
	w.timer.Stop()
	return cmp.Or(context.Cause(w.ctx), err)
}

func (w *idleWatch) end() {
	w.cancel(nil)
	w.onEnd()
}

type watchedBody struct {
	body  io.ReadCloser
	watch *idleWatch
}

func (b *watchedBody) Read(p []byte) (int, error) {
	b.watch.resume()
	n, err := b.body.Read(p)
	if n > 0 {
		b.watch.timeout = b.watch.later
	}
	return n, b.watch.pause(err)
}

func (b *watchedBody) Close() error {
	defer b.watch.end()
	return b.body.Close()
}
