package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
)

// demand is all that the sites ask about one release.
type demand struct {
	claims []claim
	// fresh says that a new entry will be made, for which a cached answer will not do.
	fresh bool
}

func (d *demand) add(c claim) {
	same := func(other claim) bool {
		return c.conflicted == other.conflicted && slices.Equal(c.hashes, other.hashes) && slices.Equal(c.wanted, other.wanted)
	}
	if !slices.ContainsFunc(d.claims, same) {
		d.claims = append(d.claims, c)
	}
}

// inspectAll learns of each chosen release once, however many sites chose it.
func (a Asker) inspectAll(ctx context.Context, sites []Site, k Knowledge) {
	demands := map[provider.ReleaseID]*demand{}
	eachChoice(sites, func(site Site, c *Choice) {
		if c.Origin == Undecided || !site.Lock.Exists && !site.MayCreate() {
			return
		}
		d := cmp.Or(demands[c.Release()], &demand{})
		demands[c.Release()] = d
		d.fresh = d.fresh || !c.Judged()
		if c.Judged() || !a.Draft {
			d.add(claimOf(site, *c))
		}
	})
	maps.Copy(k.Releases, gather(slices.Collect(maps.Keys(demands)), func(id provider.ReleaseID) Release {
		return a.inspect(ctx, id, *demands[id])
	}))
}

// MayCreate reports whether a lock may be made for the site where it has none.
func (s Site) MayCreate() bool {
	return s.Complete() && !slices.ContainsFunc(s.Roots, func(r Root) bool { return r.Probable || r.KeptOut() || !r.WantsLock() })
}

func (a Asker) inspect(ctx context.Context, id provider.ReleaseID, d demand) Release {
	known, err := a.Registry.Release(ctx, id)
	release := newRelease(known, faultOf(ctx, id.Address, err))
	if !release.Known() {
		return release
	}
	if !d.fresh {
		a.download(ctx, &release, d.claims)
		unknown := func(c claim) bool { return len(release.judge(c, a.Verify).Unknown) > 0 }
		if !slices.ContainsFunc(d.claims, unknown) {
			return release
		}
	}
	// The release may have been published anew since it was cached.
	renewed, err := a.Registry.FreshRelease(ctx, id)
	if fault := faultOf(ctx, id.Address, err); fault == nil || fault.Kind == provider.Untrusted || fault.Kind == provider.NotFound {
		release = newRelease(renewed, fault)
	}
	if release.Known() {
		a.download(ctx, &release, d.claims)
	}
	return release
}

func newRelease(known provider.Release, fault *provider.Error) Release {
	if fault != nil {
		return Release{Fault: fault}
	}
	known.Packages = maps.Clone(known.Packages)
	return Release{Release: known, PackageFaults: map[provider.Platform]*provider.Error{}}
}

// download computes hashes, round by round, until no claim needs another.
func (a Asker) download(ctx context.Context, release *Release, claims []claim) {
	type outcome struct {
		pkg   provider.Package
		fault *provider.Error
	}
	for {
		next := map[provider.Platform]bool{}
		for _, c := range claims {
			for _, platform := range release.nextDownloads(c, a.Verify) {
				next[platform] = true
			}
		}
		if len(next) == 0 {
			return
		}
		for platform, got := range gather(slices.Collect(maps.Keys(next)), func(platform provider.Platform) outcome {
			pkg, err := a.Registry.Package(ctx, release.ID, platform)
			return outcome{pkg, faultOf(ctx, release.ID.Address, err)}
		}) {
			release.record(platform, got.pkg, got.fault)
		}
	}
}

func (r *Release) record(platform provider.Platform, pkg provider.Package, fault *provider.Error) {
	switch {
	case fault == nil:
		pkg.ReportedH1 = r.Packages[platform].ReportedH1
		r.Packages[platform] = pkg
	case fault.Kind == provider.Unpublished:
		delete(r.Packages, platform)
	default:
		r.PackageFaults[platform] = fault
	}
}

// nextDownloads returns the fewest platforms that could settle a claim: the
// wanted ones first, then one for each hash that must be accounted for.
func (r Release) nextDownloads(c claim, verify Verify) []provider.Platform {
	standing := r.judge(c, verify)
	if len(standing.Unknown) > 0 && !c.conflicted {
		return nil
	}
	tried := func(platform provider.Platform) bool {
		return r.PackageFaults[platform] != nil || r.Packages[platform].Source > provider.Reported
	}
	if wanted := slices.DeleteFunc(standing.Undecided, tried); len(wanted) > 0 || !standing.Suspect {
		return wanted
	}
	// A host that has failed one download is not asked for more that nobody wants.
	if len(r.PackageFaults) > 0 {
		return nil
	}
	untried := slices.DeleteFunc(r.Platforms(), tried)
	slices.SortStableFunc(untried, func(a, b provider.Platform) int { return cmp.Compare(r.unlikeliness(c, a), r.unlikeliness(c, b)) })
	return untried[:min(len(untried), len(standing.Strays))]
}

// unlikeliness ranks a platform by how unlikely a stray hash is to be its own.
func (r Release) unlikeliness(c claim, platform provider.Platform) int {
	rank := 0
	if pkg := r.Packages[platform]; pkg.Source == provider.Reported && c.holds(pkg.H1) {
		rank += 4
	}
	if !slices.Contains([]string{"darwin", "linux", "windows"}, platform.OS) {
		rank += 2
	}
	if platform.Arch != "amd64" && platform.Arch != "arm64" {
		rank++
	}
	return rank
}
