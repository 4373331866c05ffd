package rules

import (
	"fmt"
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
			if !sel.HasHashes() || sel.EntryFile != group.LockInEffect().Path {
				continue
			}
			f := subject{Selection: sel, group: group}.finding()
			f.Subject = sel.Version.String()
			dates := r.Registry.DatesFor(group, sel.Address)
			published, known := dates.Published[sel.Version]
			switch clears := published.Add(r.Policy.MinimumAge); {
			case !known:
				f.Severity, f.Message = Notice, fmt.Sprintf("the age of %s is unknown", sel.Release())
				f.Details = []string{whyUndated(dates)}
			case r.Policy.Today.Before(clears):
				f.Message = fmt.Sprintf("%s is younger than %s: it was published on %s", sel.Release(), age(r.Policy.MinimumAge), survey.Moment(published))
				f.Details = []string{fmt.Sprintf("this clears on %s; wait, lock an older version, or add an ignore block for this one", survey.Moment(clears))}
			default:
				continue
			}
			findings = append(findings, f)
		}
	}
	return findings
}

func whyUndated(dates survey.Dates) string {
	switch {
	case dates.Err != nil:
		return "its date could not be looked up: " + dates.Err.Error()
	case len(dates.Published) > 0:
		return "its registry gives no date for this version; a new one may take some hours to get it"
	}
	return "only an engine's own public registry gives dates; a private registry or a mirror gives none"
}

// age words a minimum age as a user writes it.
func age(d time.Duration) string {
	const day = 24 * time.Hour
	if d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return strings.Replace(strings.Replace(d.String(), "m0s", "m", 1), "h0m", "h", 1)
}
