package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Date is the moment from which a release's age counts, or why that is unknown. It is zero for a source that dates nothing.
type Date struct {
	Published time.Time
	Err       *provider.Error
}

// HasAge reports whether minimum-release-age judges the entry: it is one that the engine is given, and that was looked up.
func (q Question) HasAge() bool { return q.Depth.asksHost() && q.Group.Keeps(q.Provider) }

// mayAskDates is false for a provider that init takes from terraform.d/plugins, and where the
// terms of Terraform's registry rule it out: on behalf of an OpenTofu root.
func mayAskDates(group *survey.LockGroup, address provider.Address) bool {
	isLocal := len(group.LocalPackages(address)) > 0 && !slices.ContainsFunc(group.Lock.Find(address), hasZH)
	return !isLocal && (address.Host != provider.TerraformHost || group.Engine != provider.OpenTofu)
}

func (r Result) dateOf(q Question) Date {
	if len(r.dates) == 0 || !mayAskDates(q.Group, q.Address) {
		return Date{}
	}
	return r.dates[q.Release()]
}

// lookUpDates asks for the dates of the head's entries, and of those that fix would make.
func (a Auditor) lookUpDates(ctx context.Context, questions []Question) map[provider.ReleaseID]Date {
	if a.MinimumAge == 0 {
		return nil
	}
	ids := map[provider.ReleaseID]bool{}
	for _, q := range questions {
		willHaveAge := q.HasAge() || q.Depth == Proposed || q.Fit == survey.Seeded
		if willHaveAge && !q.ofBase && mayAskDates(q.Group, q.Address) {
			ids[q.Release()] = true
		}
	}
	return gather(slices.Collect(maps.Keys(ids)), func(id provider.ReleaseID) Date {
		return a.askDate(ctx, a.Registry, provider.DateQuery{Release: id})
	})
}

// CandidateDate asks for the date of a release that might be chosen, which may be written and so rests on no distrusted cache.
func (a Auditor) CandidateDate(ctx context.Context, group *survey.LockGroup, id provider.ReleaseID) Date {
	if !mayAskDates(group, id.Address) {
		return Date{}
	}
	return a.askDate(ctx, cmp.Or(a.Uncached, a.Registry), provider.DateQuery{Release: id, Candidate: true})
}

func (a Auditor) askDate(ctx context.Context, registry Registry, query provider.DateQuery) Date {
	query.OldEnough = a.Now.Add(-a.MinimumAge)
	published, err := registry.Date(ctx, query)
	return Date{published, asProviderError(ctx, query.Release.Address, err)}
}

// Moment words a point in time for people.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
