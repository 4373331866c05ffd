package registrytest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// DefaultPlatforms are those of a Release that names none: lock-guard's four, and Windows.
func DefaultPlatforms() []string {
	return []string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64"}
}

// Release describes a provider release. Source and Version suffice: each
// platform then gets a tiny zip of its own, the same on every run and host.
type Release struct {
	// Source is [HOST/]NAMESPACE/TYPE. Without a host, both public registries have the release.
	Source  string
	Version string
	// Platforms defaults to DefaultPlatforms, or to the keys of ZipFiles.
	Platforms []string
	// Binary is the provider's executable, such as a real one. A further file then tells the platforms apart.
	Binary []byte
	// Files are added to every zip. A name that ends in a slash is a directory entry.
	Files map[string][]byte
	// ZipFiles names, by platform, zips on disk to serve in place of generated ones.
	ZipFiles map[string]string
	// Build varies the zips. Publishing a version again with another Build re-publishes it.
	Build string
	// NoManifest leaves the _manifest.json line out of SHA256SUMS.
	NoManifest bool
	// NoPackages keeps OpenTofu's registry, and the mirror, from reporting any hash.
	NoPackages bool
	// PackagesEverywhere puts "packages" into the replies of other hosts too.
	PackagesEverywhere bool
	// NoPlatformList leaves the platforms out of the list of versions.
	NoPlatformList bool
	// Unserved are platforms that SHA256SUMS has a line for, but the registry neither lists nor serves.
	Unserved []string
	// Unsummed are platforms that the registry serves, but SHA256SUMS has no line for.
	Unsummed []string
	// SumsComment is a first line of SHA256SUMS that is no checksum.
	SumsComment string
	// SumsByQuery gives each platform a SHA256SUMS of its own, which only the link's query names.
	SumsByQuery bool
	// LinkBase replaces the server's URL in the links to the release's files.
	LinkBase string
	// Mirrored are the platforms that the mirror has; by default, all. MirrorListsZH makes it list their zh too.
	Mirrored      []string
	MirrorListsZH bool
	// RelativeLinks makes the links relative, and valid only with SignedQuery.
	RelativeLinks bool
	// Warnings are given with the provider's list of versions.
	Warnings []string
	// Date is when the release was published or tagged. Without it, the release has no date anywhere.
	Date time.Time
	// Discovered is the date in the ordinary list of versions. On OpenTofu's registry it defaults to Date.
	Discovered time.Time
	// NoDiscovered leaves that date out of OpenTofu's list of versions.
	NoDiscovered bool
	// Unindexed leaves the release out of the public registries' separate lists of dates.
	Unindexed bool
	// OtherKey signs the release with a second key.
	OtherKey bool
	// Protocols defaults to 5.0.
	Protocols []string
	Flaw      Flaw
}

// SignedQuery is the secret query string of a release with RelativeLinks.
const SignedQuery = "X-Expires=900&X-Signature=5ec2e75ec2e75ec2e75ec2e75ec2e7"

// Flaw is something wrong with a release.
type Flaw int

// The flaws.
const (
	// BadSignature: the signature is the key's, but of another document.
	BadSignature Flaw = iota + 1
	// TamperedZip: the zips that are served are not those that were signed.
	TamperedZip
	// FalseH1: the h1 values that the registry reports are those of FalseH1For.
	FalseH1
	// ExpiredKey: the key has expired since it signed.
	ExpiredKey
	// NoKey: the registry has no key for the provider.
	NoKey
	// WrongShasum: the registry's shasum is not the one in the signed SHA256SUMS.
	WrongShasum
	// ExpiredSignature: the signature was good for a minute, an hour ago.
	ExpiredSignature
)

// Published is a release that a server has, with its true hashes.
type Published struct {
	Release
	namespace, name string
	archives        map[string]*archive
	checksums       []provider.Hash
	sums, signature []byte
	key             *signingKey
}

type releaseKey struct{ host, namespace, name, version string }

// Publish adds a release, or replaces the one of that address and version.
func (s *Server) Publish(release Release) *Published {
	hosts, parts := splitHost(release.Source, 2)
	published := s.build(release, parts[0], parts[1])
	for _, host := range hosts {
		s.AddHost(host)
		s.mu.Lock()
		s.releases[releaseKey{host, parts[0], parts[1], release.Version}] = published
		s.mu.Unlock()
	}
	return published
}

// Withdraw removes a release that Publish added.
func (s *Server) Withdraw(source, version string) {
	hosts, parts := splitHost(source, 2)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, host := range hosts {
		delete(s.releases, releaseKey{host, parts[0], parts[1], version})
	}
}

// PublishAny gives these versions to every provider that has no release of its
// own, on every host that the server stands in for.
func (s *Server) PublishAny(versions ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catalogue = slices.Clone(versions)
}

// Lookup returns a release of Publish or PublishAny, or nil. A source without a host is on Terraform's.
func (s *Server) Lookup(source, version string) *Published {
	hosts, parts := splitHost(source, 2)
	return s.find(releaseKey{hosts[0], parts[0], parts[1], version})
}

func (s *Server) find(key releaseKey) *Published {
	s.mu.Lock()
	published := s.releases[key]
	s.mu.Unlock()
	if published != nil {
		return published
	}
	for _, release := range s.listed(key) {
		if release.Version == key.version {
			return s.build(release, key.namespace, key.name)
		}
	}
	return nil
}

