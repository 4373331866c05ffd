package verbose_test

import (
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/org/lock-guard/internal/verbose"
)

func TestLinesHaveTheirTimes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		ctx := verbose.To(t.Context(), &log)
		verbose.Log(t.Context(), "a context without a log")
		time.Sleep(time.Second)
		end := verbose.Start(ctx, "stage")
		verbose.Log(ctx, "found", slog.Int("roots", 2))
		time.Sleep(250 * time.Millisecond)
		end(slog.String("name", "plan"))
		if want := "at=1.000s msg=found roots=2\nat=1.250s msg=stage name=plan took=250ms\n"; log.String() != want {
			t.Errorf("got %q, want %q", log.String(), want)
		}
	})
}

func TestALineHoldsNoCredentialsAndNoCommand(t *testing.T) {
	const address = "https://me:secret@example.test/a?signature=secret"
	parsed, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	const text = address + "\n::error::x ##[error]\x1b[0m"
	for _, attr := range []slog.Attr{slog.String("a", text), slog.Any("a", errors.New(text)), slog.Any("a", parsed), slog.Group("a", "b", text)} {
		var log strings.Builder
		verbose.Log(verbose.To(t.Context(), &log), text, attr)
		line := strings.TrimSuffix(log.String(), "\n")
		if strings.Count(line, "https://example.test/a") != 2 || strings.Contains(line, "secret") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\n\x1b") {
			t.Errorf("got %q", line)
		}
	}
}

func TestConcurrentLinesStayWhole(t *testing.T) {
	var log strings.Builder
	ctx := verbose.To(t.Context(), &log)
	var writers sync.WaitGroup
	for range 100 {
		writers.Go(func() { verbose.Log(ctx, "event") })
	}
	writers.Wait()
	if got := strings.Count(log.String(), "s msg=event\n"); got != 100 {
		t.Errorf("%d whole lines in %q", got, log.String())
	}
}
