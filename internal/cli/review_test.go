package cli_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const shortPlatforms = "darwin_amd64 linux_amd64 linux_arm64"

// addRoot writes a root that pins a release, locked for the platforms or else for all four.
func addRoot(w *world, dir string, release *registrytest.Published, platforms ...string) {
	if platforms == nil {
		platforms = four
	}
	w.Write(files{
		dir + "/main.tf": root(release.Source, release.Version),
		dir + "/" + lock: locked(entry(tfHost+"/"+release.Source, release.Version, release.Version, release.Hashes(platforms...)...)),
	})
}

func pull(w *world, flags ...string) testkit.Report {
	w.T.Helper()
	return w.JSON(append([]string{"check", "--since", "main"}, flags...)...)
}

func publishNet(w *world, version string, pairs ...string) {
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: version, Files: files{"main.tf": child(pairs...)}})
}

func callNet(version string) files {
	return files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", version)}
}

func TestTheTableOfAChange(t *testing.T) {
	w := newWorld(t)
	for dir, version := range map[string]string{"a": "5.42.0", "b": "5.45.2", "c": "5.45.2", "d": "5.1.0"} {
		addRoot(w, dir, w.Publish("hashicorp/aws", version))
	}
	widget := w.Widget("darwin_arm64")
	addRoot(w, "short", widget, "darwin_arm64")
	publishNet(w, "1.0.0")
	publishNet(w, "2.0.0", "hashicorp/tls", "~> 4.0")
	w.Write(callNet("1.0.0"))
	w.StartBranch("topic")
	addRoot(w, "a", w.Publish("hashicorp/aws", "6.50.0"))
	addRoot(w, "b", w.Publish("hashicorp/aws", "6.50.0"))
	addRoot(w, "e", w.Publish("acrne/widget", "7.42.0"))
	addRoot(w, "short", widget)
	w.Write(callNet("2.0.0"))
	w.Write(files{"prod/" + lock: locked(full(widget, "~> 2.4"), full(w.Publish("hashicorp/tls", "4.3.0"), "~> 4.0"))})

	const table = `acrne/widget   added at 7.42.0                  1 root (e)     NEW PUBLISHER, looks like acme
hashicorp/aws  5.42.0, 5.45.2 → 6.50.0   major  2 roots        2 others stay on 5.x
acme/net/aws   module 1.0.0 → 2.0.0      major  1 root (prod)
hashicorp/tls  added at 4.3.0                   1 root (prod)  through module.net
1 lock gains hashes only; `
	squeeze := func(text string) string { return regexp.MustCompile(`  +`).ReplaceAllString(text, "  ") }
	if got := w.Run("diff"); got.Code != 0 || squeeze(got.Stdout) != squeeze(table+"46 hashes are added, which `lock-guard check --since` verifies.\n") {
		t.Errorf("exit %d:\n%s", got.Code, got.Stdout)
	}
	w.Requested(0, registrytest.Versions, registrytest.Metadata, registrytest.Package)
	moves := []string{
		"acrne/widget added >7.42.0 e", "hashicorp/aws upgraded 5.42.0>6.50.0 major a", "hashicorp/aws upgraded 5.45.2>6.50.0 major b",
		"acme/net/aws upgraded 1.0.0>2.0.0 major prod", "hashicorp/tls added >4.3.0 prod", "acme/widget hashes 2.4.0>2.4.0 prod short",
	}
	w.JSON("diff", "--offline").Moves("major", moves...).IsComplete(true)
	w.Requested(0)
	pull(w).Moves("major", moves...).IsComplete(true)
	if got := w.Run("check", "--since", "main").Stdout; !strings.HasPrefix(squeeze(got), squeeze(table+"all 46 added hashes are verified.\n\n")) {
		t.Errorf("the report starts otherwise:\n%s", got)
	}
	contains(t, w.Run("diff", "--format", "markdown").Stdout,
		"[`6.50.0`](https://registry.terraform.io/providers/hashicorp/aws/6.50.0)", "(https://registry.terraform.io/modules/acme/net/aws/2.0.0)")
}