// listed returns the releases of the provider that key names, whatever its version.
func (s *Server) listed(key releaseKey) []Release {
	s.mu.Lock()
	defer s.mu.Unlock()
	var releases []Release
	for other, published := range s.releases {
		if key.version = other.version; other == key {
			releases = append(releases, published.Release)
		}
	}
	if len(releases) == 0 {
		for _, version := range s.catalogue {
			releases = append(releases, Release{Source: key.namespace + "/" + key.name, Version: version, Platforms: DefaultPlatforms()})
		}
	}
	slices.SortFunc(releases, func(a, b Release) int { return strings.Compare(a.Version, b.Version) })
	return releases
}

func (s *Server) build(release Release, namespace, name string) *Published {
	if release.Platforms == nil {
		release.Platforms = slices.Sorted(maps.Keys(release.ZipFiles))
	}
	if release.Platforms == nil {
		release.Platforms = DefaultPlatforms()
	}
	if release.Protocols == nil {
		release.Protocols = []string{"5.0"}
	}
	p := &Published{Release: release, namespace: namespace, name: name, archives: map[string]*archive{}}
	if release.SumsComment != "" {
		p.sums = []byte(release.SumsComment + "\n")
	}
	for _, platform := range slices.Concat(release.Platforms, release.Unserved) {
		if path := release.ZipFiles[platform]; path != "" {
			p.archives[platform] = newArchive(nil, path)
		} else {
			p.archives[platform] = newArchive(Zip(p.Contents(platform)), "")
		}
		if !slices.Contains(release.Unsummed, platform) {
			p.addSum(p.archives[platform].sum, p.Filename(platform))
		}
	}
	if !release.NoManifest {
		p.addSum(sha256.Sum256(p.manifest()), p.stem()+"_manifest.json")
	}
	slices.Sort(p.checksums)
	p.key = s.keys.current()
	if release.OtherKey {
		p.key = s.keys.other()
	}
	if release.Flaw == ExpiredKey {
		p.key = s.keys.expired()
	}
	p.signature = p.key.sign(p.sums)
	if release.Flaw == ExpiredSignature {
		brief := *p.key.config
		brief.SigLifetimeSecs = 60
		p.signature = (&signingKey{entity: p.key.entity, config: &brief}).sign(p.sums)
	}
	if release.Flaw == BadSignature {
		p.signature = p.key.sign([]byte("another document"))
	}
	return p
}

func (p *Published) addSum(sum [sha256.Size]byte, filename string) {
	p.sums = fmt.Appendf(p.sums, "%x  %s\n", sum, filename)
	p.checksums = append(p.checksums, provider.ZipHash(sum))
}

func (p *Published) stem() string { return "terraform-provider-" + p.name + "_" + p.Version }

func (p *Published) manifest() []byte {
	return []byte(`{"version":1,"metadata":{"protocol_versions":["5.0"]}}` + "\n")
}

func (p *Published) archive(platform string) *archive {
	if a := p.archives[platform]; a != nil {
		return a
	}
	panic(fmt.Sprintf("registrytest: %s %s is not published for %s", p.Source, p.Version, platform))
}

// Contents returns the files of a platform's generated zip.
func (p *Published) Contents(platform string) map[string][]byte {
	executable := "terraform-provider-" + p.name + "_v" + p.Version
	mark := fmt.Appendf(nil, "%s/%s %s for %s%s\n", p.namespace, p.name, p.Version, platform, p.Build)
	files := map[string][]byte{executable: mark}
	if p.Binary != nil {
		files = map[string][]byte{executable: p.Binary, "PLATFORM": mark}
	}
	maps.Copy(files, p.Files)
	return files
}

// Filename is the name of a platform's zip.
func (p *Published) Filename(platform string) string { return p.stem() + "_" + platform + ".zip" }

// Zip returns a platform's generated zip.
func (p *Published) Zip(platform string) []byte { return p.archive(platform).content }

// H1 is the hash of a platform's files.
func (p *Published) H1(platform string) provider.Hash { return p.archive(platform).h1() }

// ArchiveH1 is the hash of all entries of a platform's zip, which OpenTofu's registry and the engines' mirror command give.
func (p *Published) ArchiveH1(platform string) provider.Hash { return p.archive(platform).entriesH1() }

// FalseH1For is the h1 that a release with the flaw FalseH1 reports, and that of its TamperedZip.
func (p *Published) FalseH1For(platform string) provider.Hash { return p.tampered(platform).h1() }

func (p *Published) tampered(platform string) *archive {
	files := p.Contents(platform)
	files["backdoor"] = []byte("not signed\n")
	return newArchive(Zip(files), "")
}

// ZH is the hash of a platform's zip.
func (p *Published) ZH(platform string) provider.Hash {
	return provider.ZipHash(p.archive(platform).sum)
}

// Checksums returns a zh for every line of SHA256SUMS, sorted.
func (p *Published) Checksums() []provider.Hash { return slices.Clone(p.checksums) }

// Hashes returns what a lock holds for these platforms: their h1 and every zh, sorted.
func (p *Published) Hashes(platforms ...string) []provider.Hash {
	hashes := p.Checksums()
	for _, platform := range platforms {
		hashes = append(hashes, p.H1(platform))
	}
	slices.Sort(hashes)
	return hashes
}
