package registrytest

import (
	"io"
	"net/http"
	"path"
)

// serveBackend answers what an engine's init asks of a cloud or remote backend, whose workspaces run locally and have no state.
func serveBackend(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("TFP-API-Version", "2.6")
	w.Header().Set("Content-Type", "application/vnd.api+json")
	switch name := path.Base(r.URL.Path); {
	case name == "ping":
		w.WriteHeader(http.StatusNoContent)
	case name == "entitlement-set":
		_, _ = io.WriteString(w, `{"data": {"id": "org-1", "type": "entitlement-sets", "attributes": {"state-storage": true}}}`)
	case path.Base(path.Dir(r.URL.Path)) == "workspaces":
		_, _ = io.WriteString(w, `{"data": {"id": "ws-1", "type": "workspaces", "attributes": {"name": "`+name+`", "execution-mode": "local", "terraform-version": "latest"}}}`)
	default:
		http.NotFound(w, r)
	}
}
