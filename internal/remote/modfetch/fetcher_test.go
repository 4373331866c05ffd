package modfetch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

type files = map[string]string

// marked is a module that can be told from others after it has been distilled.
func marked(mark string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    p = { source = \"mark/%s\" }\n  }\n}\n", mark)
}

var markPattern = regexp.MustCompile(`"mark/([\w-]+)"`)

// newConfig trusts the test servers, which share one certificate, and checks that no download is left behind.
func newConfig(t *testing.T, certFile string) Config {
	t.Helper()
	env := gittest.Env(t)
	env["SSL_CERT_FILE"] = certFile
	config := Config{Env: env, Web: httpclient.New(httpclient.Config{Env: env, RetryWait: time.Millisecond}), Cache: cache.Open(t.TempDir()), TempDir: t.TempDir()}
	t.Cleanup(func() {
		if left, err := os.ReadDir(config.TempDir); err != nil || len(left) > 0 {
			t.Errorf("temporary files are left: %v, %v", left, err)
		}
	})
	return config
}

func offline(config Config) Config {
	config.Offline, config.Web, config.Registry = true, nil, nil
	return config
}

func request(source, version string) module.FetchRequest {
	return module.FetchRequest{Source: module.RemoteSource{Text: source, Version: version}, Engine: provider.Terraform, RootDir: "root"}
}

func markOf(pkg module.Package) string {
	content, err := fs.ReadFile(pkg.Files, path.Join(pkg.Dir, "main.tf"))
	if match := markPattern.FindSubmatch(content); match != nil {
		return string(match[1])
	}
	return fmt.Sprintf("no mark in %q (%v)", content, err)
}

func wantMark(t *testing.T, f *Fetcher, request module.FetchRequest, want string) module.Package {
	t.Helper()
	pkg, err := f.Fetch(t.Context(), request)
	if err != nil {
		t.Errorf("%v: %v", request.Source, err)
	} else if got := markOf(pkg); got != want {
		t.Errorf("%v: got %s, want %s", request.Source, got, want)
	}
	return pkg
}

func wantFailure(t *testing.T, f *Fetcher, request module.FetchRequest, invalid bool, part string) string {
	t.Helper()
	_, err := f.Fetch(t.Context(), request)
	var failure *module.FetchError
	if !errors.As(err, &failure) {
		t.Errorf("%v: got %v, want a *module.FetchError", request.Source, err)
		return ""
	}
	text := failure.Cause + "; " + failure.Hint
	if failure.Invalid != invalid || !strings.Contains(text, part) {
		t.Errorf("%v: got invalid=%t %q, want invalid=%t with %q", request.Source, failure.Invalid, text, invalid, part)
	}
	return text
}

func wantUnread(t *testing.T, f *Fetcher, source, part string) string {
	t.Helper()
	return wantFailure(t, f, request(source, ""), false, part)
}

func wantInvalid(t *testing.T, f *Fetcher, source, part string) {
	t.Helper()
	wantFailure(t, f, request(source, ""), true, part)
}

// wantNowhere fails if a secret is in a text or in any file of a folder.
func wantNowhere(t *testing.T, secret, dir string, texts ...string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(os.DirFS(dir), name)
		texts = append(texts, name, string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range texts {
		if strings.Contains(text, secret) {
			t.Errorf("the secret is in %q", text)
		}
	}
}
