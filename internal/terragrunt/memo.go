package terragrunt

import "sync"

// memo works out each key's result once. Its zero value is ready for concurrent use.
type memo[T, E any] struct {
	mu    sync.Mutex
	byKey map[string]func() (T, E)
}

func (m *memo[T, E]) get(key string, compute func() (T, E)) (T, E) {
	m.mu.Lock()
	if m.byKey == nil {
		m.byKey = map[string]func() (T, E){}
	}
	if m.byKey[key] == nil {
		m.byKey[key] = sync.OnceValues(compute)
	}
	once := m.byKey[key]
	m.mu.Unlock()
	return once()
}
