package registry_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const linux = "linux_amd64"

func TestAReleaseHasEveryChecksumAndNoDownload(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Platforms: []string{"darwin_arm64", linux}})
	release := must(f.run().Release(t.Context(), id("Acme/Widget", "1.0.0")))
	wantEqual(t, "trust", release.Trust, provider.Signed)
	wantEqual(t, "checksums, with the manifest's", len(release.Checksums), 3)
	wantEqual(t, "checksums", release.Checksums, published.Checksums())
	wantEqual(t, "packages", release.Packages, map[provider.Platform]provider.Package{
		platform("darwin_arm64"): {ZH: published.ZH("darwin_arm64")}, platform(linux): {ZH: published.ZH(linux)},
	})
	wantEqual(t, "requests", f.Count(), 4)
}

func TestPublishedPlatforms(t *testing.T) {
	for name, release := range map[string]registrytest.Release{
		"an unusual one only":    {Platforms: []string{"freebsd_386"}},
		"signed but not served":  {Platforms: []string{"darwin_arm64"}, Unserved: []string{linux}},
		"not named in the list":  {Platforms: []string{"darwin_amd64", "freebsd_386"}, NoPlatformList: true},
		"in a prerelease's name": {Platforms: []string{"darwin_arm64", "linux_arm"}, Version: "1.0.0-rc1+linux"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			if release.Source = widget; release.Version == "" {
				release.Version = "1.0.0"
			}
			published, client := f.Publish(release), f.run()
			got := must(client.Release(t.Context(), id(widget, release.Version)))
			wantEqual(t, "platforms", provider.PlatformNames(got.Platforms()), release.Platforms)
			wantEqual(t, "checksums", got.Checksums, published.Checksums())
			_, err := client.Package(t.Context(), got.ID, platform(linux))
			wantFault(t, err, provider.Unpublished, "acme/widget", linux)
			f.wantPackage(client, widget, published, release.Platforms[0])
		})
	}
}

func TestVersions(t *testing.T) {
	f := newFixture(t)
	f.Inject(registrytest.Fault{Kind: registrytest.Versions, Path: "/widget/", Body: `{"versions": [
		{"version": "1.10.0", "platforms": [{"os": "linux", "arch": "amd64"}, {"os": "../", "arch": ""}]},
		{"version": "latest"}, {"version": "99999999999999999999999.0.0"}, {"version": "1.9.0"}, {"version": "1.9.0"}]}`})
	client := f.run()
	wantEqual(t, "listings", fmt.Sprint(must(client.Versions(t.Context(), address(widget)))), "[{1.9.0 [] <nil>} {1.10.0 [linux_amd64] <nil>}]")
	_, err := client.Release(t.Context(), id(widget, "2.0.0"))
	wantFault(t, err, provider.NotFound, "registry.terraform.io: it has no version 2.0.0 of acme/widget")
	_, err = client.Release(t.Context(), id("hashicorp/ibm", "1.0.0"))
	wantFault(t, err, provider.NotFound, "it has no provider hashicorp/ibm")
}

func TestFlawedReleases(t *testing.T) {
	for name, c := range map[string]struct {
		source  string
		flaw    registrytest.Flaw
		enforce bool
		trust   provider.Trust
		fault   string
	}{
		"bad signature":             {source: widget, flaw: registrytest.BadSignature, fault: "no good signature"},
		"bad signature on OpenTofu": {source: tofuWidget, flaw: registrytest.BadSignature, fault: "no good signature"},
		"expired key":               {source: widget, flaw: registrytest.ExpiredKey, trust: provider.SignedByExpiredKey},
		"no key":                    {source: widget, flaw: registrytest.NoKey, fault: "no signing key"},
		"no key on a private host":  {source: "registry.example.test/acme/widget", flaw: registrytest.NoKey, fault: "no signing key"},
		"no key on OpenTofu":        {source: tofuWidget, flaw: registrytest.NoKey, trust: provider.Keyless},
		"no key though enforced":    {source: tofuWidget, flaw: registrytest.NoKey, enforce: true, fault: "no signing key"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.Publish(registrytest.Release{Source: c.source, Version: "1.0.0", Flaw: c.flaw})
			// An earlier run, which enforced nothing, must not change the verdict.
			_, _ = f.run().Release(t.Context(), id(c.source, "1.0.0"))
			f.env["OPENTOFU_ENFORCE_GPG_VALIDATION"] = fmt.Sprint(c.enforce)
			client := f.run()
			release, err := client.Release(t.Context(), id(c.source, "1.0.0"))
			_, packageErr := client.Package(t.Context(), id(c.source, "1.0.0"), platform(linux))
			wantEqual(t, "trust", release.Trust, c.trust)
			if c.fault != "" {
				wantFault(t, err, provider.Untrusted, c.fault, "acme/widget 1.0.0")
				wantFault(t, packageErr, provider.Untrusted, c.fault)
				wantEqual(t, "downloads", f.Count(registrytest.Package), 0)
			} else if packageErr != nil {
				t.Error(packageErr)
			}
		})
	}
}

