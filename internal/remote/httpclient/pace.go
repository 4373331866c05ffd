package httpclient

import (
	"context"
	"sync"
	"time"
)

// pace spaces the requests to a host that has refused one for its rate limit. The
// limit is unknown, so the gap widens while refusals last, and narrows with each answer.
type pace struct {
	mu  sync.Mutex
	gap time.Duration
	// next is the earliest start of the next request, and slowed when the gap last grew.
	next, slowed               time.Time
	answers, answersWhenSlowed int
}

// wait returns when it is a request's turn.
func (p *pace) wait(ctx context.Context) error {
	p.mu.Lock()
	pause := max(0, time.Until(p.next))
	p.next = time.Now().Add(pause + p.gap)
	p.mu.Unlock()
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// slowDown answers a refusal. It holds all requests for the pause that the host asked for, and widens the gap up to widest.
func (p *pace) slowDown(pause, widest time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	switch {
	case p.gap > 0 && now.Sub(p.slowed) < 3*widest:
		// A limit is counted by the second, and refuses all the rest of that second whatever the gap.
		return
	case p.gap == 0 || p.answers > p.answersWhenSlowed:
		p.gap, p.answersWhenSlowed = min(max(2*p.gap, widest/16), widest), p.answers
		p.next = now.Add(max(pause, p.next.Sub(now)))
	case p.answers > 0:
		// The host has stopped serving. If it counts refused requests too, only a silence ends that.
		p.next = now.Add(max(0, p.next.Sub(now)) + 5*widest)
	}
	p.slowed = p.next
}

func (p *pace) answered() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.answers++
	p.gap -= p.gap / 100
}

// progress counts the host's answers, other than refusals for its rate limit.
func (p *pace) progress() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.answers
}
