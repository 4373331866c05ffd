package cli_test

import (
	"context"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// withFlawedGadget writes a root whose acme/gadget has a flaw, and a later one with only the sound acme/widget.
func withFlawedGadget(w *world, release registrytest.Release) (gadget, widget *registrytest.Published) {
	release.Source, release.Version = "acme/gadget", "1.0.0"
	gadget, widget = w.registry.Publish(release), w.widget("darwin_arm64")
	w.Write(files{
		"first/main.tf": root("acme/gadget", "1.0.0"),
		"first/" + lock: locked(entry(tfHost+"/acme/gadget", "1.0.0", "1.0.0", gadget.Hashes("darwin_arm64")...)),
	})
	return gadget, widget
}

func TestUntrustedReleaseIsNotLockedAndStopsNoOtherRoot(t *testing.T) {
	for name, tc := range map[string]struct {
		flaw      registrytest.Flaw
		platforms string
	}{
		"bad signature":  {flaw: registrytest.BadSignature},
		"no key":         {flaw: registrytest.NoKey},
		"another shasum": {flaw: registrytest.WrongShasum},
		"tampered zip":   {registrytest.TamperedZip, " " + strings.Join(four, " ")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			_, widget := withFlawedGadget(w, registrytest.Release{Flaw: tc.flaw})
			w.json("fix").is(1, "error untrusted-package first/LOCK:4"+tc.platforms).changed("prod/" + lock).says("acme/gadget 1.0.0 cannot be trusted")
			w.holds("prod/"+lock, widgetLock(widget.Hashes(four...)...))
		})
	}
}

func TestPassingTroubleIsOvercome(t *testing.T) {
	for name, tc := range map[string]struct {
		release registrytest.Release
		fault   registrytest.Fault
		note    string
	}{
		"expired key":              {release: registrytest.Release{Flaw: registrytest.ExpiredKey}, note: "has since expired"},
		"a folder in the zip":      {release: registrytest.Release{Files: map[string][]byte{"docs/": nil, "docs/a.txt": []byte("a")}}},
		"relative and signed URLs": {release: registrytest.Release{RelativeLinks: true}},
		"one 429 for each URL":     {fault: registrytest.Fault{Status: 429, RetryAfter: "0", Times: 1}},
		"a download cut once":      {fault: registrytest.Fault{Kind: registrytest.Package, Cut: true, Times: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			gadget, _ := withFlawedGadget(w, tc.release)
			if tc.fault.Times > 0 {
				w.registry.Inject(tc.fault)
			}
			o := w.mends("first/"+lock, locked(full(gadget, "1.0.0"))).says(tc.note)
			if strings.Contains(o.stdout+o.stderr, registrytest.SignedQuery) {
				t.Errorf("a signed query is shown:\n%s%s", o.stdout, o.stderr)
			}
		})
	}
}

func TestKeylessReleaseIsAcceptedFromOpenTofusRegistryForOpenTofuOnly(t *testing.T) {
	w := newWorld(t)
	w.registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Flaw: registrytest.NoKey})
	w.Write(files{"prod/main.tf": root(tofuHost+"/acme/widget", "~> 2.4")})
	w.json("fix", "--engine", "terraform").is(1, "error missing-lock prod/main.tf:1", "error untrusted-package prod/main.tf:5").changed()
	w.json("fix", "--engine", "tofu").is(0).changed("prod/" + lock).says("is not signed")
}

func TestFalseReportedHash(t *testing.T) {
	w := newWorld(t)
	release := w.registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Flaw: registrytest.FalseH1})
	tofuLock := func(platforms ...string) string {
		return tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(platforms...)...))
	}
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuLock(four...)})
	w.json("check").is(0).says("reports a false h1")

	w.forgetCache()
	w.Write(files{"prod/" + lock: tofuLock()})
	w.mends("prod/"+lock, tofuLock(four...), "--verify", "download")

	w.Write(files{"prod/" + lock: strings.Replace(tofuLock(four...), string(release.H1("linux_amd64")), string(release.FalseH1For("linux_amd64")), 1)})
	w.json("fix", "--verify", "download").is(1, "error unknown-hash prod/LOCK:4").changed()
}

func TestExtraH1IsFoundByVerifyAll(t *testing.T) {
	w := newWorld(t)
	release := w.widget(registrytest.DefaultPlatforms()...)
	w.json("check", "--verify", "all").is(0)

	w.forgetCache()
	w.widgetRoot("prod", append(release.Hashes(four...), bogusH1)...)
	w.json("check").is(0)
	w.json("fix", "--verify", "all").is(1, "error unknown-hash prod/LOCK:4").says(string(bogusH1)).changed()
}

func TestMoreStrayHashesThanPlatformsAreFoundAtAnyLevel(t *testing.T) {
	w := newWorld(t)
	release := w.widget()
	w.widgetRoot("prod", append(release.Hashes(registrytest.DefaultPlatforms()...), bogusH1)...)
	w.json("check").is(1, "error unknown-hash prod/LOCK:4").says("locked: " + string(bogusH1) + `"`)
}

