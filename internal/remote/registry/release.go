package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// maxPlatforms is several times what Go can build for.
const maxPlatforms = 256

// release asks for one platform's metadata, whose checksums cover the others too.
// Where the list of versions and the checksums' file names do not agree on a
// platform, the registry is asked for it, as an engine on that platform would ask.
func (o *origin) release(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	if o.hosts.offline {
		return nil, notCached(o.name(id.Address))
	}
	listed, err := o.listedPlatforms(ctx, id)
	if err != nil {
		return nil, err
	}
	first, sums, err := o.firstPlatform(ctx, id, listed)
	if err != nil {
		return nil, err
	}
	named := sums.siblingsOf(first)
	candidates := slices.AppendSeq(append(slices.Clone(listed), first.platform), maps.Keys(named))
	slices.SortFunc(candidates, provider.Platform.Compare)
	if candidates = slices.Compact(candidates); len(candidates) > maxPlatforms {
		return nil, errorf(provider.Unreachable, o.name(id.Address), "%s has more platforms than the limit of %d", id, maxPlatforms)
	}
	record := &releaseRecord{Packages: map[string]packageRecord{}}
	record.add(sums)
	for _, platform := range candidates {
		zh, file := named[platform], sums
		if zh == "" || !slices.Contains(listed, platform) {
			m, own, err := o.askFor(ctx, id, platform)
			switch isListed := slices.Contains(listed, platform); {
			case err == nil:
				// A few registries sign a SHA256SUMS for each platform.
				record.add(own)
				zh, file = m.shasum, own
			case concernsOnePlatform(err) && isListed:
				// The failure comes again when a lock wants that platform.
			case !concernsOnePlatform(err) && !isKind(err, provider.NotFound):
				return nil, err
			case len(listed) > 0, zh == "":
				// A refusal means "not published" only if the list of versions or the checksums agree.
				continue
			}
		}
		entry := packageRecord{ZH: zh, Own: file.all}
		if reported := first.packages[platform.String()]; id.Address.Host == provider.OpenTofuHost {
			entry.Stated = reportedH1(reported.Hashes, zh)
		}
		record.Packages[platform.String()] = entry
	}
	record.dropWholeFiles()
	return record, o.admit(id, record.Trust)
}

func (o *origin) listedPlatforms(ctx context.Context, id provider.ReleaseID) ([]provider.Platform, error) {
	listings, err := o.list(ctx, id.Address)
	if err != nil {
		return nil, err
	}
	for _, listing := range listings {
		if listing.Version == id.Version {
			return listing.Platforms, nil
		}
	}
	return nil, noSuchVersion(o.name(id.Address), id)
}

func noSuchVersion(host string, id provider.ReleaseID) error {
	return errorf(provider.NotFound, host, "it has no version %s of %s/%s", id.Version, id.Address.Namespace, id.Address.Type)
}

// usualPlatforms come with the most widely published first.
func usualPlatforms() []provider.Platform {
	return []provider.Platform{
		{OS: "linux", Arch: "amd64"}, {OS: "darwin", Arch: "arm64"}, {OS: "linux", Arch: "arm64"},
		{OS: "darwin", Arch: "amd64"}, {OS: "windows", Arch: "amd64"},
	}
}

// firstPlatform returns the metadata and checksums of any one platform that works. It prefers the usual
// ones, whose metadata a download will need anyway.
func (o *origin) firstPlatform(ctx context.Context, id provider.ReleaseID, listed []provider.Platform) (*metadata, *checksums, error) {
	usual := usualPlatforms()
	if len(listed) > 0 {
		usual = slices.DeleteFunc(usual, func(p provider.Platform) bool { return !slices.Contains(listed, p) })
	}
	var failure error
	for _, platform := range slices.Concat(usual, listed[:min(len(listed), maxPlatforms)]) {
		m, sums, err := o.askFor(ctx, id, platform)
		if concernsOnePlatform(err) {
			failure = cmp.Or(failure, err)
		} else if !isKind(err, provider.NotFound) {
			return m, sums, err
		}
	}
	return nil, nil, cmp.Or[error](failure, errorf(provider.NotFound, o.name(id.Address), "it lists %s, but has no package of it", id))
}

// siblingsOf returns the zh of each file that is named as m's is, but for its platform.
func (c *checksums) siblingsOf(m *metadata) map[provider.Platform]provider.Hash {
	siblings := map[provider.Platform]provider.Hash{}
	stem, usual := strings.CutSuffix(m.filename, m.platform.String()+".zip")
	for file, zh := range c.byFile {
		rest, hasStem := strings.CutPrefix(file, stem)
		name, isZip := strings.CutSuffix(rest, ".zip")
		if platform, err := provider.ParsePlatform(name); usual && hasStem && isZip && err == nil {
			siblings[platform] = zh
		}
	}
	return siblings
}

// askFor returns a platform's metadata, and the checksums that bear it out.
func (o *origin) askFor(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (*metadata, *checksums, error) {
	m, err := o.getMetadata(ctx, id, platform)
	if err != nil {
		return nil, nil, err
	}
	sums, err := o.getChecksums(ctx, m)
	return m, sums, err
}

func (r *releaseRecord) add(sums *checksums) {
	r.Trust = r.Trust.Weaker(sums.trust)
	if sums.signer != "" && !slices.Contains(r.Signers, sums.signer) {
		r.Signers = slices.Sorted(slices.Values(append(r.Signers, sums.signer)))
	}
	r.Checksums = append(r.Checksums, sums.all...)
	slices.Sort(r.Checksums)
	r.Checksums = slices.Compact(r.Checksums)
}

// dropWholeFiles keeps a platform's own checksums only where they are fewer than the release's.
func (r *releaseRecord) dropWholeFiles() {
	for name, entry := range r.Packages {
		if !slices.ContainsFunc(r.Checksums, func(zh provider.Hash) bool { return !slices.Contains(entry.Own, zh) }) {
			entry.Own = nil
			r.Packages[name] = entry
		}
	}
}
