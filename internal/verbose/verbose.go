// Package verbose is the log behind --verbose. The log travels in the context,
// so that stages, requests and git calls can write to it wherever they run.
package verbose

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/org/lock-guard/internal/safetext"
)

type key struct{}

// To returns a context whose log is written to w. Each line starts with the time since this call.
func To(ctx context.Context, w io.Writer) context.Context {
	start := time.Now()
	return context.WithValue(ctx, key{}, slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{
		ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			switch {
			case attr.Key == slog.TimeKey:
				return slog.String("at", fmt.Sprintf("%.3fs", time.Since(start).Seconds()))
			case attr.Key == slog.LevelKey:
				return slog.Attr{}
			case attr.Value.Kind() == slog.KindString, attr.Value.Kind() == slog.KindAny:
				return slog.String(attr.Key, safetext.Inert(safetext.Message(attr.Value.String())))
			}
			return attr
		},
	})))
}

// Log writes one line, if ctx has a log. The user and query of each URL in it are dropped.
func Log(ctx context.Context, event string, attrs ...slog.Attr) {
	if logger, found := ctx.Value(key{}).(*slog.Logger); found {
		logger.LogAttrs(ctx, slog.LevelInfo, event, attrs...)
	}
}

// Start begins to time an event. The function that it returns logs the event, with its duration.
func Start(ctx context.Context, event string) (end func(attrs ...slog.Attr)) {
	start := time.Now()
	return func(attrs ...slog.Attr) {
		Log(ctx, event, append(attrs, slog.Duration("took", time.Since(start).Round(100*time.Microsecond)))...)
	}
}
