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
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
	onEnd   func()
}

// newIdleWatch returns a running watch.
func newIdleWatch(ctx context.Context, timeout time.Duration, onEnd func()) *idleWatch {
	w := &idleWatch{timeout: timeout, onEnd: onEnd}
	w.ctx, w.cancel = context.WithCancelCause(ctx)
	w.timer = time.AfterFunc(timeout, func() { w.cancel(stallError(timeout)) })
	return w
}

func (w *idleWatch) resume() { w.timer.Reset(w.timeout) }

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
	return n, b.watch.pause(err)
}

func (b *watchedBody) Close() error {
	defer b.watch.end()
	return b.body.Close()
}
