package retry

import (
	"context"
	"errors"
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

func TestAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		in := func(d time.Duration) string { return time.Now().Add(d).UTC().Format(http.TimeFormat) }
		for value, want := range map[string]time.Duration{
			"0": 0, "3": 3 * time.Second, "99999999999999999999999": math.MaxInt32 * time.Second, in(time.Minute): time.Minute, in(-time.Minute): 0,
		} {
			if got, found := After(http.Header{"Retry-After": {value}}); got != want || !found {
				t.Errorf("%q: got %s, %t; want %s", value, got, found, want)
			}
		}
		for _, value := range []string{"", "-1", "1.5", "soon"} {
			if got, found := After(http.Header{"Retry-After": {value}}); found {
				t.Errorf("%q: got %s", value, got)
			}
		}
	})
}

func TestWaitEndsWithThePauseOrTheContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		start, cause := time.Now(), errors.New("busy")
		if err := Wait(ctx, time.Minute, cause); err != nil || time.Since(start) != time.Minute {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
		if err := Wait(ctx, time.Minute, cause); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != 90*time.Second {
			t.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}
