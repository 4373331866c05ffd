package modfetch

import (
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// newRun returns the Fetcher of a new run against server.
func newRun(t *testing.T, config Config, server *registrytest.Server) *Fetcher {
	t.Helper()
	env := maps.Clone(config.Env)
	maps.Copy(env, server.Env())
	client, err := registry.New(registry.Config{Web: config.Web, Env: env})
	if err != nil {
		t.Fatal(err)
	}
	config.Registry = client
	return New(config)
}

func publish(server *registrytest.Server, versions ...string) {
	for _, version := range versions {
		server.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: version, Files: files{"main.tf": marked("net")}})
	}
}

func selectableVersions() []string {
	return []string{"1.5.0+x", "2.0.0-rc1", "5.0.0", "5.0.7", "5.10.0", "5.9.0", "6.1.0", "7.0.0-beta1"}
}

// selection is what each engine installs for a constraint; empty if it refuses.
type selection struct{ constraint, terraform, tofu string }

func selections() []selection {
	return []selection{
		{"", "6.1.0", "6.1.0"},
		{"~> 5", "6.1.0", "6.1.0"},
		{"~> 5.0", "5.10.0", "5.10.0"},
		{"~>5.0.0, != 5.0.7", "5.0.0", "5.0.0"},
		{"5", "5.0.0", "5.0.0"},
		{"v5.0.7", "5.0.7", "5.0.7"},
		{"1.5.0", "1.5.0+x", "1.5.0+x"},
		{">= 7.0.0-alpha", "", ""},
		{"2.0.0-rc1", "2.0.0-rc1", "2.0.0-rc1"},
		{"=2.0.0-rc1", "2.0.0-rc1", "2.0.0-rc1"},
		{"= 2.0.0-rc1", "", ""},
		{"2.0.0-rc1, >= 1.0.0", "", ""},
		{"v2.0.0-rc1", "", "2.0.0-rc1"},
		{"> 6.1", "", ""},
	}
}

func (s selection) byEngine() map[provider.Engine]string {
	return map[provider.Engine]string{provider.Terraform: s.terraform, provider.OpenTofu: s.tofu}
}

func TestVersionSelection(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	publish(server, selectableVersions()...)
	f := newRun(t, newConfig(t, server.CertFile()), server)
	for _, s := range selections() {
		for engine, want := range s.byEngine() {
			call := request("acme/net/aws", s.constraint)
			if call.Engine = engine; want == "" {
				wantFailure(t, f, call, true, "")
			} else if pkg := wantMark(t, f, call, "net"); pkg.Version != want || pkg.ID != string(engine.DefaultHost())+"/acme/net/aws "+want {
				t.Errorf("%s, %q: got %s (%s), want %s", engine, s.constraint, pkg.Version, pkg.ID, want)
			}
		}
	}
}

func TestRegistryLocations(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	id := source.Commit("first", files{"a/b/main.tf": marked("git")})
	repositories := gittest.NewServer(t)
	repositories.Add("net", source)
	server := registrytest.New(t)
	nested := files{"a/b/main.tf": marked("zip")}
	for name, module := range map[string]registrytest.Module{
		"relative": {Files: nested, Subdir: "a", Relative: true},
		"body":     {Files: nested, Subdir: "a", Reply: registrytest.BodyReply},
		"signed":   {Location: server.ServeFile("n.zip", zipOf(nested)) + "//a?sig=secret"},
		"git":      {Location: "git::" + repositories.URL + "/net//a?ref=" + id},
		"untagged": {Location: "git::" + repositories.URL + "/net?ref=v1"},
		"expired":  {Location: server.URL() + "/absent.zip?sig=secret"},
		"disk":     {Location: "git::" + source.URL()},
		"bucket":   {Location: "s3::https://example.test/n.zip?key=secret"},
	} {
		module.Source, module.Version = "acme/"+name+"/aws", "v1.0.0"
		server.PublishModule(module)
	}
	config, cacheDir := newConfig(t, server.CertFile()), t.TempDir()
	config.Cache, config.AllowLocal = cache.Open(cacheDir), true
	f := newRun(t, config, server)

	var texts []string
	for name, want := range map[string]string{"relative": "zip", "body": "zip", "signed": "zip", "git": "git"} {
		call := request("acme/"+name+"/aws//b", "")
		call.Engine = provider.OpenTofu
		texts = append(texts, wantMark(t, f, call, want).ID)
		wantMark(t, New(offline(config)), call, want)
	}
	for name, part := range map[string]string{"untagged": "no tag", "expired": "404", "disk": "this machine's disk", "bucket": "s3 sources"} {
		texts = append(texts, wantUnread(t, f, "acme/"+name+"/aws", part))
	}
	wantNowhere(t, "secret", cacheDir, strings.Join(texts, "\n"))
}

func TestRegistryIsAskedOnlyWhatMayHaveChanged(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	publish(server, "1.0.0")
	config := newConfig(t, server.CertFile())
	wantVersion := func(f *Fetcher, constraint, want string) {
		t.Helper()
		if pkg := wantMark(t, f, request("acme/net/aws", constraint), "net"); pkg.Version != want {
			t.Errorf("%q: got %s, want %s", constraint, pkg.Version, want)
		}
	}
	wantRequests := func(what string, want int) {
		t.Helper()
		if server.Count() != want {
			t.Errorf("%s: want %d requests, got %v", what, want, server.Requests())
		}
		server.ResetRequests()
	}

	f := newRun(t, config, server)
	var callers sync.WaitGroup
	for range 10 {
		for _, constraint := range []string{"", "~> 1.0", "1.0.0"} {
			callers.Go(func() { wantVersion(f, constraint, "1.0.0") })
		}
	}
	callers.Wait()
	wantRequests("cold", 3)
	wantVersion(newRun(t, config, server), "= 1.0.0", "1.0.0")
	wantRequests("an exact version, warm", 0)
	wantVersion(newRun(t, config, server), "~> 1.0", "1.0.0")
	wantRequests("a range, warm", 1)

	publish(server, "1.1.0")
	wantVersion(New(offline(config)), "~> 1.0", "1.0.0")
	wantFailure(t, New(offline(config)), request("acme/net/aws", "1.1.0"), false, "offline")
	wantVersion(newRun(t, config, server), "1.1.0", "1.1.0")
	wantVersion(New(offline(config)), "~> 1.0", "1.1.0")

	server.Close()
	wantFailure(t, newRun(t, config, server), request("acme/net/aws", "~> 1.0"), false, "")
}

func TestOnlyAPublicRegistryIsBelievedToLackAModule(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	server.AddHost("private.example.test")
	publish(server, "1.0.0")
	server.Inject(registrytest.Fault{Path: "/download", Status: http.StatusNotFound})
	f := newRun(t, newConfig(t, server.CertFile()), server)
	wantInvalid(t, f, "acme/absent/aws", "registry.terraform.io: it has no module acme/absent/aws")
	wantInvalid(t, f, "registry.opentofu.org/acme/absent/aws", "no module acme/absent/aws")
	wantInvalid(t, f, "acme/net/aws", "no version 1.0.0")
	wantUnread(t, f, "private.example.test/acme/absent/aws", "set TF_TOKEN_private_example_test")
}