func TestAnExpiredKeyExcusesNoAlteredChecksums(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Flaw: registrytest.ExpiredKey})
	f.Inject(registrytest.Fault{Kind: registrytest.Checksums, Body: string(published.ZH(linux)[3:]) + "  " + published.Filename(linux) + "\n"})
	_, err := f.run().Release(t.Context(), id(widget, "1.0.0"))
	wantFault(t, err, provider.Untrusted, "no good signature")
}

func TestAShasumThatIsNotSignedShowsBothValues(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Flaw: registrytest.WrongShasum})
	_, err := f.run().Release(t.Context(), id(widget, "1.0.0"))
	wantFault(t, err, provider.Untrusted, "it gives zh:", "checksums say "+string(published.ZH(linux)))
}

func TestAnObsoleteProtocolIsRefused(t *testing.T) {
	f := newFixture(t)
	f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Protocols: []string{"4"}})
	_, err := f.run().Release(t.Context(), id(widget, "1.0.0"))
	wantFault(t, err, provider.Untrusted, "plugin protocol")
}

func TestReportedHashes(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Flaw: registrytest.FalseH1, PackagesEverywhere: true})
	known := func(source string) provider.Package {
		return must(f.run().Release(t.Context(), id(source, "1.0.0"))).Packages[platform(linux)]
	}
	zh, lie := published.ZH(linux), published.FalseH1For(linux)
	wantEqual(t, "on Terraform's registry", known(widget), provider.Package{ZH: zh})
	wantEqual(t, "on OpenTofu's", known(tofuWidget), provider.Package{ZH: zh, H1: lie, ReportedH1: lie, Source: provider.Reported})
	wantEqual(t, "downloads", f.Count(registrytest.Package), 0)

	f.env["OPENTOFU_ENFORCE_GPG_VALIDATION"] = "true"
	wantEqual(t, "when signatures are enforced", known(tofuWidget), provider.Package{ZH: zh})
	delete(f.env, "OPENTOFU_ENFORCE_GPG_VALIDATION")

	truth := provider.Package{ZH: zh, H1: published.H1(linux), ReportedH1: lie, Source: provider.Computed}
	wantEqual(t, "computed", must(f.run().Package(t.Context(), id(tofuWidget, "1.0.0"), platform(linux))), truth)
	wantEqual(t, "in the next run", known(tofuWidget), truth)
}

func TestATamperedPackageIsNeverRetriedOrCached(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Flaw: registrytest.TamperedZip})
	f.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "darwin", Body: "not even a zip"})
	for _, name := range []string{linux, linux, "darwin_arm64"} {
		client := f.run()
		for range 2 {
			_, err := client.Package(t.Context(), id(widget, "1.0.0"), platform(name))
			wantFault(t, err, provider.Untrusted, "acme/widget 1.0.0 for "+name, string(published.ZH(name)))
		}
		wantEqual(t, "downloads", f.Count(registrytest.Package), 1)
	}
}

func TestPackageContents(t *testing.T) {
	f := newFixture(t)
	folders := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Files: map[string][]byte{"docs/": nil, "docs/a.txt": []byte("a")}})
	f.Publish(registrytest.Release{Source: widget, Version: "2.0.0", Files: map[string][]byte{"../escape": nil}})
	client := f.run()
	want := provider.Package{H1: folders.H1(linux), ArchiveH1: folders.ArchiveH1(linux), ZH: folders.ZH(linux), Source: provider.Computed}
	wantEqual(t, "package", must(client.Package(t.Context(), id(widget, "1.0.0"), platform(linux))), want)
	_, err := client.Package(t.Context(), id(widget, "2.0.0"), platform(linux))
	wantFault(t, err, provider.Untrusted, "acme/widget 2.0.0", "unsafe path")
}

