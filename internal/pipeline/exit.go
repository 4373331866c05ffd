package pipeline

import (
	"errors"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
)

// ExitCode is how a run ends. The codes are part of the public interface.
type ExitCode int

// The exit codes.
const (
	// Pass: nothing new at or above fail-on.
	Pass ExitCode = iota
	// Findings: something new at or above fail-on.
	Findings
	// Usage: wrong usage or configuration.
	Usage
	// Unfinished: the only failing findings are unchecked. Or, whatever the findings, the run
	// was cut short, or could not write a file or deliver its repairs.
	Unfinished
)

// UsageError is a mistake in the command line, the inputs or the configuration.
type UsageError struct{ Err error }

func (e *UsageError) Error() string { return e.Err.Error() }
func (e *UsageError) Unwrap() error { return e.Err }

func usagef(format string, args ...any) error { return &UsageError{fmt.Errorf(format, args...)} }

// ExitCodeOf returns the code for a run that ended with an error.
func ExitCodeOf(err error) ExitCode {
	if usage := (*UsageError)(nil); errors.As(err, &usage) {
		return Usage
	}
	return Unfinished
}

// exitCodeFor holds a finding that the base's policy decides against baseFailOn too.
func exitCodeFor(findings []rules.Finding, failOn, baseFailOn rules.Severity) ExitCode {
	code := Pass
	for _, f := range findings {
		reaches := func(least rules.Severity) bool { return least != rules.Off && f.Severity >= least }
		fails := reaches(failOn) || f.Rule.Rule().UnderBasePolicy && reaches(baseFailOn)
		switch {
		case !fails || f.Existing:
		case f.Rule.Rule().Inconclusive:
			code = Unfinished
		default:
			return Findings
		}
	}
	return code
}

// withHeld fails a run in which some root did not reach a version that the user named, whatever fail-on says.
func withHeld(code ExitCode, held []plan.Held) ExitCode {
	for _, h := range held {
		switch {
		case h.Asked.IsZero():
		case !h.Unanswered:
			return Findings
		case code == Pass:
			code = Unfinished
		}
	}
	return code
}
