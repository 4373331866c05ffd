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
	// hostErr is the one to tell: a refusal, if there was any.
	hostErr   *provider.Error
	roots     []string
	providers map[provider.Address]bool
}

// unchecked gives one finding for each host, and tells whether every host
// answered. A finding speaks for many providers, so the policy is applied to
// each before they are joined.
func unchecked(facts survey.Facts, policy filter) (findings []Finding, allAnswered bool) {
	gaps, allAnswered := map[string]*gap{}, true
	for _, group := range facts.Locks {
		for _, selection := range group.Selections {
			for _, failed := range slices.DeleteFunc(facts.Registry.Errors(group, selection), isVerdict) {
				allAnswered = false
				part, kept := policy.pass(Finding{Rule: Unchecked, Roots: group.Dirs, Provider: selection.Address})
				if !kept {
					continue
				}
				g := cmp.Or(gaps[failed.Err.Host], &gap{hostErr: failed.Err, providers: map[provider.Address]bool{}})
				gaps[failed.Err.Host] = g
				if failed.Err.Kind == provider.Refused && g.hostErr.Kind != provider.Refused {
					g.hostErr = failed.Err
				}
				g.roots = append(g.roots, part.Roots...)
				g.providers[selection.Address] = true
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(gaps)) {
		findings = append(findings, gaps[host].finding())
	}
	return findings, allAnswered
}

// isVerdict reports whether a failed says something of the provider. A package
// that is listed but not found is the host's hostErr, and does not.
func isVerdict(failed survey.LookupError) bool {
	kind := failed.Err.Kind
	return kind == provider.Untrusted || kind == provider.NotFound && failed.Platform == provider.Platform{}
}

func (g gap) finding() Finding {
	f := Finding{Rule: Unchecked, Roots: g.roots, Subject: g.hostErr.Host}
	what := english.Plural(len(g.providers), "provider", "")
	if len(g.providers) == 1 {
		f.Provider = slices.Collect(maps.Keys(g.providers))[0]
		what = f.Provider.Namespace + "/" + f.Provider.Type
	}
	if g.hostErr.Kind == provider.NotCached {
		f.Severity = Notice
		f.Message = fmt.Sprintf("offline, %s of %s could not be verified", what, g.hostErr.Host)
		f.Details = []string{"hashes were only counted; one run with the network verifies them, and fills the cache"}
		return f
	}
	f.Message = fmt.Sprintf("%s of %s could not be verified: %s", what, g.hostErr.Host, g.hostErr.Cause)
	f.Details = []string{cmp.Or(g.hostErr.Hint, "try again, or run with `--offline` for what can be told without it")}
	return f
}
