package choose

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Limit is a bound on the choice of a version, which the policy waives by silencing its rule.
type Limit int

// The limits.
const (
	// AgeLimit keeps out a release that is younger than the minimum age.
	AgeLimit Limit = iota
	// FollowsLimit keeps out a version above that of the followed root.
	FollowsLimit
	// PlatformLimit keeps out a release that lacks a wanted platform.
	PlatformLimit
	// LossLimit keeps out one that lacks a wanted platform on which init works today.
	LossLimit
)

var allLimits = []Limit{FollowsLimit, LossLimit, AgeLimit}

// obstacles returns why a version cannot be chosen. The constraints and the policy's bans always apply.
// The limits are tried in their order. A date may cost a request, so the age belongs last.
func (q question) obstacles(v provider.Version, limits ...Limit) (holds []survey.Hold) {
	if !q.Need.Constraints.Allows(v) {
		holds = q.Need.Holds(v)
	}
	if q.isForbidden(v) {
		holds = append(holds, survey.Hold{Reason: fmt.Sprintf("the policy denies %s", v)})
	}
	checks := [...]func(provider.Version) *survey.Hold{AgeLimit: q.tooYoung, FollowsLimit: q.untested, PlatformLimit: q.lacksPlatform, LossLimit: q.losesPlatform}
	for _, limit := range limits {
		isMoot := limit == AgeLimit && q.Auditor.MinimumAge == 0
		if len(holds) == 0 && !isMoot && !q.Policy.Waives(limit, q.Group.Dirs, provider.ReleaseID{Address: q.Address, Version: v}) {
			holds = heldBy(checks[limit](v)).Holds
		}
	}
	return holds
}

func (q question) isForbidden(v provider.Version) bool {
	return q.Policy.ForbidsProvider(q.Group.Dirs, provider.ReleaseID{Address: q.Address, Version: v})
}

// conflictHolds is for a provider of which no version fits. Its finding cites each line.
func conflictHolds(need survey.Need) []survey.Hold {
	return []survey.Hold{{Pos: need.Requirements[0].Pos, Reason: "no published version fits its constraints"}}
}

// tooYoung passes every version of a registry that gives no dates. Of one that does, a version with no date may be brand new.
func (q question) tooYoung(v provider.Version) *survey.Hold {
	date := q.Auditor.CandidateDate(q.ctx, q.Group, provider.ReleaseID{Address: q.Address, Version: v})
	clears := date.Published.Add(q.Auditor.MinimumAge)
	switch {
	case date.Err != nil && date.Err.Kind == provider.Undated:
		return &survey.Hold{Reason: fmt.Sprintf("its registry gives no date for %s yet, which minimum-release-age needs", v)}
	case date.Err != nil:
		return &survey.Hold{Reason: fmt.Sprintf("the date of %s could not be looked up: %s", v, date.Err), Unanswered: true}
	case !date.Published.IsZero() && q.Auditor.Now.Before(clears):
		return &survey.Hold{Reason: fmt.Sprintf("%s is younger than minimum-release-age until %s", v, audit.Moment(clears))}
	}
	return nil
}

func (q question) untested(v provider.Version) *survey.Hold {
	for _, root := range q.Group.Roots {
		tested := q.followedVersion(root)
		if !tested.IsZero() && v.Compare(tested) > 0 {
			return &survey.Hold{Pos: root.Follows.Pos, Reason: fmt.Sprintf("it follows a root that locks %s", tested)}
		}
	}
	return nil
}

func (q question) lacksPlatform(v provider.Version) *survey.Hold { return q.holdFor(v, q.lacking(v)) }

// losesPlatform compares a version with the one that init installs today: the locked one if that is published, or else the newest that fits.
func (q question) losesPlatform(v provider.Version) *survey.Hold {
	lost := q.lacking(v)
	if len(lost) == 0 {
		return nil
	}
	today := q.locked()
	if !q.isListed(today) {
		today, _ = q.Need.Constraints.Newest(q.list.Versions())
	}
	lackedBefore := q.lacking(today)
	return q.holdFor(v, slices.DeleteFunc(lost, func(p provider.Platform) bool { return slices.Contains(lackedBefore, p) }))
}

// lacking returns the wanted platforms for which a version is known to have no package.
func (q question) lacking(v provider.Version) []provider.Platform {
	has, wanted := q.platformsOf(v), slices.Clone(q.Group.Platforms)
	if q.wantsWindows {
		wanted = append(wanted, provider.Windows)
	}
	return slices.DeleteFunc(wanted, func(p provider.Platform) bool { return has == nil || slices.Contains(has, p) })
}

func (q question) holdFor(v provider.Version, lost []provider.Platform) *survey.Hold {
	switch {
	case len(lost) == 0:
		return nil
	case q.wantsWindows && lost[0] == provider.Windows:
		return &survey.Hold{Reason: fmt.Sprintf("%s has no package for %s, which the entry had; to do without it, set platforms", v, provider.Windows)}
	}
	return &survey.Hold{Reason: fmt.Sprintf("%s has no package for %s, which platforms asks for", v, provider.JoinPlatforms(lost))}
}

// platformsOf asks for the release only where the list of versions does not tell. It is nil if neither does.
func (q question) platformsOf(v provider.Version) []provider.Platform {
	listing, _ := q.list.Find(v)
	if listing.Platforms != nil || len(q.Group.LocalPackages(q.Address)) > 0 {
		return listing.Platforms
	}
	// A failure shows when the chosen release is looked up.
	release, _ := q.Auditor.Registry.Release(q.ctx, provider.ReleaseID{Address: q.Address, Version: v})
	return release.Platforms()
}

func (q question) isListed(v provider.Version) bool {
	_, listed := q.list.Find(v)
	return listed
}
