package verdict

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/gap"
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

// Setback is something besides the findings that fails a run, such as a file that could not be written.
type Setback struct {
	Code ExitCode
	// Decisive says that the code holds even if a finding fails the run too.
	Decisive bool
}

// Code returns the run's exit code. Of several of one rank, the lowest holds.
func (v Verdict) Code() ExitCode {
	var decisive, found, others []ExitCode
	if v.Gaps.Has(gap.CutShort) {
		decisive = append(decisive, Unfinished)
	}
	for _, setback := range v.Setbacks {
		if setback.Decisive {
			decisive = append(decisive, setback.Code)
		} else {
			others = append(others, setback.Code)
		}
	}
	for _, f := range v.Findings {
		if v.fails(f) {
			found = append(found, codeOf(f.Rule.Rule().Kind == rules.Inconclusive))
		}
	}
	// A root that does not reach a version which the user names fails the run, whatever fail-on says.
	for _, held := range v.Held {
		if held.Asked != "" {
			found = append(found, codeOf(held.Unanswered))
		}
	}
	for _, codes := range [][]ExitCode{decisive, found, others} {
		if len(codes) > 0 {
			return slices.Min(codes)
		}
	}
	return Pass
}

func (v Verdict) fails(f rules.Finding) bool {
	least := v.FailOn
	if f.IsAlarm() {
		least = v.AlarmsFailOn
	}
	return !f.Existing && least != rules.Off && f.Severity >= least
}

func codeOf(inconclusive bool) ExitCode {
	if inconclusive {
		return Unfinished
	}
	return Findings
}
