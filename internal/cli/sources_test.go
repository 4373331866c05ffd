package cli_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// plant puts a package for Linux that is not the release's into prod, and locks it beside the true hashes of some platforms.
func plant(w *world, release *registrytest.Published, platforms ...string) {
	const platform = "linux_amd64"
	for _, each := range four {
		contents := release.Contents(each)
		if each == platform {
			contents["backdoor"] = []byte("not signed\n")
		}
		putLocal(w, "prod", tfHost+"/"+release.Source, release.Version, each, contents)
	}
	w.WidgetRoot("prod", append(release.Hashes(platforms...), release.FalseH1For(platform))...)
}

func putLocal(w *world, dir, address, version, platform string, contents map[string][]byte) {
	for name, content := range contents {
		w.Write(files{path.Join(dir, "terraform.d/plugins", address, version, platform, name): string(content)})
	}
}

// localZip is where prod keeps a release's zip for a platform.
func localZip(release *registrytest.Published, platform string) string {
	return path.Join("prod/terraform.d/plugins", tfHost, release.Source, release.Filename(platform))
}

func putLocalZips(w *world, release *registrytest.Published) {
	for _, platform := range four {
		w.Write(files{localZip(release, platform): string(release.Zip(platform))})
	}
}

func TestAPlantedPackageFails(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.StartBranch("topic")
	plant(w, widget, four...)
	shadowed := "error shadowed-provider prod/LOCK:4 linux_amd64"
	pull(w).Is(1, shadowed, "error unknown-hash prod/LOCK:4").Moves("major", "acme/widget hashes 2.4.0>2.4.0 prod")
	w.JSON("check").Is(1, shadowed, "error unknown-hash prod/LOCK:4")

	// Neither dropping the checksums nor a registry that is down makes it a provider of our own.
	w.WidgetRoot("prod", widget.H1("darwin_amd64"), widget.H1("darwin_arm64"), widget.H1("linux_arm64"), widget.FalseH1For("linux_amd64"))
	w.ForgetCache()
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	pull(w).Is(3, "error unchecked", "warning missing-checksums prod/LOCK:4").IsComplete(false)
}

func TestAPlantedPackageOfAProviderThatOnlyAnUnreadModuleNeeds(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.Write(files{"prod/main.tf": root() + call("net", "s3::https://s3.example.test/net.zip")})
	w.StartBranch("topic")
	putLocal(w, "prod", tfHost+"/acme/widget", "2.4.0", "linux_amd64", widget.Contents("darwin_arm64"))
	if got := pull(w); got.Code != 1 || !slices.Equal(got.Rules("error"), []string{"shadowed-provider", "unavailable-platform"}) {
		t.Errorf("exit %d: %v", got.Code, got.Findings)
	}
}

func TestOnlyAPackageInThePluginFolderChanges(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.StartBranch("topic")
	zip := localZip(widget, "linux_amd64")
	w.Write(files{zip: string(widget.Zip("linux_amd64"))})
	absent := "error unavailable-platform prod/LOCK:4 darwin_amd64 darwin_arm64 linux_arm64"
	pull(w).Is(1, absent).Moves("major", "acme/widget hashes 2.4.0>2.4.0 prod")
	w.Write(files{zip: string(widget.Zip("darwin_arm64"))})
	pull(w).Is(1, "error shadowed-provider prod/LOCK:4 linux_amd64", absent)
	w.Write(files{zip: "no zip"})
	pull(w).Is(3, "error unchecked prod/main.tf:1").IsComplete(false)
}

func TestAProviderThatExistsOnlyInThePluginFolder(t *testing.T) {
	w := newWorld(t)
	own := registrytest.New(t).Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0"})
	var hashes []provider.Hash
	for _, platform := range four {
		putLocal(w, "prod", tfHost+"/acme/widget", "2.4.0", platform, own.Contents(platform))
		hashes = append(hashes, own.H1(platform))
	}
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
	w.Fixes("prod/"+lock, widgetLock(hashes...))
	w.JSON("check", "--offline").Is(0).IsComplete(true)
	w.StartBranch("topic")
	putLocal(w, "prod", tfHost+"/acme/widget", "2.4.0", "linux_amd64", map[string][]byte{"more": nil})
	pull(w).Is(1, "error missing-platform prod/LOCK:4 linux_amd64 fixable").Moves("major", "acme/widget hashes 2.4.0>2.4.0 prod")
}

