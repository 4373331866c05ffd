package github

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	maxAttempts = 4
	// A longer wait costs more runner time than running the job again.
	maxPause = 2 * time.Minute
)

// call is one request, which may be sent several times.
type call struct {
	doing, permission string
	// mayLag says that the call names a branch so new that GitHub may not find it yet.
	mayLag bool
	send   func() error
	// landed is set for a write that must not be made twice. After an attempt
	// with no clear answer, it checks whether the write is there.
	landed func() (bool, error)
}

func (c *Client) do(ctx context.Context, call call) error {
	mayHaveLanded := false
	for attempt := 1; ; attempt++ {
		err := call.send()
		if err == nil {
			return nil
		}
		failure := c.describe(call, err)
		mayHaveLanded = mayHaveLanded || failure.Kind == Unavailable
		pause, again := failure.nextPause(attempt)
		if ctx.Err() != nil || again && c.config.Wait(ctx, pause, failure) != nil {
			return failure
		}
		// Even a refusal may mean that an earlier attempt has landed in the meantime.
		if mayHaveLanded && call.landed != nil {
			if landed, err := call.landed(); landed {
				return nil
			} else if err != nil {
				return failure
			}
		}
		if !again {
			return failure
		}
	}
}

func (c *Client) describe(call call, err error) *Error {
	failure := *classify(err)
	failure.Doing, failure.Permission = call.doing, call.permission
	if failure.Kind == NotFound && call.mayLag {
		failure.Kind = Unavailable
	}
	if failure.Kind == Limited && failure.pause != nil && *failure.pause > maxPause {
		failure.Cause += fmt.Sprintf("; it resets in %d minutes", failure.pause.Round(time.Minute)/time.Minute)
	}
	if c.config.Token != "" {
		failure.Cause = strings.ReplaceAll(failure.Cause, c.config.Token, "***")
	}
	return &failure
}

func (e *Error) nextPause(attempt int) (time.Duration, bool) {
	var pause time.Duration
	switch {
	case e.Kind != Limited && e.Kind != Unavailable:
		return 0, false
	case e.pause != nil:
		pause = *e.pause
	case e.Kind == Limited:
		// GitHub asks for a minute at least where it names no time.
		pause = time.Minute << (attempt - 1)
	default:
		pause = time.Second << (attempt - 1)
	}
	return pause, attempt < maxAttempts && pause <= maxPause
}
