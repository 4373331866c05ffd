package registry

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/tf/provider"
)

// openTofuAPI is the host that has the dates of OpenTofu's registry.
const openTofuAPI = "api.opentofu.org"

// datesRecord holds the date of each version, by the registry's spelling of it.
type datesRecord map[string]time.Time

// Dates gives the day on which each version of a provider was published, from the cache if that has all of versions.
// The protocol has no dates, so it gives none for a private registry or a mirror. With an error, it gives what is cached.
func (c *Client) Dates(ctx context.Context, address provider.Address, versions []provider.Version) (map[provider.Version]time.Time, error) {
	if _, public := provider.EngineOfHost(address.Host); !public || !c.route(address).reachesOrigin() {
		return nil, nil
	}
	record, _ := cache.Get[datesRecord](c.config.Cache, datesKind, address.String())
	cached := record.parse()
	if !slices.ContainsFunc(versions, func(v provider.Version) bool { return cached[v].IsZero() }) {
		return cached, nil
	}
	record, err := c.dates.Do(ctx, address, func() (datesRecord, error) {
		record, err := c.fetchDates(ctx, address)
		if err == nil {
			cache.Put(c.config.Cache, datesKind, address.String(), record)
		}
		return record, err
	})
	if err != nil {
		return cached, err
	}
	return record.parse(), nil
}

func (r datesRecord) parse() map[provider.Version]time.Time {
	dates := map[provider.Version]time.Time{}
	for text, date := range r {
		if version, err := provider.ParseVersion(strings.TrimPrefix(text, "v")); err == nil {
			dates[version] = date
		}
	}
	return dates
}

// fetchDates asks the public host itself, with no token: a host block names only the protocol's services.
func (c *Client) fetchDates(ctx context.Context, address provider.Address) (datesRecord, error) {
	target := &url.URL{Scheme: "https", Host: address.Host.String(), Path: "/v2/providers/" + address.Short(), RawQuery: "include=provider-versions"}
	if address.Host == provider.OpenTofuHost {
		target = &url.URL{Scheme: "https", Host: openTofuAPI, Path: "/registry/docs/providers/" + address.Short() + "/index.json"}
	}
	if c.config.Offline {
		return nil, notCached(target.Host)
	}
	reply, err := c.hosts.web.Get(ctx, httpclient.Request{URL: target})
	if err != nil {
		return nil, err
	}
	var document struct {
		// Included is Terraform's.
		Included []struct {
			Type       string
			Attributes struct {
				Version     string
				PublishedAt string `json:"published-at"`
			}
		}
		// Versions is OpenTofu's.
		Versions []struct{ ID, Published, Discovered string }
	}
	record := datesRecord{}
	add := func(version, text string) {
		if date, err := time.Parse(time.RFC3339, text); err == nil && date.Unix() > 0 {
			record[version] = date
		}
	}
	// A reply of another shape leaves the record empty.
	_ = json.Unmarshal(reply.Body, &document)
	for _, item := range document.Included {
		if item.Type == "provider-versions" {
			add(item.Attributes.Version, item.Attributes.PublishedAt)
		}
	}
	for _, version := range document.Versions {
		// The publisher can backdate a tag, but not the day on which the registry found it.
		add(version.ID, version.Published)
		add(version.ID, version.Discovered)
	}
	if len(record) == 0 {
		return nil, errorf(provider.Unreachable, target.Host, "its reply holds no dates")
	}
	return record, nil
}
