package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// InvalidLock is the rule invalid-lock.
var InvalidLock = Rule{
	ID: "invalid-lock", Severity: Error, Repair: WhenUnambiguous, Act: permit.Rewrite,
	Summary: "The engine would refuse to read the lock, or the sum file is invalid.",
	lock:    invalidLock,
	all:     invalidSums,
}

// invalidLock gives one finding for a lock, on the problem that matters most.
func invalidLock(group *survey.LockGroup) []Finding {
	problems := group.Lock.Problems
	if len(problems) == 0 || group.Lock.Kind == survey.LeftOut {
		return nil
	}
	worst := 0
	for i, problem := range problems {
		if !problem.Repairable {
			worst = i
			break
		}
	}
	f := Finding{
		Roots: group.Dirs, Pos: group.Lock.At(problems[worst].Line),
		Message: "this lock is invalid: " + problems[worst].Message,
	}
	for i, problem := range problems {
		f.Effect.Identity = append(f.Effect.Identity, survey.WithoutLines(problem.Message))
		if i != worst && len(f.Related) < maxRelated {
			f.Related = append(f.Related, Related{Pos: group.Lock.At(problem.Line), Message: problem.Message})
		}
	}
	f.Details = []string{group.Engine.Command() + " init refuses it, and does not repair it"}
	if !group.Lock.Readable() {
		f.Details = []string{"correct it or restore it from git; or delete the file, and `lock-guard fix` locks it anew"}
	}
	return []Finding{f.failing(Init)}
}

// invalidSums gives one finding. That on an unreadable file is never existing, since no module is checked until it is repaired.
func invalidSums(r Input) []Finding {
	problems := r.Sums.Problems
	if len(problems) == 0 {
		return nil
	}
	worst := problems[max(0, slices.IndexFunc(problems, func(p sumfile.Problem) bool { return !p.Repairable }))]
	f := Finding{Pos: r.Sums.At(worst.Line), Subject: sumfile.Name, Message: sumfile.Name + " is invalid: " + worst.Message, Effect: Effect{Lasting: !worst.Repairable}}
	switch {
	case worst.Untidy:
		f.Severity, f.Message = Notice, sumfile.Name+" is untidy: "+worst.Message
	case !worst.Repairable:
		f.Details = []string{"no module is held against it, and fix leaves it as it is; correct it, or restore it from git"}
	}
	return []Finding{f}
}
