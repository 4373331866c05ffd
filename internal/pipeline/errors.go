package pipeline

import (
	"errors"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/discover"
)

// UsageError is a mistake in the command line, the inputs or the configuration.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

func usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// ExitCodeOf returns the code for a run that ended with an error.
func ExitCodeOf(err error) verdict.ExitCode {
	if _, isUsage := errors.AsType[*UsageError](err); isUsage {
		return verdict.Usage
	}
	return verdict.Unfinished
}

// baseError is a failure to read the base. A check then goes on without one.
type baseError struct{ cause error }

func (e baseError) Error() string {
	return noBase.Cause + ", so every finding counts as new: " + e.cause.Error()
}

var noBase = gap.OfRun(gap.NoBase, gap.Retry, "the base could not be read")

func isNoMatch(err error) bool { return errors.As(err, new(*discover.NoMatchError)) }
