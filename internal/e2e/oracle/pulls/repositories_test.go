package pulls

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

// publishRepositories returns the git modules. Making them is slow, so all hosts share them.
func publishRepositories(t *testing.T) http.Handler {
	host := gittest.NewHost(t)
	for _, f := range only(families, func(f family) bool { return f.git }) {
		repo := gittest.Init(t)
		var released tree
		for _, version := range f.versions() {
			for name := range released {
				repo.Remove(name)
			}
			released = remote{f, version}.content()
			repo.Commit("Release "+version, released)
			repo.Git("tag", "v"+version)
		}
		host.Add(strings.TrimPrefix(f.address, gitHost+"/"), repo)
	}
	return replaying(host)
}

// replaying answers a request that it has seen before as the handler did. That spares three processes for each fetch.
func replaying(handler http.Handler) http.Handler {
	var replies sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		key := digest(r.URL.String(), r.Header.Get("Git-Protocol"), body)
		known, found := replies.Load(key)
		if !found {
			recorder := httptest.NewRecorder()
			r.Body = io.NopCloser(bytes.NewReader(body))
			handler.ServeHTTP(recorder, r)
			known, _ = replies.LoadOrStore(key, recorder)
		}
		reply := known.(*httptest.ResponseRecorder)
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = w.Write(reply.Body.Bytes())
	})
}
