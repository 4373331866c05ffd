package main

import (
	"bytes"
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

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// gitHost serves the repositories of a folder, and counts what git asks for.
type gitHost struct {
	dir               string
	backend           *cgi.Handler
	listings, fetches atomic.Int64
}

func (b *bench) newGitHost() (*gitHost, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(b.scratch, "git-")
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"}}
	return &gitHost{dir: dir, backend: backend}, err
}

// addModule serves a repository with a commit for each content of main.tf. They have the tags v1.0.0, v1.1.0 and so on.
func (h *gitHost) addModule(ctx context.Context, name string, contents ...string) (repository, error) {
	e := repository{dir: filepath.Join(h.dir, name)}
	err := errors.Join(os.MkdirAll(e.dir, 0o755), e.git(ctx, "init", "--quiet"))
	for i, content := range contents {
		err = errors.Join(err, e.write("main.tf", content), e.commit(ctx), e.git(ctx, "tag", fmt.Sprintf("v1.%d.0", i)))
	}
	return e, err
}

func (h *gitHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// git reports a body that is cut short.
	body, _ := io.ReadAll(r.Body)
	if bytes.Contains(body, []byte("command=ls-refs")) {
		h.listings.Add(1)
	} else if r.Method == http.MethodPost {
		h.fetches.Add(1)
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	h.backend.ServeHTTP(w, r)
}

// lockedModules checks roots whose git modules are locked, with a cache that an untimed run has filled.
func lockedModules(ctx context.Context, b *bench) error {
	const roots, modules, bytesPerRoot = 1000, 50, 8000
	host, err := b.newGitHost()
	if err != nil {
		return err
	}
	server := httptest.NewTLSServer(host)
	defer server.Close()
	for i := range modules {
		if _, err := host.addModule(ctx, fmt.Sprint("module-", i), resources(i, 8000)); err != nil {
			return err
		}
	}
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	random := b.registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.7.2"})
	var rows []row
	for _, perRoot := range []int{5, modules} {
		e, err := b.newRepository(ctx, roots, bytesPerRoot, completeLock(null, random), null, random)
		for i, root := range e.roots {
			var calls strings.Builder
			for j := range perRoot {
				fmt.Fprintf(&calls, "module \"m%d\" {\n  source = \"git::%s/module-%d?ref=v1.0.0\"\n}\n", j, server.URL, (i+j)%modules)
			}
			err = errors.Join(err, os.WriteFile(filepath.Join(root, "modules.tf"), []byte(calls.String()), 0o644))
		}
		if err != nil {
			return err
		}
		for _, check := range b.available(b.checkingTools()[:1]) {
			check.title += fmt.Sprintf(", %d calls in each root", perRoot)
			result, err := b.checkLocked(ctx, check, e, host)
			if err != nil {
				return err
			}
			rows = append(rows, row{check.title, result})
		}
	}
	b.printTable("1,000 roots that share 50 locked git modules, cache warm", rows, "A request here is one listing of a repository's references, and a download one fetch.")
	return nil
}

// checkLocked times a check of modules that the same program has locked, since the baseline may not read the newest format.
func (b *bench) checkLocked(ctx context.Context, check tool, e repository, host *gitHost) (sample, error) {
	fix, cacheDir := check, filepath.Join(b.scratch, "module-cache")
	fix.args = []string{"fix", "--lock-modules"}
	fix.prepare = func() error { return os.RemoveAll(filepath.Join(e.dir, sumfile.Name)) }
	if _, err := b.measure(ctx, fix, e, cacheDir); err != nil {
		return sample{}, err
	}
	return b.median(check.title, func() (sample, error) {
		host.listings.Store(0)
		host.fetches.Store(0)
		s, err := b.measure(ctx, check, e, cacheDir)
		s.requests, s.downloads = s.requests+host.listings.Load(), s.downloads+host.fetches.Load()
		return s, err
	})
}