func TestDiffShowsAProviderThatNoLockHasYet(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	publishNet(w, "1.0.0")
	publishNet(w, "1.0.1", "hashicorp/tls", "~> 4.0")
	w.Write(callNet("1.0.0"))
	w.StartBranch("topic")
	w.Write(callNet("1.0.1"))
	w.JSON("diff", "--offline").Moves("patch", "acme/net/aws upgraded 1.0.0>1.0.1 patch prod").IsComplete(false)
	w.JSON("diff").Moves("major", "hashicorp/tls added > prod", "acme/net/aws upgraded 1.0.0>1.0.1 patch prod")
	for want, args := range map[string][]string{"no such commit": {"diff", "--since", "nowhere"}, "text, markdown or json": {"diff", "--format", "sarif"}} {
		if got := w.Run(args...); got.Code != 2 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}

func TestFixReportsWhatItMoved(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Publish("acme/widget", "2.6.0")
	w.JSON("check").Moves("none").IsComplete(true)
	w.JSON("fix", "--upgrade").Is(0).Moves("minor", "acme/widget upgraded 2.4.0>2.6.0 minor prod")
}

func TestHonestChangesStayGreen(t *testing.T) {
	old := "error missing-platform %s/LOCK:4 " + shortPlatforms + " fixable existing"
	for name, c := range map[string]struct {
		change   func(w *world)
		findings []string
		maxBump  string
		moves    []string
	}{
		"a bump": {func(w *world) { addRoot(w, "prod", w.Publish("acme/widget", "2.4.1")) }, nil, "patch", []string{"acme/widget upgraded 2.4.0>2.4.1 patch prod"}},
		"a bump with more platforms": {
			func(w *world) {
				addRoot(w, "prod", w.Publish("acme/widget", "2.5.0"), registrytest.DefaultPlatforms()...)
			},
			nil, "minor", []string{"acme/widget upgraded 2.4.0>2.5.0 minor prod"},
		},
		"a bump that lacks the same platforms": {
			func(w *world) { addRoot(w, "old", w.Publish("acme/widget", "2.5.0"), "darwin_arm64") },
			[]string{fmt.Sprintf(old, "old")}, "minor", []string{"acme/widget upgraded 2.4.0>2.5.0 minor old"},
		},
		"a provider is removed": {
			func(w *world) { w.Write(files{"prod/main.tf": root(), "prod/" + lock: locked()}) }, nil, "none", []string{"acme/widget removed 2.4.0> prod"},
		},
		"every root is removed": {func(w *world) { w.Remove("prod", "old") }, nil, "none", []string{"acme/widget removed 2.4.0> old prod"}},
		"a root is renamed":     {func(w *world) { w.Git("mv", "old", "new") }, []string{"error missing-platform new/LOCK:4 existing"}, "none", nil},
		"a root becomes a module": {func(w *world) {
			w.Remove("old/" + lock)
			w.Write(files{"old/main.tf": child("acme/widget", "2.4.0"), "prod/old.tf": call("old", "../old")})
		}, nil, "none", []string{"acme/widget removed 2.4.0> old"}},
		"a stricter policy": {
			func(w *world) {
				w.Write(files{".lock-guard.hcl": "verify = \"all\"\nfail-on = \"notice\"\nsources {\n  providers = [\"acme/*\"]\n}\n"})
			}, []string{strings.Replace(fmt.Sprintf(old, "old"), " fixable", "", 1)}, "none", nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			addRoot(w, "old", w.Widget(four...), "darwin_arm64")
			w.StartBranch("topic")
			c.change(w)
			pull(w).Is(0, c.findings...).Moves(c.maxBump, c.moves...).IsComplete(true)
		})
	}
}

func TestABumpOnOpenTofuIsVerifiedByItsReport(t *testing.T) {
	w := newWorld(t)
	lockAt := func(version string) {
		hashes := w.Publish("acme/widget", version).Hashes(registrytest.DefaultPlatforms()...)
		w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuLocked(entry(tofuHost+"/acme/widget", version, "~> 2.4", hashes...))})
	}
	lockAt("2.4.0")
	w.StartBranch("topic")
	lockAt("2.5.0")
	pull(w).Is(0).IsComplete(true)
	w.Requested(0, registrytest.Package)
	pull(w, "--verify", "download").Is(0).IsComplete(true)
	w.Requested(5, registrytest.Package)
}

