package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

// UnavailablePlatform is the rule unavailable-platform.
var UnavailablePlatform = Rule{
	ID: "unavailable-platform", Severity: Warning, Repair: ByHand,
	Summary:  "The locked version is not published for a wanted platform.",
	Kind:     Lack,
	provider: unavailablePlatform,
}

func unavailablePlatform(s subject) []Finding {
	if found := absentFromPluginDir(s); len(found) > 0 {
		return found
	}
	if s.Fit == survey.Misplaced || len(s.Hashes.Unpublished) == 0 {
		return nil
	}
	// Where fix is to choose another version, it takes one that has the platforms.
	f := s.finding().hiddenIf(!s.stays() || len(s.Hashes.Unknown) > 0)
	f.Platforms = s.Hashes.Unpublished
	if s.mayBeNeeded() {
		f.Effect.Fails = []Failure{{Step: Init, Platforms: f.Platforms}}
	}
	platforms := provider.JoinPlatforms(f.Platforms)
	if !s.IsLocal && s.Published.Trust == provider.FromMirror {
		f.Message = fmt.Sprintf("the mirror does not have %s for %s", s.Release(), platforms)
		f.Details = []string{"init fails on those platforms; add the packages to the mirror, or leave the platforms out"}
		return []Finding{aboutWindows(s, f)}
	}
	f.Message = fmt.Sprintf("%s is not published for %s", s.Release(), platforms)
	list := s.audits.Lists[s.Address]
	nearest, found := nearestWith(list, s.Version, f.Platforms)
	switch {
	case found:
		f.Details = []string{fmt.Sprintf("init fails on those platforms; the nearest version that is published for them is %s", nearest)}
	case slices.ContainsFunc(list.Listings, func(l provider.Listing) bool { return l.Platforms != nil }):
		f.Details = []string{"init fails on those platforms, and no other version is published for them; replace the provider, or add an ignore block to .lock-guard.hcl"}
	default:
		f.Details = []string{"init fails on those platforms; move to a version that is published for them, or add an ignore block to .lock-guard.hcl"}
	}
	return []Finding{aboutWindows(s, f)}
}

// absentFromPluginDir finds the platforms on which init fails because it looks only in terraform.d/plugins.
func absentFromPluginDir(s subject) (findings []Finding) {
	for _, root := range s.Group.Roots {
		if len(root.LocalPackages) == 0 {
			continue
		}
		f := s.finding()
		f.Roots, f.Platforms = []string{root.Path}, slices.Clone(s.Group.Platforms)
		local := false
		for _, pkg := range root.LocalPackages {
			if pkg.Address == s.Address {
				local = true
				f.Platforms = slices.DeleteFunc(f.Platforms, func(p provider.Platform) bool { return p == pkg.Platform && pkg.Version == s.Version })
			}
		}
		if local && len(f.Platforms) > 0 && !s.Version.IsZero() {
			f.Message = fmt.Sprintf("%s does not have %s for %s", mirror.PluginDir, s.Release(), provider.JoinPlatforms(f.Platforms))
			f.Details = []string{"init fails on those platforms: it does not ask the registry for a provider that has any package there"}
			f.Effect.Fails = []Failure{{Step: Init, Platforms: f.Platforms}}
			findings = append(findings, f.hiddenIf(s.Fit == survey.Mismatched && !s.stays()))
		}
	}
	return findings
}

// nearestWith returns the first release after v that has all the platforms or, failing that, the last before it.
func nearestWith(list audit.VersionList, v provider.Version, platforms []provider.Platform) (provider.Version, bool) {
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
