package survey

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Dates is when the versions of a provider were published. It is empty for a registry that does not tell.
type Dates struct {
	Published map[provider.Version]time.Time
	// Err is why the registry could not be asked. Published then holds what the cache knows.
	Err *provider.Error
}

// DatesFor returns the dates that a group may go by.
func (facts RegistryFacts) DatesFor(group LockGroup, address provider.Address) Dates {
	if !mayAskDates(group, address) {
		return Dates{}
	}
	return facts.Dates[address]
}

// mayAskDates is false for a provider that init takes from terraform.d/plugins, and where the
// terms of Terraform's registry rule it out: on behalf of an OpenTofu root.
func mayAskDates(group LockGroup, address provider.Address) bool {
	isLocal := len(group.LocalPackages(address)) > 0 && !slices.ContainsFunc(group.LockInEffect().Find(address), hasZH)
	return !isLocal && (address.Host != provider.TerraformHost || group.Engine != provider.OpenTofu)
}

// lookUpDates asks for the dates of the locked versions, and of those that there is a choice between.
func (r Resolver) lookUpDates(ctx context.Context, groups []LockGroup, lists map[provider.Address]VersionList) map[provider.Address]Dates {
	if r.MinimumAge == 0 {
		return nil
	}
	locked := map[provider.Address][]provider.Version{}
	eachSelection(groups, func(group LockGroup, sel *Selection) {
		if versions := locked[sel.Address]; mayAskDates(group, sel.Address) && !slices.Contains(versions, sel.Version) {
			locked[sel.Address] = append(versions, sel.Version)
		}
	})
	return gather(slices.Collect(maps.Keys(locked)), func(address provider.Address) Dates {
		registry, listed := r.Registry, lists[address].Versions()
		if r.Uncached != nil && len(listed) > 0 {
			registry = r.Uncached
		}
		published, err := registry.Dates(ctx, address, slices.DeleteFunc(append(listed, locked[address]...), provider.Version.IsZero))
		return Dates{published, asProviderError(ctx, address, err)}
	})
}

// Moment words a point in time for people.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
