package registry

import (
	"context"
	"sync"
)

// once runs one piece of work per key, and shares its result. The zero value is ready.
type once[K comparable, V any] struct {
	mu    sync.Mutex
	calls map[K]*call[V]
}

type call[V any] struct {
	done  chan struct{}
	value V
	err   error
	// abandoned says that the caller's context ended, which is no answer for the others.
	abandoned bool
}

func (o *once[K, V]) do(ctx context.Context, key K, work func() (V, error)) (V, error) {
	for {
		c, first := o.join(key)
		if first {
			c.value, c.err = work()
			if c.abandoned = c.err != nil && ctx.Err() != nil; c.abandoned {
				o.mu.Lock()
				delete(o.calls, key)
				o.mu.Unlock()
			}
			close(c.done)
			return c.value, c.err
		}
		if !c.wait(ctx) {
			var zero V
			return zero, ctx.Err()
		}
		if !c.abandoned {
			return c.value, c.err
		}
	}
}

func (o *once[K, V]) join(key K) (c *call[V], first bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if c = o.calls[key]; c != nil {
		return c, false
	}
	if o.calls == nil {
		o.calls = map[K]*call[V]{}
	}
	o.calls[key] = &call[V]{done: make(chan struct{})}
	return o.calls[key], true
}

// wait reports whether the call is done. What is done is given even after the context's end.
func (c *call[V]) wait(ctx context.Context) bool {
	select {
	case <-c.done:
	case <-ctx.Done():
	}
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}