func TestPassingFaultsAreRetried(t *testing.T) {
	for name, fault := range map[string]registrytest.Fault{
		"429 twice on every URL": {Status: http.StatusTooManyRequests, RetryAfter: "86400", Times: 2},
		"502 once":               {Status: http.StatusBadGateway, Times: 1},
		"every reply cut once":   {Cut: true, Times: 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			source := f.Host() + "/acme/widget"
			published := f.Publish(registrytest.Release{Source: source, Version: "1.0.0"})
			f.Inject(fault)
			f.wantPackage(f.run(), source, published, linux)
			wantEqual(t, "requests", f.Count(), 6*(fault.Times+1))
		})
	}
}

func TestANetworkFaultSaysNothingAboutTheProvider(t *testing.T) {
	faults := []registrytest.Fault{
		{Kind: registrytest.Discovery, Status: http.StatusNotFound}, {Kind: registrytest.Checksums, Status: http.StatusNotFound},
		{Kind: registrytest.Signature, Status: http.StatusNotFound}, {Kind: registrytest.Package, Status: http.StatusNotFound},
		{Kind: registrytest.Discovery, Body: "<html>"}, {Kind: registrytest.Versions, Body: "{}"}, {Kind: registrytest.Metadata, Body: "{}"},
		{Kind: registrytest.Package, Cut: true},
	}
	for _, kind := range []registrytest.Kind{registrytest.Discovery, registrytest.Versions, registrytest.Metadata, registrytest.Checksums, registrytest.Signature, registrytest.Package} {
		faults = append(faults, registrytest.Fault{Kind: kind, Status: http.StatusServiceUnavailable})
	}
	f := newFixture(t)
	source := f.Host() + "/acme/widget"
	f.Publish(registrytest.Release{Source: source, Version: "1.0.0", RelativeLinks: true})
	f.cacheDir = ""
	for _, fault := range faults {
		f.Heal()
		f.Inject(fault)
		_, err := f.run().Package(t.Context(), id(source, "1.0.0"), platform(linux))
		wantFault(t, err, provider.Unreachable, f.Host())
		if strings.Contains(err.Error(), "X-Signature") {
			t.Errorf("%v shows the signed query", err)
		}
	}
}

func TestAFaultyProviderSparesTheNext(t *testing.T) {
	f := newFixture(t)
	f.PublishAny("1.0.0")
	f.Inject(registrytest.Fault{Path: "/broken/", Status: http.StatusServiceUnavailable})
	client := f.run()
	_, err := client.Release(t.Context(), id("acme/broken", "1.0.0"))
	wantFault(t, err, provider.Unreachable, "registry.terraform.io: it answered 503")
	f.wantPackage(client, widget, f.Lookup(widget, "1.0.0"), linux)
}

func TestRelativeSignedLinksLeaveNoTrace(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", RelativeLinks: true})
	f.env["TF_TOKEN_registry_terraform_io"] = "5ec2e7"
	f.wantPackage(f.run(), widget, published, linux)
	entries := must(filepath.Glob(filepath.Join(f.cacheDir, "*", "*", "*")))
	wantEqual(t, "cache entries", len(entries), 5)
	for _, entry := range entries {
		if content := string(must(os.ReadFile(entry))); strings.Contains(content, "5ec2e7") {
			t.Errorf("the cache holds a secret: %s", content)
		}
	}
}

func TestACancelledCallLeavesNoVerdict(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", Binary: make([]byte, 3<<20), Platforms: []string{linux}})
	f.Inject(registrytest.Fault{Kind: registrytest.Package, Stall: true, Times: 1})
	ctx, cancel := context.WithCancel(t.Context())
	var reports []registry.Progress
	client := f.run(func(config *registry.Config) {
		config.Progress = func(p registry.Progress) { reports = append(reports, p); cancel() }
	})
	if _, err := client.Package(ctx, id(widget, "1.0.0"), platform(linux)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	wantEqual(t, "the failed download finished", reports[len(reports)-1].Finished, true)

	reports = nil
	f.wantPackage(client, widget, published, linux)
	size := int64(len(published.Zip(linux)))
	wantEqual(t, "reports", len(reports), 5)
	if want := (registry.Progress{Release: id(widget, "1.0.0"), Platform: platform(linux), Done: size, Total: size, Finished: true}); slices.Index(reports, want) != 4 {
		t.Errorf("got %v, want it to end with %v", reports, want)
	}
}
