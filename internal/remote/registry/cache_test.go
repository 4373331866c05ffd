package registry_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestAWarmCacheNeedsNoRequest(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0"})
	f.wantPackage(f.run(), widget, published, linux)
	f.Publish(registrytest.Release{Source: widget, Version: "1.1.0"})

	for _, client := range []*registry.Client{f.run(), f.run(offline)} {
		release := must(client.Release(t.Context(), id(widget, "1.0.0")))
		wantEqual(t, "package", release.Packages[platform(linux)], computed(published, linux))
		wantEqual(t, "known versions", len(must(client.KnownVersions(t.Context(), address(widget)))), 1)
		f.wantPackage(client, widget, published, linux)
	}
	wantEqual(t, "offline versions", len(must(f.run(offline).Versions(t.Context(), address(widget)))), 1)
	wantEqual(t, "fresh versions", len(must(f.run().Versions(t.Context(), address(widget)))), 2)

	client := f.run()
	must(client.Release(t.Context(), id(widget, "1.0.0")))
	must(client.KnownVersions(t.Context(), address(widget)))
	f.wantPackage(client, widget, published, linux)
	wantEqual(t, "requests", f.Count(), 0)
	f.wantPackage(client, widget, published, "darwin_arm64")
	wantEqual(t, "requests for one more platform", f.Count(), 2)
}

func TestOfflineAsksNobody(t *testing.T) {
	f := newFixture(t)
	f.PublishAny("1.0.0", "2.0.0")
	must(f.run().Release(t.Context(), id(widget, "1.0.0")))
	client, ctx := f.run(offline), t.Context()
	for _, err := range []error{
		second(client.Versions(ctx, address("acme/other"))),
		second(client.Release(ctx, id(widget, "2.0.0"))),
		second(client.Release(ctx, id(widget, "3.0.0"))),
		second(client.FreshRelease(ctx, id(widget, "1.0.0"))),
		second(client.Package(ctx, id(widget, "1.0.0"), platform(linux))),
		second(client.ModuleVersions(ctx, provider.Terraform, module("acme/net/aws"))),
	} {
		wantFault(t, err, provider.NotCached, "registry.terraform.io")
	}
	must(client.Release(ctx, id(widget, "1.0.0")))
	wantEqual(t, "requests", f.Count(), 0)
}

func second[T any](_ T, err error) error { return err }

func TestFreshReleaseRenewsTheCache(t *testing.T) {
	f := newFixture(t)
	old := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Platforms: []string{linux}})
	f.wantPackage(f.run(), widget, old, linux)
	anew := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Build: "2"})

	client := f.run()
	f.wantPackage(client, widget, old, linux)
	for range 2 {
		wantEqual(t, "checksums", must(client.FreshRelease(t.Context(), id(widget, "1.0.0"))).Checksums, anew.Checksums())
	}
	wantEqual(t, "requests", f.Count(), 4)
	f.wantPackage(client, widget, anew, linux)
	f.wantPackage(client, widget, anew, "darwin_arm64")
	wantEqual(t, "cached checksums", must(f.run(offline).Release(t.Context(), id(widget, "1.0.0"))).Checksums, anew.Checksums())
}

func TestARepublishedPackageIsNotMixedWithTheCachedRelease(t *testing.T) {
	f := newFixture(t)
	old := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0"})
	must(f.run().Release(t.Context(), id(widget, "1.0.0")))
	anew := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Build: "2"})

	client := f.run()
	for _, name := range []string{linux, "darwin_arm64"} {
		_, err := client.Package(t.Context(), id(widget, "1.0.0"), platform(name))
		wantFault(t, err, provider.Untrusted, "published anew", string(old.ZH(name)), string(anew.ZH(name)))
	}
	f.wantPackage(f.run(), widget, anew, linux)
}

func TestHostBlockTargetsDoNotShareEntries(t *testing.T) {
	f := newFixture(t)
	f.wantPackage(f.run(), widget, f.Publish(registrytest.Release{Source: widget, Version: "1.0.0"}), linux)
	other := registrytest.New(t)
	f.env = other.Env()
	f.wantPackage(f.run(), widget, other.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Build: "other"}), linux)
	f.env = nil
	wantFault(t, second(f.run(offline).Release(t.Context(), id(widget, "1.0.0"))), provider.NotCached)
}

func TestADamagedOrUnwritableCacheOnlyCostsTime(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0"})
	f.wantPackage(f.run(), widget, published, linux)
	for _, entry := range must(filepath.Glob(filepath.Join(f.cacheDir, "*", "*", "*"))) {
		content := strings.NewReplacer(string(published.H1(linux)), string(published.FalseH1For(linux)), linux, "plan9_386").Replace(string(must(os.ReadFile(entry))))
		writeFile(t, entry, []byte(content))
	}
	f.wantPackage(f.run(), widget, published, linux)

	f.cacheDir = f.CertFile()
	client := f.run()
	f.wantPackage(client, widget, published, linux)
	if warnings := client.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "cache-dir") {
		t.Errorf("warnings: %q", warnings)
	}
}
