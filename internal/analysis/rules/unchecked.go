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

// Unchecked is the rule unchecked.
var Unchecked = Rule{
	ID: "unchecked", Severity: Error, Repair: ByHand,
	Summary:       "A registry, or the host of a locked module, could not be reached or refused access.",
	NeverExisting: true, Inconclusive: true,
	all: unchecked,
}

// outage is what one host left unanswered.
type outage struct {
	// hostErr is the error to report: a refusal, if there was one.
	hostErr   *provider.Error
	roots     []string
	providers map[provider.Address]bool
}

// unchecked gives one finding for each host. A finding covers many providers, so the policy is applied to
// each of them first.
func unchecked(r run) (findings []Finding) {
	outages, undated := map[string]*outage{}, undatedByHost{}
	for _, group := range r.Locks {
		for _, selection := range group.Audited() {
			for _, failed := range slices.DeleteFunc(r.Registry.Errors(group, selection), survey.LookupError.IsAnswer) {
				if failed.OfDate {
					undated.add(r, group, failed)
					continue
				}
				part, kept := r.apply(Finding{Roots: group.Dirs, Provider: selection.Address, Version: selection.Version})
				if !kept {
					continue
				}
				o := cmp.Or(outages[failed.Err.Host], &outage{hostErr: failed.Err, providers: map[provider.Address]bool{}})
				outages[failed.Err.Host] = o
				if failed.Err.Kind == provider.Refused && o.hostErr.Kind != provider.Refused || o.hostErr.Kind == provider.NotMirrored {
					o.hostErr = failed.Err
				}
				o.roots = append(o.roots, part.Roots...)
				o.providers[selection.Address] = true
			}
		}
	}
	for _, host := range slices.Sorted(maps.Keys(outages)) {
		findings = append(findings, outages[host].finding())
	}
	return slices.Concat(findings, undated.findings(), uncheckedModules(r), uncheckedInstallations(r))
}

func (o outage) finding() Finding {
	f := Finding{Roots: o.roots, Subject: o.hostErr.Host}
	what := english.Plural(len(o.providers), "provider", "")
	if len(o.providers) == 1 {
		f.Provider = slices.Collect(maps.Keys(o.providers))[0]
		what = f.Provider.Namespace + "/" + f.Provider.Type
	}
	if o.hostErr.Kind == provider.NotMirrored {
		f.Severity = Notice
	}
	if o.hostErr.Kind == provider.NotCached {
		f.Severity = Notice
		f.Message = fmt.Sprintf("%s of %s could not be verified offline", what, o.hostErr.Host)
		f.Details = []string{"hashes were only counted; one run with the network verifies them, and fills the cache"}
		return f
	}
	f.Message = fmt.Sprintf("%s of %s could not be verified: %s", what, o.hostErr.Host, o.hostErr.Cause)
	f.Details = []string{cmp.Or(o.hostErr.Hint, "try again, or run with `--offline` to check what needs no registry")}
	return f
}
