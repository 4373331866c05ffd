package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// gap is what one host left unanswered.
type gap struct {
	// fault is the one to tell: a refusal, if there was any.
	fault     *provider.Error
	roots     []string
	providers map[provider.Address]bool
}

// unchecked gives one finding for each host, and tells whether every host
// answered. A finding speaks for many providers, so the policy is applied to
// each before they are joined.
func unchecked(facts survey.Facts, policy sieve) (findings []Finding, allAnswered bool) {
	gaps, allAnswered := map[string]*gap{}, true
	for _, site := range facts.Sites {
		for _, choice := range site.Choices {
			for _, failure := range slices.DeleteFunc(facts.Registry.Failures(site, choice), isVerdict) {
				allAnswered = false
				part, kept := policy.pass(Finding{Rule: Unchecked, Roots: site.Dirs, Provider: choice.Address})
				if !kept {
					continue
				}
				g := cmp.Or(gaps[failure.Fault.Host], &gap{fault: failure.Fault, providers: map[provider.Address]bool{}})
				gaps[failure.Fault.Host] = g
				if failure.Fault.Kind == provider.Refused && g.fault.Kind != provider.Refused {
					g.fault = failure.Fault
				}
				g.roots = append(g.roots, part.Roots...)
				g.providers[choice.Address] = true
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(gaps)) {
		findings = append(findings, gaps[host].finding())
	}
	return findings, allAnswered
}

// isVerdict reports whether a failure says something of the provider. A package
// that is listed but not found is the host's fault, and does not.
func isVerdict(failure survey.Failure) bool {
	kind := failure.Fault.Kind
	return kind == provider.Untrusted || kind == provider.NotFound && failure.Platform == provider.Platform{}
}

func (g gap) finding() Finding {
	f := Finding{Rule: Unchecked, Roots: g.roots, Subject: g.fault.Host}
	what := english.Plural(len(g.providers), "provider", "")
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
