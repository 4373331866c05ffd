// Package audit holds lock entries against what their registries publish. It is the only stage that downloads packages.
//
// A Scope gives each provider of each lock a Depth, which says how much must be learnt of it. The Auditor asks the hosts
// for just that, once for each release however many locks have it. The Result then gives each provider's Entry.
package audit

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// Registry answers for providers. It is called concurrently, bounds its own work, and repeats no request.
type Registry interface {
	// Expect notes a root that needs a provider, before that is looked up.
	Expect(address provider.Address, user provider.User)
	// ExpectPackages notes the platforms that are wanted of a release, before that is looked up.
	ExpectPackages(id provider.ReleaseID, platforms []provider.Platform)
	Versions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	// KnownVersions may give a list that is out of date.
	KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error)
	// Release may answer from a cache, and FreshRelease may not.
	Release(ctx context.Context, id provider.ReleaseID) (provider.Release, error)
	FreshRelease(ctx context.Context, id provider.ReleaseID) (provider.Release, error)
	Package(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error)
	// ReportHolds reports whether a package's reported h1 can stand for that of its unpacked files.
	ReportHolds(ctx context.Context, id provider.ReleaseID, platform provider.Platform) bool
	// Date is zero for a source that dates nothing. It may answer from a cache.
	Date(ctx context.Context, query provider.DateQuery) (time.Time, error)
}

// Auditor asks the registries.
type Auditor struct {
	Scope
	Registry Registry
	// Uncached, if set, takes the place of Registry for whatever fix may write: it knows only what this run has verified.
	Uncached Registry
	// MinimumAge is how long before Now a release must have been published. With zero, no date is looked up.
	MinimumAge time.Duration
	Now        time.Time
}

// Run audits the locks of the head, and those of the base as far as it takes to tell whether the head is worse.
func (a Auditor) Run(ctx context.Context, head, base []survey.LockGroup) Result {
	end := verbose.Start(ctx, "ask the registries")
	asked := a.askedAtHead(head)
	askedOfBase := a.askedAtBase(base, asked)
	all := slices.Concat(asked, askedOfBase)
	a.announce(all)
	result := a.Ask(ctx, Result{Scope: a.Scope, Lists: a.listVersions(ctx, all)}, all)
	result = a.Ask(ctx, result, result.behindFaults(asked, askedOfBase))
	end(slog.Int("releases", len(result.Releases)))
	return result
}

// Ask returns the result with the answers to further questions.
func (a Auditor) Ask(ctx context.Context, result Result, questions []Question) Result {
	if len(questions) == 0 {
		return result
	}
	result = result.withDepths(questions)
	questions = slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return !q.Depth.asksHost() })
	result.unlisted = joined(result.unlisted, a.findUnlisted(ctx, questions))
	result = a.inspectAll(ctx, result, questions)
	result = a.inspectAll(ctx, result, result.thatHadWindows(questions))
	result.dates = joined(result.dates, a.lookUpDates(ctx, questions))
	result.Lists = joined(result.Lists, a.listWhereUnpublished(ctx, result, questions))
	return result
}

// announce tells the registries who uses each provider.
func (a Auditor) announce(questions []Question) {
	for _, q := range questions {
		if q.ofBase {
			// Both sides are looked up where the head's roots would go.
			continue
		}
		users := []provider.User{{Engine: q.Group.Engine}}
		if provider.IsGeneric(q.Address.Host) {
			users = nil
			for _, root := range q.Group.Roots {
				users = append(users, provider.User{Engine: q.Group.Engine, Alias: root.Tree.Alias})
			}
		}
		for _, user := range users {
			a.Registry.Expect(q.Address, user)
			if a.Uncached != nil {
				a.Uncached.Expect(q.Address, user)
			}
		}
	}
}

// gather calls lookUp for all keys at once.
func gather[K comparable, V any](keys []K, lookUp func(K) V) map[K]V {
	values := iter.Mapper[K, V]{MaxGoroutines: len(keys)}.Map(keys, func(key *K) V { return lookUp(*key) })
	gathered := make(map[K]V, len(keys))
	for i, key := range keys {
		gathered[key] = values[i]
	}
	return gathered
}

// joined returns a map with the entries of both, and changes neither. The later wins.
func joined[K comparable, V any](earlier, later map[K]V) map[K]V {
	if len(later) == 0 {
		return earlier
	}
	all := make(map[K]V, len(earlier)+len(later))
	maps.Copy(all, earlier)
	maps.Copy(all, later)
	return all
}

// asProviderError returns err as a *provider.Error, or nil if err is nil.
func asProviderError(ctx context.Context, address provider.Address, err error) *provider.Error {
	var hostErr *provider.Error
	if err == nil || errors.As(err, &hostErr) {
		return hostErr
	}
	hostErr = &provider.Error{Kind: provider.Unreachable, Host: address.Host.ForDisplay(), Cause: err.Error()}
	if ctx.Err() != nil {
		hostErr.Cause = context.Cause(ctx).Error()
	}
	return hostErr
}
