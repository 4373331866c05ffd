package fetch

import "sync"

// once computes each key's result a single time. Callers that come meanwhile wait for it.
type once[K comparable, V any] struct {
	mu      sync.Mutex
	results map[K]func() (V, error)
}

func (o *once[K, V]) do(key K, compute func() (V, error)) (V, error) {
	o.mu.Lock()
	result, ok := o.results[key]
	if !ok {
		if o.results == nil {
			o.results = map[K]func() (V, error){}
		}
		result = sync.OnceValues(compute)
		o.results[key] = result
	}
	o.mu.Unlock()
	return result()
}
