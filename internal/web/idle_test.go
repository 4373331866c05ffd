package web

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestASlowConsumerIsNoStall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		watch := newIdleWatch(t.Context(), time.Second, func() {})
		body := &watchedBody{body: io.NopCloser(strings.NewReader("ab")), watch: watch}
		defer body.Close()
		for range 2 {
			if _, err := body.Read(make([]byte, 1)); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Hour)
		}
		if err := watch.ctx.Err(); err != nil {
			t.Error(err)
		}
	})
}