func TestEveryAddedHashIsAccountedFor(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.StartBranch("topic")
	for _, hash := range []provider.Hash{bogusH1, bogusZH, "h9:other"} {
		w.WidgetRoot("prod", append(widget.Hashes(four...), hash)...)
		pull(w).Is(1, "error unknown-hash prod/LOCK:4")
	}
	w.ForgetCache()
	w.WidgetRoot("prod", append(widget.Hashes(four...), bogusH1)...)
	pull(w, "--offline").Is(0, "notice unchecked").IsComplete(false)
	pull(w, "--mirror", w.Registry.MirrorURL()).Is(0, "notice unchecked").IsComplete(false).Says("no package for some of the added hashes")
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Path: "windows", Status: 503, RetryAfter: "0"})
	pull(w).Is(3, "error unchecked").IsComplete(false)
	contains(t, w.Run("check", "--since", "main").Stdout, "1 of 1 added hash is NOT verified")
	contains(t, w.Run("check", "--since", "main", "--format", "sarif").Stdout, `"executionSuccessful": false`)

	w.Registry.Heal()
	addRoot(w, "prod", w.Publish("acme/widget", "2.5.0"), registrytest.DefaultPlatforms()...)
	pull(w, "--mirror", w.Registry.MirrorURL()).Is(0).IsComplete(true)
}

func TestAFailingHostNeverMakesABrokenBumpExisting(t *testing.T) {
	for name, fault := range map[string]registrytest.Fault{
		"a proxy's page": {Kind: registrytest.Package, Body: "<html>Sign in</html>"},
		"404":            {Status: 404},
		"an empty list":  {Kind: registrytest.Versions, Body: `{"versions": []}`},
		"an outage":      {Status: 503, RetryAfter: "0"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.StartBranch("topic")
			addRoot(w, "prod", w.Publish("acme/widget", "2.5.0"), "darwin_arm64")
			w.Registry.Inject(fault)
			got := pull(w).IsComplete(false)
			if got.Code == 0 || slices.ContainsFunc(got.Findings, func(f testkit.Finding) bool { return f.Existing }) {
				t.Errorf("exit %d: %v", got.Code, got.Findings)
			}
		})
	}
}

func TestAnUnreadModuleIsExistingOnlyIfNothingThatItCouldBreakChanges(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.ModuleVersions, Status: 503, RetryAfter: "0"})
	w.Write(callNet("1.0.0"))
	w.StartBranch("topic")
	w.Write(files{"prod/net.tf": "# The network.\n" + callNet("1.0.0")["prod/net.tf"]})
	pull(w).Is(0, "warning unread-module prod/net.tf:3 existing").IsComplete(false)
	contains(t, w.Run("check", "--since", "main", "--format", "markdown").Stdout, "❔ **No new findings**")
	w.Write(callNet("2.0.0"))
	pull(w).Is(3, "error unchecked prod/net.tf:2").IsComplete(false).Says("assume-complete")
	w.Write(callNet("1.0.0"))
	addRoot(w, "prod", w.Publish("acme/widget", "2.5.0"))
	pull(w).Is(0, "warning unread-module prod/net.tf:2")
}

func TestARootStaysOne(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/main.tf": child("acme/widget", "~> 2.4"), "other/main.tf": root()})
	w.StartBranch("topic")
	w.Remove("prod/" + lock)
	pull(w).Is(1, "error missing-lock prod/main.tf:1 fixable", "notice missing-required-version prod/main.tf:1 existing").IsComplete(false)
}

func TestRemovingTheRootThatOwnsASharedLockBreaksTheOthers(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"test/main.tf": w.Read("prod/main.tf"), "test/" + lock: "-> ../prod/" + lock})
	w.StartBranch("topic")
	w.Remove("prod")
	pull(w).Is(1, "error invalid-lock test/LOCK:0")
}

func TestAFindingThatBecomesMoreSevereIsNew(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	probable := strings.Replace(root("acme/widget", "~> 2.4"), `backend "local" {}`, "", 1)
	w.Write(files{"prod/main.tf": probable, "prod/net.tf": call("net", "./net"), "prod/net/main.tf": ""})
	w.StartBranch("topic")
	w.Write(files{"prod/main.tf": probable + "\n"})
	pull(w).Is(0, "notice missing-lock prod/main.tf:1 existing")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
	pull(w).Is(1, "error missing-lock prod/main.tf:1 fixable")
}

