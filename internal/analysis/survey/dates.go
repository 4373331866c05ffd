package survey

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Date is the moment from which a release's age counts, or why that is unknown. It is zero for a source that dates nothing.
type Date struct {
	Published time.Time
	Err       *provider.Error
}

// DateOf returns the date of a selected release, if the group may go by it.
func (facts RegistryFacts) DateOf(group LockGroup, sel Selection) Date {
	date, asked := facts.Dates[sel.Release()]
	if !asked || !mayAskDates(group, sel.Address) {
		return Date{}
	}
	return date
}

// HasAge reports whether minimum-release-age judges a selection: it is an entry that the engine is given.
func (g LockGroup) HasAge(sel Selection) bool {
	isReplaced := slices.ContainsFunc(g.Replaced, func(old Selection) bool { return old.Release() == sel.Release() })
	return sel.HasHashes() && sel.EntryFile == g.LockInEffect().Path && !isReplaced
}

// mayAskDates is false for a provider that init takes from terraform.d/plugins, and where the
// terms of Terraform's registry rule it out: on behalf of an OpenTofu root.
func mayAskDates(group LockGroup, address provider.Address) bool {
	isLocal := len(group.LocalPackages(address)) > 0 && !slices.ContainsFunc(group.LockInEffect().Find(address), hasZH)
	return !isLocal && (address.Host != provider.TerraformHost || group.Engine != provider.OpenTofu)
}

// missingDates returns the failed lookups of the dates that a selection's age and its move depend on.
// A change does not depend on the age of a version that the base has too.
func (facts RegistryFacts) missingDates(group LockGroup, sel Selection) (missing []LookupError) {
	hostErr := facts.DateOf(group, sel).Err
	isOld := facts.Comparing && !sel.isNew()
	if hostErr != nil && !isOld && group.HasAge(sel) {
		missing = append(missing, LookupError{Release: sel.Release(), OfDate: true, Err: hostErr})
	}
	if sel.MoveError != nil && sel.MoveError.OfDate {
		missing = append(missing, *sel.MoveError)
	}
	return missing
}

// dateErrors returns those of the missing dates that leave a selection unchecked. The others only leave the run incomplete:
// those of an offline run, and under a change those of a move that nobody asked for, whose cause has a finding of its own.
func (facts RegistryFacts) dateErrors(group LockGroup, sel Selection) []LookupError {
	_, asked := group.Targets[sel.Address]
	return slices.DeleteFunc(facts.missingDates(group, sel), func(failed LookupError) bool {
		isUnaskedMove := failed.Release != sel.Release() && !asked
		return failed.Err.Kind == provider.NotCached || facts.Comparing && isUnaskedMove
	})
}

// lookUpDates asks for the dates of the selected versions, and of those that they move to.
func (r Resolver) lookUpDates(ctx context.Context, groups []LockGroup) map[provider.ReleaseID]Date {
	if r.MinimumAge == 0 {
		return nil
	}
	ids := map[provider.ReleaseID]bool{}
	for _, group := range groups {
		group.Replaced = nil
		eachSelection([]LockGroup{group}, func(group LockGroup, sel *Selection) {
			if !sel.Version.IsZero() && mayAskDates(group, sel.Address) {
				ids[sel.Release()] = true
			}
		})
	}
	return gather(slices.Collect(maps.Keys(ids)), func(id provider.ReleaseID) Date {
		return r.askDate(ctx, r.Registry, provider.DateQuery{Release: id})
	})
}

// candidateDate asks for the date of a version that might be chosen, which may be written and so rests on no distrusted cache.
func (q question) candidateDate(v provider.Version) Date {
	if !mayAskDates(q.group, q.need.Address) {
		return Date{}
	}
	registry := q.Registry
	if q.Uncached != nil {
		registry = q.Uncached
	}
	return q.askDate(q.ctx, registry, provider.DateQuery{Release: provider.ReleaseID{Address: q.need.Address, Version: v}, Candidate: true})
}

func (r Resolver) askDate(ctx context.Context, registry Registry, query provider.DateQuery) Date {
	query.OldEnough = r.Now.Add(-r.MinimumAge)
	published, err := registry.Date(ctx, query)
	return Date{published, asProviderError(ctx, query.Release.Address, err)}
}

// Moment words a point in time for people.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
