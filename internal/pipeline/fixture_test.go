package pipeline_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/testkit"
)

type (
	files = testkit.Files
	flags = map[string]string
)

var prodLock = testkit.LockOf("prod")

// fixture calls the pipeline itself on a world's repository and registry.
type fixture struct{ *testkit.World }

// newFixture has a root "prod" whose lock covers some platforms.
func newFixture(t *testing.T, platforms ...string) fixture {
	f := fixture{testkit.NewWorld(t)}
	f.Widget(platforms...)
	return f
}

func (f fixture) config(given flags) pipeline.Config {
	f.T.Helper()
	o, err := options.FromFlags(given)
	if err != nil {
		f.T.Fatal(err)
	}
	return pipeline.Config{Options: o, Env: f.Env, Dir: f.Dir, CacheHome: f.Env["XDG_CACHE_HOME"]}
}

func (f fixture) open(config pipeline.Config) *pipeline.Session {
	f.T.Helper()
	session, err := pipeline.Open(f.T.Context(), config)
	if err != nil {
		f.T.Fatal(err)
	}
	f.T.Cleanup(func() { _ = session.Close() })
	return session
}

// try analyses the working tree, and compares it with the request's Since if that is set.
func (f fixture) try(config pipeline.Config, request pipeline.Request) (*pipeline.Result, error) {
	f.T.Helper()
	session := f.open(config)
	request.Head = session.Working()
	if request.Since != "" {
		var err error
		if request.Base, err = session.BaseAt(f.T.Context(), request.Since); err != nil {
			f.T.Fatal(err)
		}
	}
	return session.Run(f.T.Context(), request)
}

func (f fixture) analyse(given flags, request pipeline.Request) *pipeline.Result {
	f.T.Helper()
	result, err := f.try(f.config(given), request)
	if err != nil {
		f.T.Fatal(err)
	}
	return result
}

func (f fixture) wantChanges(result *pipeline.Result, want ...string) {
	f.T.Helper()
	var paths []string
	for _, change := range result.Changes() {
		paths = append(paths, change.Path)
	}
	if !slices.Equal(paths, want) {
		f.T.Errorf("the changes are to %q, want %q", paths, want)
	}
}

func (f fixture) wantCode(outcome report.Report, want verdict.ExitCode) {
	f.T.Helper()
	if outcome.Code() != want {
		f.T.Errorf("exit %d, want %d, with the findings %+v", outcome.Code(), want, outcome.Findings)
	}
}

func (f fixture) wantUsageError(err error, text string) {
	f.T.Helper()
	if _, isUsage := errors.AsType[*pipeline.UsageError](err); !isUsage {
		f.T.Fatalf("got %v, want a usage error", err)
	}
	testkit.Contains(f.T, err.Error(), text)
}
