package main

import (
	"sync"
	"time"
)

// quiet is far longer than a program takes to send the requests that a reply leads to.
const quiet = 500 * time.Millisecond

// rounds holds requests back until no further one comes, and then answers them together.
// The number of rounds is thus the longest chain of requests that wait for one another.
type rounds struct {
	mu    sync.Mutex
	count int
	// end is nil between two rounds.
	end  chan struct{}
	last time.Time
}

func (r *rounds) wait() {
	r.mu.Lock()
	if r.end == nil {
		r.end = make(chan struct{})
		r.count++
	}
	end, arrived := r.end, time.Now()
	r.last = arrived
	r.mu.Unlock()

	time.Sleep(quiet)
	r.mu.Lock()
	if r.end == end && r.last.Equal(arrived) {
		close(end)
		r.end = nil
	}
	r.mu.Unlock()
	<-end
}

func (r *rounds) total() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.count
}
