package github

import (
	"context"
	"time"

	"github.com/google/go-github/v62/github"
)

// maxListingAge bounds the time in which another run's comment goes unseen. After a longer check, one more request hardly counts.
const maxListingAge = 10 * time.Second

// Listing is a search for a sticky comment that runs beside other work.
type Listing struct {
	started time.Time
	cancel  context.CancelFunc
	done    chan struct{}
	own     []*github.IssueComment
	err     error
}

// StartListing begins the search that KeepComment would make. The caller must Stop it.
func (c *Client) StartListing(ctx context.Context, number int, marker string) *Listing {
	ctx, cancel := context.WithCancel(ctx)
	l := &Listing{started: time.Now(), cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(l.done)
		l.own, l.err = c.ownComments(ctx, number, marker)
	}()
	return l
}

// Stop ends the search, if there is one.
func (l *Listing) Stop() {
	if l != nil {
		l.cancel()
		<-l.done
	}
}

// isRecent waits for the search, and reports whether its outcome can stand for that of a new one.
func (l *Listing) isRecent() bool {
	if l == nil {
		return false
	}
	select {
	case <-l.done:
		return time.Since(l.started) <= maxListingAge
	default:
		<-l.done
		return true
	}
}
