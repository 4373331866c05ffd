package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// undatedByHost gives unchecked one finding for each host that left releases without a date.
type undatedByHost map[string]*undatedReleases

type undatedReleases struct {
	roots  []string
	causes map[provider.ReleaseID]*provider.Error
}

// add leaves out a release whose age the policy waives, since its date would change nothing.
func (u undatedByHost) add(r run, group survey.LockGroup, failed survey.LookupError) {
	if r.Policy.Waives(survey.AgeLimit, group, failed.Release) {
		return
	}
	part, kept := r.apply(Finding{Roots: group.Dirs, Provider: failed.Release.Address, Version: failed.Release.Version})
	if !kept {
		return
	}
	releases := cmp.Or(u[failed.Err.Host], &undatedReleases{causes: map[provider.ReleaseID]*provider.Error{}})
	u[failed.Err.Host] = releases
	releases.roots = append(releases.roots, part.Roots...)
	releases.causes[failed.Release] = failed.Err
}

func (u undatedByHost) findings() (findings []Finding) {
	for _, host := range slices.Sorted(maps.Keys(u)) {
		findings = append(findings, u[host].finding())
	}
	return findings
}

func (u undatedReleases) finding() Finding {
	const releasesNamed = 5
	ids := slices.SortedFunc(maps.Keys(u.causes), provider.ReleaseID.Compare)
	hostErr := u.causes[ids[0]]
	f := Finding{Roots: u.roots, Subject: "dates of " + hostErr.Host}
	what := ids[0].String()
	if len(ids) == 1 {
		f.Provider, f.Version = ids[0].Address, ids[0].Version
	} else {
		names := make([]string, len(ids))
		for i, id := range ids {
			names[i] = id.String()
		}
		what = english.Plural(len(ids), "release", "")
		f.Details = []string{"they are " + safetext.List(names, releasesNamed)}
	}
	f.Message = fmt.Sprintf("the age of %s could not be checked: %s: %s", what, hostErr.Host, hostErr.Cause)
	f.Details = append(f.Details, cmp.Or(hostErr.Hint, "try again"), "to take a release whatever its age, ignore young-release for it")
	return f
}
