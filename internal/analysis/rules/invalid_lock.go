package rules

import "github.com/org/lock-guard/internal/analysis/survey"

// invalidLock gives one finding for a lock, on the problem that matters most.
func invalidLock(site survey.Site) []Finding {
	problems := site.Lock.Problems
	if len(problems) == 0 {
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
		Rule: InvalidLock, Roots: site.Dirs, Pos: site.Lock.At(problems[worst].Line),
		Message: "this lock is invalid: " + problems[worst].Message,
	}
	for i, problem := range problems {
		if i != worst && len(f.Related) < maxRelated {
			f.Related = append(f.Related, Related{Pos: site.Lock.At(problem.Line), Message: problem.Message})
		}
	}
	f.Details = []string{site.Engine.Command() + " init refuses it, and does not repair it"}
	if !site.Lock.Readable() {
		f.Details = []string{"correct it or restore it from git; or delete the file, and `lock-guard fix` locks the newest allowed versions"}
	}
	return []Finding{f}
}
