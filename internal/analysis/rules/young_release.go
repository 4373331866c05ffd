package rules

import (
	"fmt"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/tf/provider"
)

// YoungRelease is the rule young-release.
var YoungRelease = Rule{
	ID: "young-release", Severity: Error, Repair: ByHand,
	Summary: "A locked release is younger than minimum-release-age.",
	all:     youngRelease,
}

func youngRelease(r Input) (findings []Finding) {
	if r.Policy.MinimumAge == 0 {
		return nil
	}
	isUnchecked := map[provider.ReleaseID]bool{}
	for _, g := range r.Gaps {
		isUnchecked[g.Release] = isUnchecked[g.Release] || g.Kind == gap.Date
	}
	for i := range r.Locks {
		for _, p := range r.Locks[i].Providers {
			e := r.Audits.Of(&r.Locks[i], p)
			if !e.HasAge() || isUnchecked[p.Release()] {
				continue
			}
			f := subject{Entry: e}.finding()
			f.Subject = p.Version.String()
			clears := e.Date.Published.Add(r.Policy.MinimumAge)
			switch {
			case e.Date.Published.IsZero():
				f.Severity, f.Message = Notice, fmt.Sprintf("the age of %s is unknown", p.Release())
				f.Details = []string{whyUndated(e.Date)}
			case r.Policy.Today.Before(clears):
				f.Message = fmt.Sprintf("%s is younger than %s: it was published on %s", p.Release(), age(r.Policy.MinimumAge), audit.Moment(e.Date.Published))
				f.Details = []string{fmt.Sprintf("this clears on %s; wait, lock an older version, or add an ignore block for this one", audit.Moment(clears))}
			default:
				continue
			}
			findings = append(findings, f)
		}
	}
	return findings
}

func whyUndated(date audit.Date) string {
	if date.Err != nil {
		return "its date could not be looked up: " + date.Err.Error()
	}
	return "only an engine's own public registry is sure to give dates; a mirror gives none, nor do most private registries"
}

// age words a minimum age as a user writes it.
func age(d time.Duration) string {
	const day = 24 * time.Hour
	if d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