func TestRightHashesAreNeverAppendedToWrongOnes(t *testing.T) {
	w := newWorld(t)
	release := w.widget()
	w.widgetRoot("prod", bogusH1)
	w.widgetRoot("stale", append(release.Hashes("linux_amd64"), bogusZH)...)
	w.widgetRoot("windows", release.H1("windows_amd64"))
	w.json("fix").is(1, "error unknown-hash prod/LOCK:4", "error unknown-hash stale/LOCK:4").changed("windows/" + lock)
}

func TestReleaseThatWasPublishedAgain(t *testing.T) {
	w := newWorld(t)
	old := w.widget(four...)
	w.json("check").is(0)

	renewed := w.registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Build: "second"})
	w.widgetRoot("renewed", renewed.Hashes(four...)...)
	w.json("fix").is(1, "error unknown-hash prod/LOCK:4").changed().says(string(old.Checksums()[0]), string(renewed.Checksums()[0]))
}

func TestRefusalOfOneHostStopsNoOtherProvider(t *testing.T) {
	w := newWorld(t)
	const private = "registry.example.test/acme/inner"
	inner, widget := w.publish(private, "1.0.0"), w.publish("acme/widget", "2.4.0")
	w.registry.RequireToken("registry.example.test", "s3cret")
	kept := entry(private, "1.0.0", "1.0.0", inner.Hashes(four...)...)
	w.Write(files{
		"prod/main.tf": root("acme/widget", "~> 2.4", private, "1.0.0"),
		"prod/" + lock: locked(kept, entry(tfHost+"/acme/widget", "2.4.0", "~> 2.4", widget.Hashes("darwin_arm64")...)),
	})
	w.json("fix").is(3, "error unchecked").says("TF_TOKEN_registry_example_test")
	w.holds("prod/"+lock, locked(kept, full(widget, "~> 2.4")))

	w.env["TF_TOKEN_registry_example_test"] = "s3cret"
	w.forgetCache()
	w.json("check").is(0)
	for _, request := range w.registry.Requests() {
		if request.Authorization != "" && !strings.Contains(request.Path, "registry.example.test") {
			t.Errorf("the token went to %s", request.Path)
		}
	}
}

func TestFailingRegistryIsOneFindingAndNeverAMissingPlatform(t *testing.T) {
	w := newWorld(t)
	release := w.widget(four...)
	w.widgetRoot("test", release.Hashes(four...)...)
	w.registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.json("check").is(3, "error unchecked").says("503")
	w.json("check", "--fail-on", "never").is(0, "error unchecked")

	w.widgetRoot("test", release.Hashes("linux_amd64")...)
	w.json("check").is(1, "error unchecked", "error missing-platform test/LOCK:4")
}

func TestLockIsNotCreatedWithoutEveryProvider(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/widget", "2.4.0")
	w.publish("acme/gadget", "1.0.0")
	w.registry.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "gadget_1.0.0_linux_arm64", Status: 404})
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4", "acme/gadget", "1.0.0")})
	w.json("fix").is(1, "error unchecked", "error missing-lock prod/main.tf:1").changed()
}

func TestStalledDownloadEndsAtTheTimeoutWithTheRestMended(t *testing.T) {
	w := newWorld(t)
	_, widget := withFlawedGadget(w, registrytest.Release{})
	w.json("check", "prod")
	w.registry.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "gadget", Stall: true})
	w.json("fix", "--timeout", "1s", "--fail-on", "never").
		is(3, "error unchecked", "error missing-platform first/LOCK:4").says("timeout of 1s")
	w.holds("prod/"+lock, widgetLock(widget.Hashes(four...)...))
}

func TestInterruptedRunStillReports(t *testing.T) {
	w := newWorld(t)
	w.widget("darwin_arm64")
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	got := w.runUntil(ctx, "check")
	contains(t, got.stdout, "[missing-platform]", "[unchecked]", "what was finished")
	if got.code != 3 {
		t.Errorf("%+v", got)
	}
}

func TestMirror(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.mends("prod/"+lock, widgetLock(release.Hashes(four...)...), "--mirror", w.registry.MirrorURL())

	w.widgetRoot("prod", release.Hashes("darwin_arm64")...)
	for _, platform := range four {
		w.Write(files{"../mirror/" + tfHost + "/acme/widget/" + release.Filename(platform): string(release.Zip(platform))})
	}
	swapped := registrytest.Zip(map[string][]byte{"terraform-provider-widget": []byte("something else")})
	w.Write(files{"../mirror/" + tfHost + "/acme/widget/" + release.Filename("linux_arm64"): string(swapped)})
	w.json("fix", "--mirror", "../mirror", "--offline").is(1, "error untrusted-package prod/LOCK:4 linux_arm64").changed()
}
