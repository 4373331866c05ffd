// Package retry holds what the clients of registries, GitHub and git share when they try
// a request again: the wait between attempts, and the reading of Retry-After.
package retry

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/org/lock-guard/internal/verbose"
)

// Wait logs a pause and its cause, which must hold no secret, and then pauses. It fails if ctx ends first.
func Wait(ctx context.Context, pause time.Duration, cause error) error {
	verbose.Log(ctx, "retry", slog.Duration("wait", pause.Round(time.Millisecond)), slog.String("cause", cause.Error()))
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// After returns the pause that a Retry-After header asks for, in seconds or as a date. The caller must cap it.
func After(header http.Header) (pause time.Duration, found bool) {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(0, time.Until(date)), true
	}
	return 0, false
}