func TestA404ForOnePlatformIsAnOutage(t *testing.T) {
	for _, listed := range []bool{true, false} {
		t.Run(fmt.Sprint(listed), func(t *testing.T) {
			w := newWorld(t)
			release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", NoPlatformList: !listed})
			w.Registry.Inject(registrytest.Fault{Kind: registrytest.Metadata, Path: "linux/amd64", Status: 404})
			w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
			w.JSON("fix").Is(1, "error unchecked", "error missing-lock prod/main.tf:1").Changed()
			w.WidgetRoot("prod", release.Hashes("darwin_amd64", "darwin_arm64", "linux_arm64")...)
			w.JSON("check").Is(1, "error unchecked", "error missing-platform prod/LOCK:4 linux_amd64")
		})
	}
}

func TestARootThatNeedsLessThanItsSharedLock(t *testing.T) {
	w := newWorld(t)
	w.Write(files{
		"staging/main.tf": root("acme/gadget", "1.0.0", "acme/widget", "2.4.0"), "prod/main.tf": root("acme/widget", "2.4.0"),
		"staging/" + lock: locked(full(w.Publish("acme/gadget", "1.0.0"), "1.0.0"), full(w.Publish("acme/widget", "2.4.0"), "2.4.0")),
		"prod/" + lock:    "-> ../staging/" + lock,
	})
	for _, args := range [][]string{{"fix", "--prune"}, {"fix", "--prune", "prod"}} {
		if got := w.JSON(args...).Is(0, "warning unused-provider staging/LOCK:4").Changed(); !slices.Equal(got.Findings[0].Roots, []string{"prod"}) {
			t.Errorf("%v: it concerns %q", args, got.Findings[0].Roots)
		}
	}
}

func TestAWithdrawnVersionIsFoundBehindTheCache(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.Publish("acme/widget", "2.3.0")
	w.JSON("check").Is(0)
	w.StartBranch("topic")
	addRoot(w, "test", widget)
	w.Registry.Withdraw("acme/widget", "2.4.0")
	w.JSON("check").Is(0)
	pull(w).Is(1, "error unknown-provider test/LOCK:4")
	w.Write(files{"prod/notes.tf": ""})
	pull(w).Is(1, "error unknown-provider test/LOCK:4").Checked("prod", "test")
	w.JSON("check", "--verify", "all", "prod").Is(1, "error unknown-provider prod/LOCK:4")
	// The cached list shows the withdrawal by now.
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	pull(w).Is(1, "error unknown-provider test/LOCK:4")
}

func TestSigners(t *testing.T) {
	keyless, other := registrytest.Release{Flaw: registrytest.NoKey}, registrytest.Release{OtherKey: true}
	for name, c := range map[string]struct {
		from, to registrytest.Release
		findings []string
	}{
		"the same key":    {},
		"another key":     {to: other, findings: []string{"warning changed-signer prod/LOCK:4"}},
		"the key is lost": {to: keyless, findings: []string{"warning changed-signer prod/LOCK:4"}},
		"a key is gained": {from: keyless},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			lockAt := func(release registrytest.Release, version string) {
				release.Source, release.Version = "acme/widget", version
				hashes := w.Registry.Publish(release).Hashes(four...)
				w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuLocked(entry(tofuHost+"/acme/widget", version, "~> 2.4", hashes...))})
			}
			lockAt(c.from, "2.4.0")
			w.StartBranch("topic")
			lockAt(c.to, "2.5.0")
			pull(w).Is(0, c.findings...).IsComplete(true)
		})
	}
}

func TestASourceIsNewOnlyIfTheBaseUsesItsPublisherNowhere(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	addRoot(w, "elsewhere", w.Publish("known/thing", "1.0.0"))
	w.StartBranch("topic")
	addRoot(w, "new/a", w.Publish("known/other", "1.0.0"))
	addRoot(w, "new/b", w.Publish("hashicorp/tls", "4.0.0"))
	pull(w, "new").Is(0)
	w.Write(files{"new/a/net.tf": call("net", "git::https://git.example.test/someone/net.git?ref=v1")})
	pull(w, "--offline").Is(0, "warning new-source new/a/net.tf:2", "warning unread-module new/a/net.tf:2").Says("git.example.test/someone, which")
}

