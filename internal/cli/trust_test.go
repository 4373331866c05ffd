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
	gadget, widget = w.Registry.Publish(release), w.Widget("darwin_arm64")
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
			w.JSON("fix").Is(1, "error untrusted-package first/LOCK:4"+tc.platforms).Changed("prod/" + lock).Says("acme/gadget 1.0.0 cannot be trusted")
			w.Holds("prod/"+lock, widgetLock(widget.Hashes(four...)...))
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
				w.Registry.Inject(tc.fault)
			}
			o := w.Fixes("first/"+lock, locked(full(gadget, "1.0.0"))).Says(tc.note)
			if strings.Contains(o.Output, registrytest.SignedQuery) {
				t.Errorf("a signed query is shown:\n%s%s", o.Stdout, o.Stderr)
			}
		})
	}
}

func TestKeylessReleaseIsAcceptedFromOpenTofusRegistryForOpenTofuOnly(t *testing.T) {
	w := newWorld(t)
	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Flaw: registrytest.NoKey})
	w.Write(files{"prod/main.tf": root(tofuHost+"/acme/widget", "~> 2.4")})
	w.JSON("fix", "--engine", "terraform").Is(1, "error missing-lock prod/main.tf:1", "error untrusted-package prod/main.tf:5").Changed()
	w.JSON("fix", "--engine", "tofu").Is(0).Changed("prod/" + lock).Says("is not signed")
}

func TestFalseReportedHash(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Flaw: registrytest.FalseH1})
	tofuLock := func(platforms ...string) string {
		return tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(platforms...)...))
	}
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuLock(four...)})
	w.JSON("check").Is(0).Says("reports a false h1")

	w.ForgetCache()
	w.Write(files{"prod/" + lock: tofuLock()})
	w.Fixes("prod/"+lock, tofuLock(four...), "--verify", "download")

	w.Write(files{"prod/" + lock: strings.Replace(tofuLock(four...), string(release.H1("linux_amd64")), string(release.FalseH1For("linux_amd64")), 1)})
	w.JSON("fix", "--verify", "download").Is(1, "error unknown-hash prod/LOCK:4").Changed()
}

func TestAFullRunFindsAForgedH1BesideTrueOnes(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(registrytest.DefaultPlatforms()...)
	w.JSON("check", "--verify", "all").Is(0)

	w.ForgetCache()
	w.WidgetRoot("prod", append(release.Hashes(four...), bogusH1)...)
	for _, level := range []string{"reported", "download", "all"} {
		w.JSON("check", "--verify", level).Is(1, "error unknown-hash prod/LOCK:4")
	}
	w.JSON("fix").Is(1, "error unknown-hash prod/LOCK:4").Says(string(bogusH1)).Changed()
}

func TestMoreStrayHashesThanPlatformsAreFoundAtAnyLevel(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.WidgetRoot("prod", append(release.Hashes(registrytest.DefaultPlatforms()...), bogusH1)...)
	w.JSON("check").Is(1, "error unknown-hash prod/LOCK:4").Says("locked: " + string(bogusH1) + `"`)
}

func TestRightHashesAreNeverAppendedToWrongOnes(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.WidgetRoot("prod", bogusH1)
	w.WidgetRoot("stale", append(release.Hashes("linux_amd64"), bogusZH)...)
	w.WidgetRoot("windows", release.H1("windows_amd64"))
	w.JSON("fix").Is(1, "error unknown-hash prod/LOCK:4", "error unknown-hash stale/LOCK:4").Changed("windows/" + lock)
}

func TestReleaseThatWasPublishedAgain(t *testing.T) {
	w := newWorld(t)
	old := w.Widget(four...)
	w.JSON("check").Is(0)

	renewed := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Build: "second"})
	w.WidgetRoot("renewed", renewed.Hashes(four...)...)
	w.JSON("fix").Is(1, "error unknown-hash prod/LOCK:4").Changed().Says(string(old.Checksums()[0]), string(renewed.Checksums()[0]))
}

