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
	send              func() error
	// landed is set for a write that must not be made twice. After an attempt
	// with no clear answer, it looks whether the write is there.
	landed func() (bool, error)
}

func (c *Client) do(ctx context.Context, call call) error {
	inDoubt := false
	for attempt := 1; ; attempt++ {
		err := call.send()
		if err == nil {
			return nil
		}
		fault := c.describe(call, err)
		inDoubt = inDoubt || fault.Kind == Unavailable
		pause, again := fault.nextPause(attempt)
		if ctx.Err() != nil || again && c.config.Wait(ctx, pause, fault) != nil {
			return fault
		}
		// A refusal too may be the echo of an earlier attempt that landed late.
		if inDoubt && call.landed != nil {
			if landed, err := call.landed(); landed {
				return nil
			} else if err != nil {
				return fault
			}
		}
		if !again {
			return fault
		}
	}
}

func (c *Client) describe(call call, err error) *Error {
	fault := *faultOf(err)
	fault.Doing, fault.Permission = call.doing, call.permission
	if fault.Kind == Limited && fault.pause != nil && *fault.pause > maxPause {
		fault.Cause += fmt.Sprintf("; it lifts in %d minutes", fault.pause.Round(time.Minute)/time.Minute)
	}
	if c.config.Token != "" {
		fault.Cause = strings.ReplaceAll(fault.Cause, c.config.Token, "***")
	}
	return &fault
}

func (f *Error) nextPause(attempt int) (time.Duration, bool) {
	var pause time.Duration
	switch {
	case f.Kind != Limited && f.Kind != Unavailable:
		return 0, false
	case f.pause != nil:
		pause = *f.pause
	case f.Kind == Limited:
		// GitHub asks for a minute at least where it names no time.
		pause = time.Minute << (attempt - 1)
	default:
		pause = time.Second << (attempt - 1)
	}
	return pause, attempt < maxAttempts && pause <= maxPause
}
