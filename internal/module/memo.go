package module

import "sync"

// memo computes each key's value once, however many goroutines ask.
type memo[K comparable, V any] struct {
	mutex sync.Mutex
	cells map[K]*lazy[V]
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mutex.Lock()
	cell := m.cells[key]
	if cell == nil {
		if m.cells == nil {
			m.cells = map[K]*lazy[V]{}
		}
		cell = new(lazy[V])
		m.cells[key] = cell
	}
	m.mutex.Unlock()
	return cell.get(compute)
}

// lazy is a value that is computed when it is first needed.
type lazy[V any] struct {
	once  sync.Once
	value V
}

func (l *lazy[V]) get(compute func() V) V {
	l.once.Do(func() { l.value = compute() })
	return l.value
}