func TestAnOldUnknownHashHidesNothingNew(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget()
	w.WidgetRoot("prod", append(widget.Hashes(four...), bogusZH)...)
	w.StartBranch("topic")
	w.WidgetRoot("prod", append(widget.Hashes("darwin_arm64"), bogusZH)...)
	pull(w).Is(1, "error missing-platform prod/LOCK:4 "+shortPlatforms, "error unknown-hash prod/LOCK:4 existing")
	w.WidgetRoot("prod", append(widget.Hashes(four...), bogusZH, bogusH1)...)
	pull(w).Is(1, "error unknown-hash prod/LOCK:4")
}

func TestAHiddenFindingIsAsOldAsWhatHidIt(t *testing.T) {
	short := "error missing-platform prod/LOCK:4 " + shortPlatforms + " fixable existing"
	for name, c := range map[string]struct {
		base func(w *world, widget *registrytest.Published)
		want string
	}{
		"an unknown hash": {func(w *world, r *registrytest.Published) {
			w.WidgetRoot("prod", append(r.Hashes("darwin_arm64"), bogusZH)...)
		}, short},
		"an invalid lock": {func(w *world, _ *registrytest.Published) { w.Write(files{"prod/" + lock: "provider {"}) }, short},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			widget := w.Widget("darwin_arm64")
			c.base(w, widget)
			w.StartBranch("topic")
			w.Widget("darwin_arm64")
			pull(w).Is(0, c.want)
		})
	}
	t.Run("an ignore rule", func(t *testing.T) {
		w := newWorld(t)
		w.Publish("acme/widget", "2.4.0")
		w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), ".gitignore": ".terraform*\n"})
		w.StartBranch("topic")
		w.Write(files{".gitignore": ".terraform/\n"})
		pull(w).Is(0, "error missing-lock prod/main.tf:1 existing")
	})
	t.Run("a missing lock, for a new ignore rule", func(t *testing.T) {
		w := newWorld(t)
		w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
		w.Publish("acme/widget", "2.4.0")
		w.StartBranch("topic")
		w.Write(files{".gitignore": ".terraform*\n"})
		pull(w).Is(0, "warning ignored-lock .gitignore:1")
	})
	t.Run("an invalid file", func(t *testing.T) {
		w := newWorld(t)
		w.Widget(four...)
		w.Publish("hashicorp/null", "3.0.0")
		w.Write(files{"prod/a.tf": "resource \"null_resource\" \"a\" {\n"})
		w.StartBranch("topic")
		w.Write(files{"prod/a.tf": "resource \"null_resource\" \"a\" {}\n"})
		pull(w).Is(0, "error missing-provider prod/a.tf:1 fixable existing", "warning unpinned-provider prod/a.tf:1 existing")
	})
}

func TestAnIgnoreFileAffectsOnlyTheLocksThatItIgnores(t *testing.T) {
	w := newWorld(t)
	addRoot(w, "test", w.Widget("darwin_arm64"), "darwin_arm64")
	w.StartBranch("topic")
	w.Write(files{".gitignore": "*.swp\n"})
	w.JSON("fix", ".gitignore").Is(0).Changed().Checked()
	pull(w).Checked()
	w.Write(files{".gitignore": "test/.terraform*\n"})
	w.JSON("check", ".gitignore").Checked("test")
	pull(w).Checked("test")
	w.Commit("Ignore", nil)
	w.JSON("check", ".gitignore").Checked("test")
	w.Write(files{".gitignore": ""})
	w.JSON("check", ".gitignore").Checked("test")
}

func TestMinSeverityHidesButStillCounts(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/main.tf": child("acme/widget", ">= 2.4")})
	floor := "warning floor-only-provider prod/main.tf:3"
	w.JSON("check", "--min-severity", "warning").Is(0, floor)
	w.JSON("check", "--min-severity", "error", "--fail-on", "warning").Is(1, floor)
	if got := w.Run("check", "--min-severity", "error").Stdout; got != "1 warning, 1 notice in 1 of 1 root. 2 findings below error not shown.\n" {
		t.Errorf("got %q", got)
	}
}
