package rules

import "github.com/org/lock-guard/internal/analysis/survey"

// invalidLock gives one finding for a lock, on the flaw that matters most.
func invalidLock(site survey.Site) []Finding {
	flaws := site.Lock.Flaws
	if len(flaws) == 0 {
		return nil
	}
	worst := 0
	for i, flaw := range flaws {
		if !flaw.Repairable {
			worst = i
			break
		}
	}
	f := Finding{
		Rule: InvalidLock, Roots: site.Dirs, Pos: site.Lock.At(flaws[worst].Line),
		Message: "this lock is invalid: " + flaws[worst].Message,
	}
	for i, flaw := range flaws {
		if i != worst && len(f.Related) < maxRelated {
			f.Related = append(f.Related, Related{Pos: site.Lock.At(flaw.Line), Message: flaw.Message})
		}
	}
	f.Details = []string{site.Engine.Command() + " init refuses it, and does not repair it"}
	if !site.Lock.Legible() {
		f.Details = []string{"correct it or restore it from git; or delete the file, and `lock-guard fix` locks the newest allowed versions"}
	}
	return []Finding{f}
}
