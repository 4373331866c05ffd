package main

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
)

// forge stands in for GitHub: it serves git repositories, and takes the comments of a pull request that has none.
type forge struct {
	*httptest.Server
	git      *gitHost
	requests atomic.Int64
	// rounds, if set, holds each request back.
	rounds atomic.Pointer[rounds]
}

// newForge starts a forge, which the caller closes.
func (b *bench) newForge() (*forge, error) {
	host, err := b.newGitHost()
	if err != nil {
		return nil, err
	}
	f := &forge{git: host}
	f.Server = httptest.NewTLSServer(f)
	return f, nil
}

func (f *forge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	f.requests.Add(1)
	if held := f.rounds.Load(); held != nil {
		held.wait()
	}
	time.Sleep(latency)
	if !strings.HasPrefix(r.URL.Path, "/api/") {
		f.git.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	reply := "[]"
	if r.Method == http.MethodPost {
		w.WriteHeader(http.StatusCreated)
		reply = `{"id": 1, "body": "", "user": {"login": "bench"}}`
	}
	_, _ = io.WriteString(w, reply)
}

// measureWith times a tool from an empty cache, and counts the forge's requests and fetches with the registry's.
func (b *bench) measureWith(ctx context.Context, f *forge, t tool, e repository) (row, error) {
	result, err := b.median(t.title, func() (sample, error) {
		f.requests.Store(0)
		f.git.fetches.Store(0)
		s, err := b.measureCold(ctx, t, e)
		s.requests, s.downloads = s.requests+f.requests.Load(), s.downloads+f.git.fetches.Load()
		return s, err
	})
	return row{t.title, result}, err
}

func (e repository) head(ctx context.Context) (string, error) {
	id, err := exec.CommandContext(ctx, "git", "-C", e.dir, "rev-parse", "HEAD").Output()
	return strings.TrimSpace(string(id)), err
}

// call writes a root's modules.tf.
func call(root string, blocks ...string) error {
	return os.WriteFile(filepath.Join(root, "modules.tf"), []byte(strings.Join(blocks, "")), 0o644)
}
