package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	bogusH1 provider.Hash = "h1:Ym9ndXNib2d1c2JvZ3VzYm9ndXNib2d1c2JvZ3VzYm8="
	bogusZH provider.Hash = "zh:00000000000000000000000000000000000000000000000000000000000000ff"
)

const macOnly = "error missing-platform prod/LOCK:4 darwin_amd64 linux_amd64 linux_arm64"

func TestLockMadeOnAMac(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Publish("acme/widget", "2.9.0")
	before := w.Read("prod/" + lock)

	w.JSON("check").Is(1, macOnly+" fixable").Says("locked for darwin_arm64 only").Changed()
	w.Holds("prod/"+lock, before)
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...)).Changed("prod/" + lock)
	w.Requested(4, registrytest.Package)

	w.JSON("check").Is(0)
	w.Requested(0)
}

func TestLockMadeFromAPluginCache(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.WidgetRoot("prod", release.H1("darwin_arm64"))
	w.JSON("check").Is(1, macOnly+" fixable", "warning missing-checksums prod/LOCK:4 fixable").Says("on those platforms, `init` fails")
	w.JSON("check", "--platforms", "darwin_arm64").Is(0, "warning missing-checksums prod/LOCK:4 fixable")
	w.JSON("check", "--platforms", "darwin_arm64", "--fail-on", "warning").Is(1, "warning missing-checksums prod/LOCK:4 fixable")
	w.Fixes("prod/"+lock, widgetLock(release.Hashes("darwin_arm64")...), "--platforms", "darwin_arm64")
	if checksums := strings.Count(w.Read("prod/"+lock), "zh:"); checksums != 6 {
		t.Errorf("%d checksums; want one for each of five zips, and the manifest's", checksums)
	}
}

func TestEntryWithoutHashes(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.WidgetRoot("prod")
	w.JSON("check").Is(1, "error missing-platform prod/LOCK:4 "+strings.Join(four, " ")+" fixable").Says("accepts any package")
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...))
}

func TestFourHashesForTheWrongPlatforms(t *testing.T) {
	w := newWorld(t)
	others := []string{"freebsd_amd64", "linux_386", "windows_amd64"}
	all := slices.Concat(others, four)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Platforms: all})
	w.WidgetRoot("prod", release.Hashes(append(others, "darwin_arm64")...)...)
	w.JSON("check").Is(1, macOnly+" fixable").Says("darwin_arm64, freebsd_amd64, linux_386, windows_amd64 only")
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(all...)...))
	w.Requested(len(all), registrytest.Package)
}

func TestCompleteLockIsLeftAsItWasTyped(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	typed := "# ours\n" + entry(tfHost+"/acme/widget", "2.4.0", "~> 2.0", append(release.Hashes(registrytest.DefaultPlatforms()...), "h9:later")...)
	w.Write(files{"prod/" + lock: typed})
	w.JSON("check").Is(0)
	w.Fixes("prod/"+lock, typed).Changed()
}

func TestEachEntryIsJudgedAlone(t *testing.T) {
	w := newWorld(t)
	gadget, widget := w.Publish("acme/gadget", "1.0.0"), w.Publish("acme/widget", "2.4.0")
	wide := entry(tfHost+"/acme/gadget", "1.0.0", "1.0.0", gadget.Hashes(registrytest.DefaultPlatforms()...)...)
	w.Write(files{
		"prod/main.tf": root("acme/gadget", "1.0.0", "acme/widget", "~> 2.4"),
		"prod/" + lock: locked(wide, entry(tfHost+"/acme/widget", "2.4.0", "~> 2.4", widget.Hashes("linux_amd64")...)),
	})
	w.Fixes("prod/"+lock, locked(wide, full(widget, "~> 2.4")))
}

