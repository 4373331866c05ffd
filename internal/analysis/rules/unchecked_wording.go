package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// subjectsIn returns what some gaps are about, sorted and each once.
func subjectsIn(gaps gap.List, subjectOf func(gap.Gap) string) []string {
	subjects := make([]string, len(gaps))
	for i, g := range gaps {
		subjects[i] = subjectOf(g)
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}

func uncheckedProviders(f Finding, gaps gap.List) Finding {
	// What the user can mend is the cause to tell.
	told := slices.MinFunc(gaps, func(a, b gap.Gap) int { return cmp.Compare(a.Remedy, b.Remedy) })
	providers := subjectsIn(gaps, func(g gap.Gap) string { return g.Subject })
	what := english.Plural(len(providers), "provider", "")
	if len(providers) == 1 {
		f.Provider = told.Release.Address
		what = f.Provider.Namespace + "/" + f.Provider.Type
	}
	if told.Remedy == gap.NoHost && told.Hint == gap.OfflineHint {
		f.Message = fmt.Sprintf("%s of %s could not be verified offline", what, told.Host)
		f.Details = []string{told.Hint}
		return f
	}
	f.Message = fmt.Sprintf("%s of %s could not be verified: %s", what, told.Host, told.Cause)
	f.Details = []string{cmp.Or(told.Hint, "try again, or run with `--offline` to check what needs no registry")}
	return f
}

func undatedReleases(f Finding, gaps gap.List) Finding {
	const releasesNamed = 5
	told := slices.MinFunc(gaps, func(a, b gap.Gap) int { return a.Release.Compare(b.Release) })
	names := subjectsIn(gaps, func(g gap.Gap) string { return g.Release.String() })
	what := names[0]
	if len(names) == 1 {
		f.Provider, f.Version = told.Release.Address, told.Release.Version
	} else {
		what = english.Plural(len(names), "release", "")
		f.Details = []string{"they are " + safetext.List(names, releasesNamed)}
	}
	f.Subject, f.Message = "dates of "+told.Host, fmt.Sprintf("the age of %s could not be checked: %s: %s", what, told.Host, told.Cause)
	f.Details = append(f.Details, cmp.Or(told.Hint, "try again"), "to take a release whatever its age, ignore young-release for it")
	return f
}

func uncheckedPackages(f Finding, gaps gap.List) Finding {
	told, packages := gaps[0], subjectsIn(gaps, func(g gap.Gap) string { return g.Subject })
	what := english.Plural(len(packages), "module package", "") + " of " + told.Host
	if len(packages) == 1 {
		source, _, _ := strings.Cut(told.Subject, " ")
		what = "the module " + source
	}
	f.Subject, f.Message = "modules of "+told.Host, fmt.Sprintf("%s could not be held against %s", what, sumfile.Name)
	if told.Remedy == gap.NoHost {
		f.Details = []string{"offline, only a commit's content is certain; after init, `lock-guard check --installed` needs no network"}
	} else {
		f.Message += ": " + told.Cause
	}
	return f
}
