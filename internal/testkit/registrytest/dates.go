package registrytest

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// openTofuAPI is the host of the index behind OpenTofu's search pages.
const openTofuAPI = "api.opentofu.org"

// maxIncluded is the number of versions at which Terraform's list of dates stops.
const maxIncluded = 500

// FirstDiscovery is the one date that OpenTofu's registry gives to all versions that it had before it kept dates.
func FirstDiscovery() time.Time { return time.Date(2026, time.April, 21, 0, 0, 0, 0, time.UTC) }

// discoveredOn returns the date of a release in a host's list of versions, or zero.
func (r Release) discoveredOn(host string) time.Time {
	discovered := cmp.Or(r.Discovered, r.Date)
	switch {
	case host == string(provider.TerraformHost):
		return time.Time{}
	case host != string(provider.OpenTofuHost):
		return r.Discovered
	case r.NoDiscovered || discovered.IsZero():
		return time.Time{}
	case discovered.Before(FirstDiscovery()):
		return FirstDiscovery()
	}
	return discovered
}

// indexed returns the releases in a host's list of dates, the oldest first.
func (s *Server) indexed(r *http.Request, host string) []Release {
	key := keyOf(r)
	key.host = host
	releases := slices.DeleteFunc(s.listed(key), func(release Release) bool { return release.Date.IsZero() || release.Unindexed })
	slices.SortStableFunc(releases, func(a, b Release) int { return a.Date.Compare(b.Date) })
	return releases
}

// serveTerraformDates answers in the JSON:API shape of Terraform's registry, which includes the versions only on request.
func (s *Server) serveTerraformDates(w http.ResponseWriter, r *http.Request) {
	included := []object{{"type": "categories", "attributes": object{"name": "Utility"}}}
	if r.URL.Query().Get("include") == "provider-versions" {
		releases := s.indexed(r, string(provider.TerraformHost))
		for _, release := range releases[:min(len(releases), maxIncluded)] {
			included = append(included, object{
				"type": "provider-versions", "attributes": object{"version": release.Version, "tag": "v" + release.Version, "published-at": release.Date.Format(time.RFC3339)},
			})
		}
	}
	writeJSON(w, object{"data": object{"type": "providers"}, "included": included})
}

// serveVersionPage answers for one version on Terraform's registry.
func (s *Server) serveVersionPage(w http.ResponseWriter, r *http.Request) {
	key := keyOf(r)
	key.host = string(provider.TerraformHost)
	p := s.find(key)
	if p == nil {
		http.NotFound(w, r)
		return
	}
	page := object{"id": key.namespace + "/" + key.name + "/" + key.version, "namespace": key.namespace, "name": key.name, "version": key.version}
	if !p.Date.IsZero() {
		page["published_at"] = p.Date.Format(time.RFC3339)
	}
	writeJSON(w, page)
}

// serveOpenTofuDates gives the dates of the git tags. The index may lack a whole provider.
func (s *Server) serveOpenTofuDates(w http.ResponseWriter, r *http.Request) {
	var versions []object
	for _, release := range s.indexed(r, string(provider.OpenTofuHost)) {
		versions = append(versions, object{"id": "v" + release.Version, "published": release.Date.Format(time.RFC3339)})
	}
	if versions == nil {
		http.NotFound(w, r)
		return
	}
	writeJSON(w, object{"versions": versions})
}
