package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// UnavailablePlatform is the rule unavailable-platform.
var UnavailablePlatform = Rule{
	ID: "unavailable-platform", Severity: Warning, Repair: ByHand,
	Summary:  "The locked version is not published for a wanted platform.",
	provider: unavailablePlatform,
}

func unavailablePlatform(s subject) []Finding {
	if !s.completable || len(s.audit.Unpublished) == 0 {
		return nil
	}
	f := s.finding()
	f.Platforms = s.audit.Unpublished
	platforms := provider.JoinPlatforms(f.Platforms)
	if s.registry.Mirrored {
		f.Message = fmt.Sprintf("the mirror does not have %s for %s", s.Release(), platforms)
		f.Details = []string{"init fails on those platforms; add the packages to the mirror, or leave the platforms out"}
		return []Finding{f}
	}
	f.Message = fmt.Sprintf("%s is not published for %s", s.Release(), platforms)
	list := s.registry.VersionLists[s.Address]
	nearest, found := nearestWith(list, s.Version, f.Platforms)
	switch {
	case found:
		f.Details = []string{fmt.Sprintf("init fails on those platforms; the nearest version that is published for them is %s", nearest)}
	case slices.ContainsFunc(list.Listings, func(l provider.Listing) bool { return l.Platforms != nil }):
		f.Details = []string{"init fails on those platforms, and no other version is published for them; replace the provider, or add an ignore block to .lock-guard.hcl"}
	default:
		f.Details = []string{"init fails on those platforms; move to a version that is published for them, or add an ignore block to .lock-guard.hcl"}
	}
	return []Finding{f}
}

// nearestWith returns the first release after v that has all the platforms or, failing that, the last before it.
func nearestWith(list survey.VersionList, v provider.Version, platforms []provider.Platform) (provider.Version, bool) {
	var having []provider.Version
	for _, listing := range list.Listings {
		lacks := func(p provider.Platform) bool { return !slices.Contains(listing.Platforms, p) }
		if listing.Version != v && !listing.Version.IsPrerelease() && !slices.ContainsFunc(platforms, lacks) {
			having = append(having, listing.Version)
		}
	}
	if len(having) == 0 {
		return provider.Version{}, false
	}
	slices.SortFunc(having, provider.Version.Compare)
	after, _ := slices.BinarySearchFunc(having, v, provider.Version.Compare)
	return having[min(after, len(having)-1)], true
}