func TestLockInAChildModuleIsCheckedToo(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	w.Write(files{
		"prod/net.tf":         call("net", "../modules/net"),
		"modules/net/main.tf": child("acme/widget", "~> 2.4"),
		"modules/net/" + lock: widgetLock(release.Hashes("darwin_arm64")...),
	})
	w.JSON("check").Is(1, strings.Replace(macOnly, "prod", "modules/net", 1)+" fixable").Checked("prod")
	w.Fixes("modules/net/"+lock, widgetLock(release.Hashes(four...)...))
}

func TestPlatformThatIsNotPublished(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Platforms: []string{"linux_amd64"}})
	w.Publish("acme/widget", "2.6.0")
	w.Publish("acme/widget", "3.0.0")
	w.WidgetRoot("prod")
	const unavailable = "warning unavailable-platform prod/LOCK:4 darwin_arm64"
	wanted := []string{"--platforms", "linux_amd64,darwin_arm64"}

	w.JSON(append(wanted, "fix")...).Is(0, unavailable).Changed("prod/" + lock).Says("nearest version that is published for them is 2.6.0")
	w.Holds("prod/"+lock, widgetLock(release.Hashes("linux_amd64")...))
	w.JSON(append(wanted, "fix")...).Is(0, unavailable).Changed()

	w.Registry.ResetRequests()
	w.Write(files{".lock-guard.hcl": "ignore {\n rule = \"unavailable-platform\"\n provider = \"acme/widget\"\n}\n"})
	w.JSON(append(wanted, "check")...).Is(0)
	w.Requested(0)
}

func TestThirtyRootsShareEachDownload(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	for i := range 30 {
		w.WidgetRoot(fmt.Sprint("envs/", i), release.Hashes(four[i%4])...)
	}
	w.Registry.Inject(registrytest.Fault{Status: 429, RetryAfter: "0", Times: 2, Kind: registrytest.Metadata})
	if o := w.JSON("fix").Is(0); len(o.ChangedFiles) != 30 {
		t.Errorf("changed %q", o.ChangedFiles)
	}
	w.Requested(4, registrytest.Package)
}

func TestOpenTofusRegistryNeedsNoDownload(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	tofuLock := func(platforms ...string) string {
		return tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(platforms...)...))
	}
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuLock("darwin_arm64")})
	w.JSON("check").Is(1, macOnly+" fixable")
	w.Fixes("prod/"+lock, tofuLock(registrytest.DefaultPlatforms()...))
	w.Requested(0, registrytest.Package)

	w.Write(files{"prod/" + lock: tofuLock("darwin_arm64")})
	w.Fixes("prod/"+lock, tofuLock(four...), "--verify", "download")
	w.Requested(4, registrytest.Package)

	w.Write(files{"prod/" + lock: tofuLock("darwin_arm64")})
	w.Fixes("prod/"+lock, tofuLock(registrytest.DefaultPlatforms()...))
}

func TestOfflineCountsHashesUntilTheCacheKnowsThem(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.WidgetRoot("wrong", append(release.Hashes("darwin_arm64", "linux_amd64", "linux_arm64"), release.H1("windows_amd64"))...)
	w.JSON("check", "--offline").Is(1, "notice unchecked", "error missing-platform prod/LOCK:4").Says("has 1 h1 hash for 4 platforms", "by count")
	w.JSON("fix", "--offline").Changed()
	w.Requested(0)

	w.JSON("check", "prod")
	w.Registry.ResetRequests()
	w.JSON("check", "--offline").Is(1, "notice unchecked", macOnly+" fixable", "error missing-platform wrong/LOCK:4 darwin_amd64 fixable")
	w.JSON("fix", "--offline").Is(0, "notice unchecked")
	w.Holds("prod/"+lock, widgetLock(release.Hashes(four...)...))
	w.Requested(0)
}

func TestCheckDownloadsNothingForALockThatIsAbsent(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.Remove("prod/" + lock)
	w.JSON("check").Is(1, "error missing-lock prod/main.tf:1 fixable")
	w.Requested(0, registrytest.Package)
	o := w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...))
	if o.Roots[0].Lock != "prod/"+lock {
		t.Errorf("after fix, the root's lock is %q", o.Roots[0].Lock)
	}
}
