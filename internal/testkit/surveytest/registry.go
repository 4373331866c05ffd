package surveytest

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Registry is an audit.Registry in memory. Every provider has the versions 1.0.0, 1.1.0 and
// 2.0.0, each for linux, darwin and windows.
type Registry struct {
	// Fail holds the error for a request, which is named as in Requests.
	Fail map[string]provider.ErrorKind
	// Trust is that of every release. The default is Signed.
	Trust provider.Trust
	// ReportsH1 makes it report each h1, as OpenTofu's registry does.
	ReportsH1 bool
	// StaleCache makes Release, but not FreshRelease, give the checksum "zh:stale".
	StaleCache bool
	// Published holds the date of each version that has one.
	Published map[string]time.Time

	mutex    sync.Mutex
	requests []string
}

// Requests lists what was asked, sorted: "versions", "release 1.0.0", "fresh 1.0.0", "date 1.0.0" or "package 1.0.0 linux".
func (r *Registry) Requests() []string { return slices.Sorted(slices.Values(r.requests)) }

func (r *Registry) ask(address provider.Address, words ...string) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	request := strings.Join(words, " ")
	r.requests = append(r.requests, request)
	if kind := r.Fail[request]; kind != 0 {
		return &provider.Error{Kind: kind, Host: address.Host.String(), Cause: "it failed"}
	}
	return nil
}

// Versions implements audit.Registry.
func (r *Registry) Versions(_ context.Context, address provider.Address) (listings []provider.Listing, err error) {
	if err := r.ask(address, "versions"); err != nil {
		return nil, err
	}
	for _, text := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		listings = append(listings, provider.Listing{Version: must(provider.ParseVersion(text)), Platforms: Platforms(systems...)})
	}
	return listings, nil
}

// KnownVersions implements audit.Registry.
func (r *Registry) KnownVersions(ctx context.Context, address provider.Address) ([]provider.Listing, error) {
	return r.Versions(ctx, address)
}

// Release implements audit.Registry.
func (r *Registry) Release(_ context.Context, id provider.ReleaseID) (provider.Release, error) {
	release := r.release(id)
	if r.StaleCache {
		release.Checksums = []provider.Hash{"zh:stale"}
	}
	return release, r.ask(id.Address, "release", id.Version.String())
}

// FreshRelease implements audit.Registry.
func (r *Registry) FreshRelease(_ context.Context, id provider.ReleaseID) (provider.Release, error) {
	return r.release(id), r.ask(id.Address, "fresh", id.Version.String())
}

func (r *Registry) release(id provider.ReleaseID) provider.Release {
	release := provider.Release{
		ID: id, Trust: cmp.Or(r.Trust, provider.Signed), Checksums: []provider.Hash{hash(id.Version.String(), "zh")},
		Packages: map[provider.Platform]provider.Package{},
	}
	if release.Trust.IsSigned() {
		release.Signers = []string{"ACME"}
	}
	for _, platform := range Platforms(systems...) {
		var pkg provider.Package
		if h1 := hash(id.Version.String(), platform.OS); r.ReportsH1 {
			pkg = provider.Package{H1: h1, ReportedH1: h1, Source: provider.Reported}
		}
		release.Packages[platform] = pkg
	}
	return release
}

// Package implements audit.Registry.
func (r *Registry) Package(_ context.Context, id provider.ReleaseID, platform provider.Platform) (provider.Package, error) {
	return provider.Package{H1: hash(id.Version.String(), platform.OS), Source: provider.Computed}, r.ask(id.Address, "package", id.Version.String(), platform.OS)
}

// Expect implements audit.Registry.
func (r *Registry) Expect(provider.Address, provider.User) {}

// ExpectPackages implements audit.Registry.
func (r *Registry) ExpectPackages(provider.ReleaseID, []provider.Platform) {}

// ReportHolds implements audit.Registry.
func (r *Registry) ReportHolds(context.Context, provider.ReleaseID, provider.Platform) bool {
	return true
}

// Date implements audit.Registry.
func (r *Registry) Date(_ context.Context, query provider.DateQuery) (time.Time, error) {
	address, version := query.Release.Address, query.Release.Version.String()
	if err := r.ask(address, "date", version); err != nil {
		return time.Time{}, err
	}
	date, dated := r.Published[version]
	if !dated && len(r.Published) > 0 {
		return time.Time{}, &provider.Error{Kind: provider.Undated, Host: address.Host.String(), Cause: "it gives no date"}
	}
	return date, nil
}
