// Package memo computes a value once, however many goroutines ask for it.
// Callers that come meanwhile wait. The zero value of each type is ready.
package memo

import "sync"

// Lazy is a value that is computed when it is first needed.
type Lazy[V any] struct {
	once  sync.Once
	value V
}

// Get returns the value, from compute if this is the first call.
func (l *Lazy[V]) Get(compute func() V) V {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

// Map holds a lazy value for each key.
type Map[K comparable, V any] struct {
	mutex sync.Mutex
	cells map[K]*Lazy[V]
}

// Get returns key's value, from compute if this is the first call for key.
func (m *Map[K, V]) Get(key K, compute func() V) V {
	m.mutex.Lock()
	cell := m.cells[key]
	if cell == nil {
		if m.cells == nil {
			m.cells = map[K]*Lazy[V]{}
		}
		cell = new(Lazy[V])
		m.cells[key] = cell
	}
	m.mutex.Unlock()
	return cell.Get(compute)
}

// Results is a Map by name for work that can fail. A failure is kept as a value is.
type Results[V, E any] struct {
	work Map[string, func() (V, E)]
}

// Get returns key's result, from compute if this is the first call for key.
func (r *Results[V, E]) Get(key string, compute func() (V, E)) (V, E) {
	return r.work.Get(key, func() func() (V, E) { return sync.OnceValues(compute) })()
}

// Shared keeps one copy of each value, so that all who have the same share its memory.
type Shared[V comparable] struct{ copies Map[V, *V] }

// Of returns the one copy of a value. The caller must not change it.
func (s *Shared[V]) Of(value V) *V { return s.copies.Get(value, func() *V { return new(value) }) }
