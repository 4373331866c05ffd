package registrytest

import (
	"net/http"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// openTofuAPI is the host that has the dates of OpenTofu's registry.
const openTofuAPI = "api.opentofu.org"

// serveTerraformDates answers in the JSON:API shape of Terraform's registry, which includes the versions only on request.
func (s *Server) serveTerraformDates(w http.ResponseWriter, r *http.Request) {
	key := keyOf(r)
	key.host = string(provider.TerraformHost)
	included := []object{{"type": "categories", "attributes": object{"name": "Utility"}}}
	for _, release := range s.listed(key) {
		if !release.Date.IsZero() && r.URL.Query().Get("include") == "provider-versions" {
			included = append(included, object{
				"type": "provider-versions", "attributes": object{"version": release.Version, "tag": "v" + release.Version, "published-at": release.Date.Format(time.RFC3339)},
			})
		}
	}
	writeJSON(w, object{"data": object{"type": "providers"}, "included": included})
}

func (s *Server) serveOpenTofuDates(w http.ResponseWriter, r *http.Request) {
	key := keyOf(r)
	key.host = string(provider.OpenTofuHost)
	versions := []object{}
	for _, release := range s.listed(key) {
		version := object{"id": "v" + release.Version, "published": release.Date.Format(time.RFC3339)}
		if !release.Discovered.IsZero() {
			version["discovered"] = release.Discovered.Format(time.RFC3339)
		}
		if !release.Date.IsZero() {
			versions = append(versions, version)
		}
	}
	writeJSON(w, object{"versions": versions})
}
