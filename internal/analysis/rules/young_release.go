package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// YoungRelease is the rule young-release.
var YoungRelease = Rule{
	ID: "young-release", Severity: Error, Repair: ByHand,
	Summary: "A locked release is younger than minimum-release-age.",
	all:     youngRelease,
}

func youngRelease(r run) (findings []Finding) {
	if r.Policy.MinimumAge == 0 {
		return nil
	}
	for _, group := range r.Locks {
		for _, sel := range group.Selections {
			if !group.HasAge(sel) {
				continue
			}
			f := subject{Selection: sel, group: group}.finding()
			f.Subject = sel.Version.String()
			date := r.Registry.DateOf(group, sel)
			clears := date.Published.Add(r.Policy.MinimumAge)
			switch {
			case date.Err != nil && isDateUnchecked(r, group, sel):
				continue
			case date.Published.IsZero():
				f.Severity, f.Message = Notice, fmt.Sprintf("the age of %s is unknown", sel.Release())
				f.Details = []string{whyUndated(date)}
			case r.Policy.Today.Before(clears):
				f.Message = fmt.Sprintf("%s is younger than %s: it was published on %s", sel.Release(), age(r.Policy.MinimumAge), survey.Moment(date.Published))
				f.Details = []string{fmt.Sprintf("this clears on %s; wait, lock an older version, or add an ignore block for this one", survey.Moment(clears))}
			default:
				continue
			}
			findings = append(findings, f)
		}
	}
	return findings
}

// isDateUnchecked reports whether the rule unchecked tells of the entry's missing date.
func isDateUnchecked(r run, group survey.LockGroup, sel survey.Selection) bool {
	return slices.ContainsFunc(r.Registry.Errors(group, sel), func(failed survey.LookupError) bool {
		return failed.OfDate && failed.Release == sel.Release()
	})
}

func whyUndated(date survey.Date) string {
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
