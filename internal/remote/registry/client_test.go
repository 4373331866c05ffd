package registry_test

import (
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	widget     = "acme/widget"
	tofuWidget = "registry.opentofu.org/acme/widget"
)

// fixture is a registry, and a cache that outlasts the runs against it.
type fixture struct {
	*registrytest.Server
	t        *testing.T
	env      map[string]string
	cacheDir string
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return newSerialFixture(t)
}

func newSerialFixture(t *testing.T) *fixture {
	server := registrytest.New(t)
	return &fixture{Server: server, t: t, env: server.Env(), cacheDir: t.TempDir()}
}

// run returns the client of a new run, and forgets the requests so far.
func (f *fixture) run(changes ...func(*registry.Config)) *registry.Client {
	f.t.Helper()
	f.ResetRequests()
	config := registry.Config{
		Web:   httpclient.New(httpclient.Config{Env: f.env, RetryWait: time.Millisecond, MaxRetryAfter: time.Millisecond}),
		Cache: cache.Open(f.cacheDir), Env: maps.Clone(f.env), TempDir: f.t.TempDir(),
	}
	for _, change := range changes {
		change(&config)
	}
	return must(registry.New(config))
}

func offline(config *registry.Config) { config.Offline = true }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func address(source string) provider.Address {
	return must(provider.ParseAddress(source, provider.Terraform))
}

func id(source, version string) provider.ReleaseID {
	return provider.ReleaseID{Address: address(source), Version: must(provider.ParseVersion(version))}
}

func platform(name string) provider.Platform { return must(provider.ParsePlatform(name)) }

func computed(p *registrytest.Published, name string) provider.Package {
	return provider.Package{H1: p.H1(name), ZH: p.ZH(name), Source: provider.Computed}
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantFault(t *testing.T, err error, kind provider.ErrorKind, texts ...string) {
	t.Helper()
	var fault *provider.Error
	if !errors.As(err, &fault) || fault.Kind != kind {
		t.Fatalf("got %#v, want a fault of kind %d", err, kind)
	}
	for _, text := range texts {
		if !strings.Contains(fault.Error(), text) {
			t.Errorf("%q does not say %q", fault, text)
		}
	}
}

func (f *fixture) wantPackage(client *registry.Client, source string, p *registrytest.Published, name string) {
	f.t.Helper()
	got, err := client.Package(f.t.Context(), id(source, p.Version), platform(name))
	if err != nil {
		f.t.Errorf("%s for %s: %v", source, name, err)
	}
	wantEqual(f.t, "package", got, computed(p, name))
}

func TestManyRootsShareEachRequest(t *testing.T) {
	f := newFixture(t)
	source := f.Host() + "/acme/widget"
	published := f.Publish(registrytest.Release{Source: source, Version: "1.0.0"})
	client := f.run()
	var roots sync.WaitGroup
	for range 30 {
		for _, name := range published.Platforms[:4] {
			roots.Go(func() { f.wantPackage(client, source, published, name) })
		}
	}
	roots.Wait()
	counts := map[registrytest.Kind]int{}
	for _, request := range f.Requests() {
		counts[request.Kind]++
	}
	wantEqual(t, "requests", counts, map[registrytest.Kind]int{
		registrytest.Discovery: 1, registrytest.Versions: 1, registrytest.Metadata: 4,
		registrytest.Checksums: 1, registrytest.Signature: 1, registrytest.Package: 4,
	})
}
