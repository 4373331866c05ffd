package native

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const assetName = "v1.2.3/lock-guard_1.2.3_" + enginetest.Platform + ".gz"

// asset is a binary as a release serves it.
type asset struct {
	packed []byte
	digest string
}

func pack(binary []byte) asset {
	var packed bytes.Buffer
	// Nothing fails on a buffer, and compressing would only cost time.
	writer, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	_, _ = writer.Write(binary)
	_ = writer.Close()
	return asset{packed.Bytes(), fmt.Sprintf("%x", sha256.Sum256(binary))}
}

// host serves an asset below /download, and notes each request.
type host struct {
	url, certFile string
	asset         asset

	mu sync.Mutex
	// first answer the next requests, one each.
	first    []http.HandlerFunc
	requests []*http.Request
}

func newHost(t *testing.T, served asset, first ...http.HandlerFunc) *host {
	h := &host{asset: served, first: first}
	h.url, h.certFile = gittest.Serve(t, h)
	return h
}

func (h *host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.requests = append(h.requests, r)
	var answer http.HandlerFunc
	if len(h.first) > 0 {
		answer, h.first = h.first[0], h.first[1:]
	}
	h.mu.Unlock()
	switch {
	case answer != nil:
		answer(w, r)
	case r.URL.Path == "/download/"+assetName:
		_, _ = w.Write(h.asset.packed)
	default:
		http.NotFound(w, r)
	}
}

func (h *host) seen() []*http.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

func (h *host) wasAsked(t *testing.T, want int) {
	t.Helper()
	if got := len(h.seen()); got != want {
		t.Fatalf("%d requests, want %d", got, want)
	}
}

// released returns the action's folder as a release's commit has it.
func released(t *testing.T, url, platform, digest string) testkit.Files {
	release, err := json.Marshal(map[string]any{"version": "v1.2.3", "url": url + "/download", "sha256": map[string]string{platform: digest}})
	if err != nil {
		t.Fatal(err)
	}
	files := testkit.Files{"release.json": string(release)}
	for _, name := range []string{"action.yml", "main.mjs", "download.mjs"} {
		files[name] = testkit.ReadFile(t, projectTop+"native/"+name)
	}
	return files
}

func filesBelow(t *testing.T, dir string) (names []string) {
	t.Helper()
	err := filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func environ(env map[string]string) (pairs []string) {
	for name, value := range env {
		pairs = append(pairs, name+"="+value)
	}
	return pairs
}
