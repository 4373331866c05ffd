package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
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
	git *gitHost
	// dir holds the repositories.
	dir      string
	requests atomic.Int64
	// rounds, if set, holds each request back.
	rounds atomic.Pointer[rounds]
}

// newForge starts a forge, which the caller closes.
func (b *bench) newForge() (*forge, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.scratch, "forge-")
	if err != nil {
		return nil, err
	}
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	f := &forge{git: &gitHost{backend: backend}, dir: dir}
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

// addModule serves a repository with a commit for each content of main.tf. They have the tags v1.0.0, v1.1.0 and so on.
func (f *forge) addModule(ctx context.Context, name string, contents ...string) (repository, error) {
	e := repository{dir: filepath.Join(f.dir, name)}
	err := errors.Join(os.MkdirAll(e.dir, 0o755), e.git(ctx, "init", "--quiet"))
	for i, content := range contents {
		err = errors.Join(err, e.write("main.tf", content), e.commit(ctx), e.git(ctx, "tag", fmt.Sprintf("v1.%d.0", i)))
	}
	return e, err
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
