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
)

// obstacle returns why a version cannot be chosen, or nil. The constraints and the policy's bans always apply.
func (q question) obstacle(v provider.Version, limits ...Limit) *survey.Hold {
	id := provider.ReleaseID{Address: q.Address, Version: v}
	switch {
	case !q.Need.Constraints.Allows(v):
		return constraintHold(q.Need, v)
	case q.Policy.ForbidsProvider(q.group.Dirs, id):
		return &survey.Hold{Reason: fmt.Sprintf("the policy denies %s", v)}
	}
	checks := [...]func(provider.Version) *survey.Hold{FollowsLimit: q.untested, PlatformLimit: q.lacksPlatform}
	for _, limit := range limits {
		if limit == AgeLimit {
			continue
		}
		hold := checks[limit](v)
		if hold != nil && !q.waives(limit, id) {
			return hold
		}
	}
	// A date may cost a request, so it is asked for only when nothing else decides.
	needsAge := q.MinimumAge > 0 && slices.Contains(limits, AgeLimit)
	if needsAge && !q.waives(AgeLimit, id) {
		return q.tooYoung(v)
	}
	return nil
}

func (q question) waives(limit Limit, id provider.ReleaseID) bool {
	return q.Policy.Waives(limit, q.group.Dirs, id)
}

func constraintHold(need survey.Need, v provider.Version) *survey.Hold {
	requirement, found := need.Refuser(v)
	reason := fmt.Sprintf("this line asks for %q", requirement.Constraints)
	switch {
	case !found:
		reason = fmt.Sprintf("%s is a prerelease, which a constraint must name exactly", v)
	case requirement.Remote != "":
		reason = fmt.Sprintf("this line brings in %s, which asks for %q", requirement.Remote, requirement.Constraints)
	}
	return &survey.Hold{Pos: requirement.Pos, Reason: reason}
}

// tooYoung passes every version of a registry that gives no dates. Of one that does, a version with no date may be brand new.
func (q question) tooYoung(v provider.Version) *survey.Hold {
	date := q.CandidateDate(q.ctx, q.group, provider.ReleaseID{Address: q.Address, Version: v})
	clears := date.Published.Add(q.MinimumAge)
	switch {
	case date.Err != nil && date.Err.Kind == provider.Undated:
		return &survey.Hold{Reason: fmt.Sprintf("its registry gives no date for %s yet, which minimum-release-age needs", v)}
	case date.Err != nil:
		return &survey.Hold{Reason: fmt.Sprintf("the date of %s could not be looked up: %s", v, date.Err), Unanswered: true}
	case !date.Published.IsZero() && q.Now.Before(clears):
		return &survey.Hold{Reason: fmt.Sprintf("%s is younger than minimum-release-age until %s", v, audit.Moment(clears))}
	}
	return nil
}

func (q question) untested(v provider.Version) *survey.Hold {
	for _, root := range q.group.Roots {
		if tested := q.followedVersion(root); !tested.IsZero() && v.Compare(tested) > 0 {
			return &survey.Hold{Pos: root.Follows.Pos, Reason: fmt.Sprintf("it follows a root that locks %s", tested)}
		}
	}
	return nil
}

// lacksPlatform holds a version against the wanted platforms that the locked one has or, if that is not published, against all.
func (q question) lacksPlatform(v provider.Version) *survey.Hold {
	has := q.platformsOf(v)
	lost := slices.DeleteFunc(slices.Clone(q.group.Platforms), func(p provider.Platform) bool { return has == nil || slices.Contains(has, p) })
	if len(lost) > 0 && q.isListed(q.locked()) {
		had := q.platformsOf(q.locked())
		lost = slices.DeleteFunc(lost, func(p provider.Platform) bool { return had != nil && !slices.Contains(had, p) })
	}
	if len(lost) == 0 {
		return nil
	}
	return &survey.Hold{Reason: fmt.Sprintf("%s has no package for %s, which platforms asks for", v, provider.JoinPlatforms(lost))}
}

// platformsOf asks for the release only where the list of versions does not tell. It is nil if neither does.
func (q question) platformsOf(v provider.Version) []provider.Platform {
	listing, _ := q.list.Find(v)
	if listing.Platforms != nil || len(q.group.LocalPackages(q.Address)) > 0 {
		return listing.Platforms
	}
	// A failure shows when the chosen release is looked up.
	release, _ := q.Registry.Release(q.ctx, provider.ReleaseID{Address: q.Address, Version: v})
	return release.Platforms()
}

func (q question) isListed(v provider.Version) bool {
	_, listed := q.list.Find(v)
	return listed
}
