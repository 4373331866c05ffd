package registry

import (
	"context"
	"encoding/json"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/tf/provider"
)

// openTofuAPI is the host that has the dates of the git tags behind OpenTofu's registry.
const openTofuAPI = "api.opentofu.org"

// maxCandidatePages bounds the pages that one run asks for to choose a version of one provider. It covers half a year of weekly releases.
const maxCandidatePages = 30

// publicDates asks the public registries' addresses that lie outside the protocol. It asks the
// public hosts themselves, with no token, since a host block names only the protocol's services.
type publicDates struct {
	web     *httpclient.Client
	cache   *cache.Store
	offline bool

	cachedLists    memo.Map[provider.Address, datesRecord]
	lists          memo.Calls[provider.Address, datesRecord]
	pages          memo.Calls[provider.ReleaseID, time.Time]
	candidatePages memo.Map[provider.Address, *atomic.Int32]
}

// datesRecord holds the date of each version, spelt as in a lock.
type datesRecord map[string]time.Time

func (r datesRecord) add(spelling string, date lenientDate) {
	version, err := provider.ParseVersion(strings.TrimPrefix(spelling, "v"))
	if err == nil && !date.IsZero() {
		r[version.String()] = date.Time
	}
}

// published gives a date of Terraform's registry: from its list, which stops at 500 versions, or else from the version's page.
func (d *publicDates) published(ctx context.Context, query provider.DateQuery) (time.Time, error) {
	id := query.Release
	date, cached := cache.Get[time.Time](d.cache, pageDateKind, pageKey(id))
	if cached {
		return date, nil
	}
	date, listErr := d.listed(ctx, id)
	if listErr == nil {
		return date, nil
	}
	if query.Candidate && !d.takeCandidatePage(id.Address) {
		hostErr := errorf(provider.Unreachable, id.Address.Host.String(), "its list of dates lacks more than the %d versions that one run asks for singly", maxCandidatePages)
		hostErr.Hint = "name a version, or run again with the same cache"
		return time.Time{}, hostErr
	}
	date, err := d.pages.Do(ctx, id, func() (time.Time, error) { return d.fetchPage(ctx, id) })
	if isKind(err, provider.Undated) {
		// A list that failed may have had the date.
		return time.Time{}, listErr
	}
	return date, err
}

func (d *publicDates) takeCandidatePage(address provider.Address) bool {
	taken := d.candidatePages.Get(address, func() *atomic.Int32 { return new(atomic.Int32) })
	return taken.Add(1) <= maxCandidatePages
}

func pageKey(id provider.ReleaseID) string { return id.Address.String() + " " + id.Version.String() }

func (d *publicDates) fetchPage(ctx context.Context, id provider.ReleaseID) (time.Time, error) {
	target := &url.URL{Scheme: "https", Host: id.Address.Host.String(), Path: "/v1/providers/" + id.Address.Short() + "/" + id.Version.String()}
	body, err := d.get(ctx, target)
	if err != nil {
		return time.Time{}, err
	}
	var page struct {
		Version     string
		PublishedAt lenientDate `json:"published_at"`
	}
	err = json.Unmarshal(body, &page)
	isOwn := strings.TrimPrefix(page.Version, "v") == id.Version.String()
	isOthers := page.Version != "" && !isOwn
	switch {
	case isOwn && page.PublishedAt.IsZero():
		return time.Time{}, undated(target.Host)
	case err != nil, isOthers, page.PublishedAt.IsZero():
		return time.Time{}, holdsNoDates(target.Host)
	}
	cache.Put(d.cache, pageDateKind, pageKey(id), page.PublishedAt.Time)
	return page.PublishedAt.Time, nil
}

// listed gives a release's date in its registry's separate list of dates. OpenTofu's has those of the git tags.
func (d *publicDates) listed(ctx context.Context, id provider.ReleaseID) (time.Time, error) {
	record := d.cachedLists.Get(id.Address, func() datesRecord {
		record, _ := cache.Get[datesRecord](d.cache, datesKind, id.Address.String())
		return record
	})
	date, found := record[id.Version.String()]
	if found {
		return date, nil
	}
	target := listOfDates(id.Address)
	record, err := d.lists.Do(ctx, id.Address, func() (datesRecord, error) { return d.fetchList(ctx, id.Address, target) })
	date, found = record[id.Version.String()]
	if err == nil && !found {
		err = undated(target.Host)
	}
	return date, err
}

func listOfDates(address provider.Address) *url.URL {
	if address.Host == provider.OpenTofuHost {
		return &url.URL{Scheme: "https", Host: openTofuAPI, Path: "/registry/docs/providers/" + address.Short() + "/index.json"}
	}
	return &url.URL{Scheme: "https", Host: address.Host.String(), Path: "/v2/providers/" + address.Short(), RawQuery: "include=provider-versions"}
}

func (d *publicDates) fetchList(ctx context.Context, address provider.Address, target *url.URL) (datesRecord, error) {
	body, err := d.get(ctx, target)
	if err != nil {
		return nil, err
	}
	var document struct {
		// Included is Terraform's.
		Included []struct {
			Type       string
			Attributes struct {
				Version     string
				PublishedAt lenientDate `json:"published-at"`
			}
		}
		// Versions is OpenTofu's.
		Versions []struct {
			ID        string
			Published lenientDate
		}
	}
	// A reply of another shape leaves the record empty.
	_ = json.Unmarshal(body, &document)
	record := datesRecord{}
	for _, item := range document.Included {
		if item.Type == "provider-versions" {
			record.add(item.Attributes.Version, item.Attributes.PublishedAt)
		}
	}
	for _, version := range document.Versions {
		record.add(version.ID, version.Published)
	}
	if len(record) == 0 {
		return nil, holdsNoDates(target.Host)
	}
	cache.Put(d.cache, datesKind, address.String(), record)
	return record, nil
}

// get takes a 404 for a missing date, since it does not say that the release is missing.
func (d *publicDates) get(ctx context.Context, target *url.URL) ([]byte, error) {
	if d.offline {
		return nil, notCached(target.Host)
	}
	reply, err := d.web.Get(ctx, httpclient.Request{URL: target})
	return reply.Body, ifNotFound(err, undated(target.Host))
}

func holdsNoDates(host string) error {
	hostErr := errorf(provider.Unreachable, host, "its reply holds no dates")
	hostErr.Hint = impostorHint
	return hostErr
}
