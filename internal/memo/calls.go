package memo

import (
	"context"
	"sync"
)

// Calls is a Map for work that can fail or be cancelled. A cancelled call is tried again by the next caller.
type Calls[K comparable, V any] struct {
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

// Do returns key's result, from work if no other call has it or is about to.
func (m *Calls[K, V]) Do(ctx context.Context, key K, work func() (V, error)) (V, error) {
	for {
		c, first := m.join(key)
		if first {
			c.value, c.err = work()
			if c.abandoned = c.err != nil && ctx.Err() != nil; c.abandoned {
				m.mu.Lock()
				delete(m.calls, key)
				m.mu.Unlock()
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

// Has reports whether key's result is there, so that Do would not wait for it.
func (m *Calls[K, V]) Has(key K) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	c := m.calls[key]
	return c != nil && c.isDone()
}

func (m *Calls[K, V]) join(key K) (c *call[V], first bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if c = m.calls[key]; c != nil {
		return c, false
	}
	if m.calls == nil {
		m.calls = map[K]*call[V]{}
	}
	m.calls[key] = &call[V]{done: make(chan struct{})}
	return m.calls[key], true
}

// wait reports whether the call is done. What is done is given even after the context's end.
func (c *call[V]) wait(ctx context.Context) bool {
	select {
	case <-c.done:
	case <-ctx.Done():
	}
	return c.isDone()
}

func (c *call[V]) isDone() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}
