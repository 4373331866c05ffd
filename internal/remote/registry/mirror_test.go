package registry_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func mirror(place string) func(*registry.Config) {
	return func(config *registry.Config) { config.Mirror = place }
}

func mirroredLinux(p *registrytest.Published) provider.Package {
	return provider.Package{H1: p.H1(linux), ZH: p.ZH(linux), Source: provider.Mirrored}
}

func TestNetworkMirror(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Platforms: []string{linux}})
	f.RequireToken(f.Host(), "mirror")
	f.env["TF_TOKEN_"+f.Host()], f.env["TF_TOKEN_registry_terraform_io"] = "mirror", "origin"
	ctx, release := t.Context(), id(widget, "1.0.0")

	client := f.run(mirror(strings.TrimSuffix(f.MirrorURL(), "/")))
	wantEqual(t, "listings", fmt.Sprint(must(client.Versions(ctx, release.Address))), "[{1.0.0 [] <nil>}]")
	got := must(client.Release(ctx, release))
	wantEqual(t, "trust", got.Trust, provider.FromMirror)
	wantEqual(t, "checksums", got.Checksums, nil)
	wantEqual(t, "packages", got.Packages, map[provider.Platform]provider.Package{platform(linux): {}})
	wantEqual(t, "package", must(client.Package(ctx, release, platform(linux))), mirroredLinux(published))
	var tokens []string
	for _, request := range f.Requests() {
		tokens = append(tokens, request.Authorization)
	}
	wantEqual(t, "tokens", tokens, []string{"Bearer mirror", "Bearer mirror", ""})
	wantFault(t, second(client.Package(ctx, release, platform("darwin_arm64"))), provider.Unpublished)
	wantFault(t, second(client.Release(ctx, id(widget, "2.0.0"))), provider.NotFound, "no version 2.0.0")
	wantFault(t, second(client.Versions(ctx, address("acme/other"))), provider.NotFound, "add it to the mirror")

	warm := must(f.run(mirror(f.MirrorURL()), offline).Release(ctx, release))
	wantEqual(t, "cached package", warm.Packages[platform(linux)], mirroredLinux(published))
	wantFault(t, second(f.run(offline).Release(ctx, release)), provider.NotCached)
	wantEqual(t, "the origin's package", must(f.run().Release(ctx, release)).Packages[platform(linux)], provider.Package{ZH: published.ZH(linux)})
}

func TestAMirrorsPackageMustFitItsListing(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Flaw: registrytest.TamperedZip})
	_, err := f.run(mirror(f.MirrorURL())).Package(t.Context(), id(widget, "1.0.0"), platform(linux))
	wantFault(t, err, provider.Untrusted, string(published.H1(linux)), string(published.FalseH1For(linux)))
}

func TestFreshReleaseSeesAMirrorChange(t *testing.T) {
	for _, unlisted := range []bool{false, true} {
		t.Run(fmt.Sprint("unlisted hashes ", unlisted), func(t *testing.T) {
			f := newFixture(t)
			release := id(widget, "1.0.0")
			f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", NoPackages: unlisted})
			must(f.run(mirror(f.MirrorURL())).Package(t.Context(), release, platform(linux)))
			anew := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", NoPackages: unlisted, Build: "2"})
			client := f.run(mirror(f.MirrorURL()))
			wantEqual(t, "known", must(client.FreshRelease(t.Context(), release)).Packages[platform(linux)], provider.Package{})
			wantEqual(t, "package", must(client.Package(t.Context(), release, platform(linux))), mirroredLinux(anew))
		})
	}
}

func TestFolderMirror(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Files: map[string][]byte{"docs/a.txt": []byte("a")}})
	dir := t.TempDir()
	home := filepath.Join(dir, "registry.terraform.io", "acme", "widget")
	writeFile(t, filepath.Join(home, "index.json"), nil)
	writeFile(t, filepath.Join(home, published.Filename(linux)), published.Zip(linux))
	writeFile(t, filepath.Join(home, published.Filename("linux_arm64")), []byte("not a zip"))
	for name, content := range published.Contents("darwin_arm64") {
		writeFile(t, filepath.Join(home, "1.0.0", "darwin_arm64", name), content)
	}
	ctx, release := t.Context(), id(widget, "1.0.0")
	for range 2 {
		client := f.run(mirror(dir), offline)
		wantEqual(t, "listings", fmt.Sprint(must(client.Versions(ctx, release.Address))), "[{1.0.0 [darwin_arm64 linux_amd64 linux_arm64] <nil>}]")
		wantEqual(t, "trust", must(client.FreshRelease(ctx, release)).Trust, provider.FromMirror)
		wantEqual(t, "packed", must(client.Package(ctx, release, platform(linux))), mirroredLinux(published))
		wantEqual(t, "unpacked", must(client.Package(ctx, release, platform("darwin_arm64"))), provider.Package{H1: published.H1("darwin_arm64"), Source: provider.Mirrored})
		wantFault(t, second(client.Package(ctx, release, platform("linux_arm64"))), provider.Untrusted, "not a zip")
		wantFault(t, second(client.Package(ctx, release, platform("darwin_amd64"))), provider.Unpublished)
		wantFault(t, second(client.Release(ctx, id(widget, "2.0.0"))), provider.NotFound)
		wantFault(t, second(client.Release(ctx, id("acme/other", "1.0.0"))), provider.NotFound)
	}

	anew := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Build: "2"})
	writeFile(t, filepath.Join(home, anew.Filename(linux)), anew.Zip(linux))
	wantEqual(t, "replaced", must(f.run(mirror(dir)).Package(ctx, release, platform(linux))), mirroredLinux(anew))
	wantEqual(t, "requests", f.Count(), 0)
}

func TestBadMirrors(t *testing.T) {
	for _, place := range []string{"http://secret@mirror.example.test/", "https://secret@", "https://secret%zz/", filepath.Join(t.TempDir(), "absent")} {
		if _, err := registry.New(registry.Config{Mirror: place}); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", place, err)
		}
	}
}