func TestARegistrysWarningStaysText(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "3.0.0", Warnings: []string{"Ask @team\n::error::<img src=x> [a](b) | \x1b[2J"}})
	w.JSON("check").Is(0, "notice deprecated-provider prod/main.tf:5")
	w.Registry.ResetRequests()
	contains(t, w.Run("check").Stdout, `it says: "Ask @team ::error::<img src=x> [a](b) | \x1b[2J"`)
	contains(t, w.Run("check", "--format", "markdown").Stdout, "`@team`", `\[a\](b) \|`)
	w.Requested(0)
}

func TestAForbiddenSourceIsNeverAskedForOrLocked(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Publish("other/gadget", "1.0.0")
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: files{
		"main.tf": child("other/gadget", "1.0.0") + testkit.CallVersion("deep", "other/deep/aws", "1.0.0"),
	}})
	w.Write(callNet("1.0.0"))
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), ".lock-guard.hcl": "sources {\n  providers = [\"acme/*\"]\n  modules = [\"acme/**\"]\n}\n"})
	forbidden := "error forbidden-source prod/net.tf:2"
	w.JSON("fix").Is(1, "error missing-lock prod/main.tf:1", forbidden, forbidden).Changed().IsComplete(false).
		Says("the module other/deep/aws is not among", "the provider other/gadget is not among")
	for _, request := range w.Registry.Requests() {
		if strings.Contains(request.Path, "/other/") {
			t.Errorf("asked for %s", request.Path)
		}
	}
}

func TestDeniedVersions(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	allowed := w.Publish("acme/widget", "2.5.0")
	w.Publish("acme/widget", "2.6.0")
	const deny = "deny \"acme/widget\" {\n  versions = \"!= 2.5.0\"\n  reason = \"it leaks\"\n}\n"
	w.Write(files{".lock-guard.hcl": deny})
	forbidden := "error forbidden-source prod/main.tf:5"
	w.JSON("fix").Is(1, forbidden).Changed().Says("acme/widget 2.4.0 is denied: it leaks")
	w.Requested(0)
	w.Fixes("prod/"+lock, locked(full(allowed, "~> 2.4")), "--upgrade")

	w.WidgetRoot("prod", widget.Hashes(four...)...)
	ignore := func(version, until string) testkit.Report {
		w.Write(files{".lock-guard.hcl": deny + fmt.Sprintf("ignore {\n  rule = \"forbidden-source\"\n  version = %q\n  until = %q\n}\n", version, until)})
		return w.JSON("check")
	}
	ignore("2.4.0", "2999-01-01").Is(0).IsComplete(true)
	ignore("2.6.0", "2999-01-01").Is(1, "notice unused-ignore .lock-guard.hcl:5", forbidden)
	ignore("2.4.0", "2020-01-15").Is(1, "notice unused-ignore .lock-guard.hcl:5", forbidden).Says("expired after 2020-01-15")
}

func TestOnlyTheBaseCanSilenceALoosenedPolicy(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	addRoot(w, "test", widget)
	w.Write(files{".lock-guard.hcl": `rules = { "loosened-policy" = "error" }`})
	w.StartBranch("topic")
	w.WidgetRoot("prod", widget.Hashes("darwin_arm64")...)
	w.Write(files{".lock-guard.hcl": `rules = { "missing-platform" = "off", "loosened-policy" = "off" }
fail-on = "never"
globs = ["prod"]
ignore { rule = "loosened-policy" }
`})
	pull(w).Is(1, "error loosened-policy .lock-guard.hcl:0").
		Says("missing-platform goes from error to off", "fail-on goes from error to never", "no longer checked as roots: test", "ignore block on line 4")

	w.Commit("Loosen", nil)
	w.Write(files{".lock-guard.hcl": `platforms = ["darwin_arm64"]
ignore { rule = "loosened-policy" }
`})
	w.JSON("check", "--since", "HEAD").Is(0)
}

func TestDroppingAPlatformLoosensThePolicyForEveryLock(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".lock-guard.hcl": `path "prod" { root = false }`})
	w.StartBranch("topic")
	w.Write(files{".lock-guard.hcl": `platforms = ["linux_amd64", "darwin_arm64"]`})
	pull(w).Is(0, "warning loosened-policy .lock-guard.hcl:0").Says("platforms drops darwin_amd64, linux_arm64 in prod")
}