func TestRefusalOfOneHostStopsNoOtherProvider(t *testing.T) {
	w := newWorld(t)
	const private = "registry.example.test/acme/inner"
	inner, widget := w.Publish(private, "1.0.0"), w.Publish("acme/widget", "2.4.0")
	w.Registry.RequireToken("registry.example.test", "s3cret")
	kept := entry(private, "1.0.0", "1.0.0", inner.Hashes(four...)...)
	w.Write(files{
		"prod/main.tf": root("acme/widget", "~> 2.4", private, "1.0.0"),
		"prod/" + lock: locked(kept, entry(tfHost+"/acme/widget", "2.4.0", "~> 2.4", widget.Hashes("darwin_arm64")...)),
	})
	w.JSON("fix").Is(3, "error unchecked").Says("TF_TOKEN_registry_example_test")
	w.Holds("prod/"+lock, locked(kept, full(widget, "~> 2.4")))

	w.Env["TF_TOKEN_registry_example_test"] = "s3cret"
	w.ForgetCache()
	w.JSON("check").Is(0)
	for _, request := range w.Registry.Requests() {
		if request.Authorization != "" && !strings.Contains(request.Path, "registry.example.test") {
			t.Errorf("the token went to %s", request.Path)
		}
	}
}

func TestFailingRegistryIsOneFindingAndNeverAMissingPlatform(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	w.WidgetRoot("test", release.Hashes(four...)...)
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.JSON("check").Is(3, "error unchecked").Says("503")
	w.JSON("check", "--fail-on", "never").Is(0, "error unchecked")

	w.WidgetRoot("test", release.Hashes("linux_amd64")...)
	w.JSON("check").Is(1, "error unchecked", "error missing-platform test/LOCK:4")
}

func TestLockIsNotCreatedWithoutEveryProvider(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Publish("acme/gadget", "1.0.0")
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "gadget_1.0.0_linux_arm64", Status: 404})
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4", "acme/gadget", "1.0.0")})
	w.JSON("fix").Is(1, "error unchecked", "error missing-lock prod/main.tf:1").Changed()
}

func TestStalledDownloadEndsAtTheTimeoutWithTheRestRepaired(t *testing.T) {
	w := newWorld(t)
	_, widget := withFlawedGadget(w, registrytest.Release{})
	w.JSON("check", "prod")
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "gadget", Stall: true})
	w.JSON("fix", "--timeout", "1s", "--fail-on", "never").
		Is(3, "error unchecked", "error missing-platform first/LOCK:4").Says("timeout of 1s")
	w.Holds("prod/"+lock, widgetLock(widget.Hashes(four...)...))
}

func TestARunThatEndsBeforeItHasListedTheFilesStillReports(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	for _, command := range []string{"check", "fix"} {
		w.JSON(command, "--timeout", "1ns").Is(3).IsComplete(false).Changed().Says("timeout of 1ns")
		for _, format := range []string{"text", "markdown", "sarif", "github"} {
			contains(t, w.Run(command, "--timeout", "1ns", "--format", format).Stdout, "timeout of 1ns")
		}
	}
}

func TestInterruptedRunStillReports(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	// The first line on stderr is that on a download.
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Stall: true})
	w.OnStderr = func(string) { interrupt() }
	got := w.RunContext(ctx, "check")
	contains(t, got.Stdout, "[missing-platform]", "[unchecked]", "what was finished")
	if got.Code != 3 {
		t.Errorf("%+v", got)
	}
}

func TestMirror(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...), "--mirror", w.Registry.MirrorURL())

	w.WidgetRoot("prod", release.Hashes("darwin_arm64")...)
	for _, platform := range four {
		w.Write(files{"../mirror/" + tfHost + "/acme/widget/" + release.Filename(platform): string(release.Zip(platform))})
	}
	swapped := registrytest.Zip(map[string][]byte{"terraform-provider-widget": []byte("something else")})
	w.Write(files{"../mirror/" + tfHost + "/acme/widget/" + release.Filename("linux_arm64"): string(swapped)})
	w.JSON("fix", "--mirror", "../mirror", "--offline").Is(1, "error untrusted-package prod/LOCK:4 linux_arm64").Changed()
}
