package gittest

import (
	"bytes"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Host is an http.Handler that serves bare repositories for fetching, through git http-backend.
// A repository named "acme/net" answers at /acme/net and /acme/net.git.
type Host struct {
	t       testing.TB
	dir     string
	program string

	mu       sync.Mutex
	token    string
	requests []Request

	fetches, sent, lastFetch atomic.Int64
}

// Request is what a Host saw of one request.
type Request struct {
	Path string
	// Authorization holds the values of every Authorization header.
	Authorization []string
}

// NewHost returns a Host with no repositories.
func NewHost(t testing.TB) *Host {
	t.Helper()
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	return &Host{t: t, dir: t.TempDir(), program: program}
}

// Add serves a bare copy of source under name and returns the copy. Adding a name again brings the copy up to date.
func (h *Host) Add(name string, source *Repo) *Repo {
	h.t.Helper()
	dir := filepath.Join(h.dir, filepath.FromSlash(strings.TrimSuffix(name, ".git"))+".git")
	source.must(os.RemoveAll(dir))
	source.must(os.MkdirAll(dir, 0o755))
	bare := At(h.t, dir)
	bare.Git("clone", "--quiet", "--template=", "--mirror", source.Dir, ".")
	// As on the large forges.
	bare.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	bare.Git("config", "uploadpack.allowFilter", "true")
	return bare
}

// RequireToken makes the host answer 401 unless token comes as the Basic password or the Bearer token.
func (h *Host) RequireToken(token string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.token = token
}

// Requests returns the requests so far, in order.
func (h *Host) Requests() []Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}

// Fetches counts the requests for objects so far.
func (h *Host) Fetches() int { return int(h.fetches.Load()) }

// RefuseFetchesAfter makes the host answer 403 to each request for objects after the first count of them, which is at least one.
func (h *Host) RefuseFetchesAfter(count int) { h.lastFetch.Store(int64(count)) }

// BytesSent is the size of the answers so far.
func (h *Host) BytesSent() int { return int(h.sent.Load()) }

// countingWriter adds up the size of a body.
type countingWriter struct {
	http.ResponseWriter
	total *atomic.Int64
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.total.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}

// IsGitRequest tells a fetch's requests from others, for a server that has more to serve.
func IsGitRequest(r *http.Request) bool {
	return strings.HasSuffix(r.URL.Path, "/info/refs") || strings.HasSuffix(r.URL.Path, "/git-upload-pack")
}

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !h.admit(r) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		http.Error(w, "credentials needed", http.StatusUnauthorized)
		return
	}
	// CGI cannot pass on a chunked body.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// Git compresses a long request, and only one for objects is long.
	if bytes.Contains(body, []byte("command=fetch")) || r.Header.Get("Content-Encoding") == "gzip" {
		if count, last := h.fetches.Add(1), h.lastFetch.Load(); last > 0 && count > last {
			http.Error(w, "no more", http.StatusForbidden)
			return
		}
	}
	r = r.Clone(r.Context())
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	backend := cgi.Handler{
		Path:   h.program,
		Args:   []string{"-c", "safe.directory=*", "http-backend"},
		Dir:    h.dir,
		Env:    append(isolated(), "GIT_PROJECT_ROOT="+h.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_PROTOCOL="+r.Header.Get("Git-Protocol")),
		Stderr: io.Discard,
	}
	backend.ServeHTTP(countingWriter{w, &h.sent}, r)
}

func (h *Host) admit(r *http.Request) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	headers := r.Header.Values("Authorization")
	h.requests = append(h.requests, Request{Path: r.URL.Path, Authorization: headers})
	if h.token == "" {
		return true
	}
	_, password, _ := r.BasicAuth()
	// GitHub refuses a request with two of these headers.
	return len(headers) == 1 && (password == h.token || headers[0] == "Bearer "+h.token)
}
