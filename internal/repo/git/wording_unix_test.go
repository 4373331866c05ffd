//go:build unix

package git

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// This is not parallel: a script cannot be started while another test's fork holds it open for writing.
func TestResultsDoNotDependOnGitsWording(t *testing.T) {
	installed, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	script := "#!/bin/sh\necho 'other words' >&2\nexec '" + installed + "' \"$@\" 2>/dev/null\n"
	enginetest.WriteProgram(t, filepath.Join(dir, "git"), []byte(script))
	server, id := served(t, nil)
	reworded := map[string]string{"PATH": dir + ":" + os.Getenv("PATH")}

	t.Run("a .git that leads nowhere", func(t *testing.T) {
		broken := gittest.At(t, t.TempDir())
		broken.Write(map[string]string{".git": "gitdir: /not/mounted\n"})
		if _, err := newStore(t, "", reworded).program.OpenCheckout(t.Context(), broken.Dir); !errors.Is(err, ErrNotRepository) {
			t.Errorf("got %v", err)
		}
	})
	var requests atomic.Int32
	for name, status := range map[string]func(*http.Request) int{
		"a public repository that refuses the token": func(r *http.Request) int {
			if r.Header.Get("Authorization") != "" {
				return http.StatusUnauthorized
			}
			return http.StatusOK
		},
		"a private repository that is busy at first": func(r *http.Request) int {
			if requests.Add(1) == 1 || r.Header.Get("Authorization") == "" {
				return http.StatusServiceUnavailable
			}
			return http.StatusOK
		},
	} {
		t.Run(name, func(t *testing.T) {
			url, certFile := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if code := status(r); code != http.StatusOK {
					w.WriteHeader(code)
					return
				}
				server.ServeHTTP(w, r)
			}))
			remote := Remote{URL: url + "/net", Auth: Auth{Host: url, Token: token}}
			if err := newStore(t, certFile, reworded).Fetch(t.Context(), remote, Download{Refspecs: []string{id}}); err != nil {
				t.Error(err)
			}
		})
	}
}
