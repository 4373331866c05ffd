package testkit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/cli"
)

// Result is what a run printed, and its exit code.
type Result struct {
	Code           int
	Stdout, Stderr string
	// Output is both streams, in the order in which they were written.
	Output string
}

// Run runs lock-guard, and asserts that it leaves no temporary file.
func (w *World) Run(args ...string) Result {
	w.T.Helper()
	return w.RunContext(w.T.Context(), args...)
}

// RunContext is Run for a run that ctx may interrupt.
func (w *World) RunContext(ctx context.Context, args ...string) Result {
	w.T.Helper()
	var result Result
	var mu sync.Mutex
	record := func(stream *string, before func(string)) writerFunc {
		return func(text string) {
			mu.Lock()
			defer mu.Unlock()
			if before != nil {
				before(text)
			}
			*stream += text
			result.Output += text
		}
	}
	process := cli.Process{
		Args: args, Env: w.Env, Dir: cmp.Or(w.Cwd, w.Dir),
		Stdout: record(&result.Stdout, nil), Stderr: record(&result.Stderr, w.OnStderr),
	}
	if w.Binary == "" {
		result.Code = cli.Main(ctx, process)
	} else {
		result.Code = w.runBinary(ctx, process)
	}
	if left, err := os.ReadDir(w.Env["TMPDIR"]); err != nil && !errors.Is(err, fs.ErrNotExist) || len(left) > 0 {
		w.T.Errorf("temporary files are left: %v, %v", left, err)
	}
	return result
}

type writerFunc func(text string)

func (f writerFunc) Write(p []byte) (int, error) {
	f(string(p))
	return len(p), nil
}

func (w *World) runBinary(ctx context.Context, process cli.Process) (code int) {
	w.T.Helper()
	command := exec.CommandContext(ctx, w.Binary, process.Args...)
	command.Dir, command.Stdout, command.Stderr = process.Dir, process.Stdout, process.Stderr
	for name, value := range process.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	if err := command.Run(); command.ProcessState == nil {
		w.T.Fatal(err)
	}
	return command.ProcessState.ExitCode()
}

// JSON is Run with --format json. The test ends if no report is printed.
func (w *World) JSON(args ...string) Report {
	w.T.Helper()
	report := Report{Result: w.Run(append(slices.Clip(args), "--format", "json")...), t: w.T}
	if err := json.Unmarshal([]byte(report.Stdout), &report); err != nil {
		w.T.Fatalf("%q: exit %d: %v\n%s", args, report.Code, err, report.Output)
	}
	return report
}

// Fixes asserts that fix leaves no finding and want in the file name, and that a second fix changes nothing.
// It returns the first report.
func (w *World) Fixes(name, want string, flags ...string) Report {
	w.T.Helper()
	fix := append([]string{"fix"}, flags...)
	report := w.JSON(fix...).Is(0)
	w.Holds(name, want)
	w.JSON(fix...).Is(0).Changed()
	return report
}
