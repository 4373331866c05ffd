package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/provider"
	"github.com/org/lock-guard/internal/survey"
)

// gap is what one host left unanswered.
type gap struct {
	// fault is the one to tell: a refusal, if there was any.
	fault     *provider.Fault
	roots     []string
	providers map[provider.Address]bool
}

// unchecked gives one finding for each host.
func unchecked(facts survey.Facts) []Finding {
	gaps := map[string]*gap{}
	for _, site := range facts.Sites {
		for _, choice := range site.Choices {
			for _, failure := range facts.Registry.Failures(site, choice) {
				if !leavesGap(failure) {
					continue
				}
				g := cmp.Or(gaps[failure.Fault.Host], &gap{fault: failure.Fault, providers: map[provider.Address]bool{}})
				gaps[failure.Fault.Host] = g
				if failure.Fault.Kind == provider.Refused && g.fault.Kind != provider.Refused {
					g.fault = failure.Fault
				}
				g.roots = append(g.roots, site.Dirs...)
				g.providers[choice.Address] = true
			}
		}
	}
	var findings []Finding
	for _, host := range slices.Sorted(maps.Keys(gaps)) {
		findings = append(findings, gaps[host].finding())
	}
	return findings
}

// leavesGap reports whether a failure is no verdict. A package that is listed
// but not found is the host's fault, and says nothing of the provider.
func leavesGap(failure survey.Failure) bool {
	kind := failure.Fault.Kind
	return kind != provider.Untrusted && (kind != provider.NotFound || failure.Platform != provider.Platform{})
}

func (g gap) finding() Finding {
	f := Finding{Rule: Unchecked, Roots: g.roots, Subject: g.fault.Host}
	what := count(len(g.providers), "provider")
	if len(g.providers) == 1 {
		f.Provider = slices.Collect(maps.Keys(g.providers))[0]
		what = f.Provider.Namespace + "/" + f.Provider.Type
	}
	if g.fault.Kind == provider.NotCached {
		f.Severity = Notice
		f.Message = fmt.Sprintf("offline, %s of %s could not be verified", what, g.fault.Host)
		f.Details = []string{"hashes were only counted; one run with the network verifies them, and fills the cache"}
		return f
	}
	f.Message = fmt.Sprintf("%s of %s could not be verified: %s", what, g.fault.Host, g.fault.Cause)
	f.Details = []string{cmp.Or(g.fault.Hint, "try again, or run with `--offline` for what can be told without it")}
	return f
}
