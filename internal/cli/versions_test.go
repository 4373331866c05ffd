package cli_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestMissingProviderIsAddedAndNoOtherVersionMoves(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.Publish("acme/widget", "2.9.0")
	w.Publish("acme/gadget", "2.0.0")
	gadget := w.Publish("acme/gadget", "1.7.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4", "acme/gadget", "~> 1")})
	w.JSON("check").Is(1, "error missing-provider prod/main.tf:6 fixable")
	contains(t, w.Run("fix").Stdout, `acme/gadget 1.7.0: locked, the newest that fits "~> 1.0"`)
	w.Fixes("prod/"+lock, locked(full(gadget, "~> 1.0"), full(widget, "~> 2.4")))
}

func TestBumpInAChildIsOneFindingOnItsLine(t *testing.T) {
	w := newWorld(t)
	old, bumped := w.Publish("acme/widget", "2.0.0"), w.Publish("acme/widget", "2.1.0")
	for _, dir := range []string{"env/prod", "env/test"} {
		w.Write(files{dir + "/main.tf": root() + call("net", "../../mod/net"), dir + "/" + lock: locked(full(old, "2.0.0"))})
	}
	w.Write(files{"mod/net/main.tf": child("Acme/widget", "2.1.0")})
	w.JSON("check").Is(1, "error version-mismatch mod/net/main.tf:3 fixable").Says(`"env/prod",`, `"env/test"`)
	contains(t, w.Run("fix").Stdout, "moved from 2.0.0 to 2.1.0")
	w.Fixes("env/test/"+lock, locked(full(bumped, "2.1.0")))
}

func TestOutdatedConstraintsAreRefreshedOnlyWithARepair(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.Write(files{"prod/" + lock: locked(full(release, "~> 2.0"))})
	w.JSON("fix", "--fail-on", "notice").Is(0).Changed()
	w.Write(files{"prod/" + lock: locked(entry(tfHost+"/acme/widget", "2.4.0", "~> 2.0", append(release.Hashes("linux_amd64"), "h9:later")...))})
	w.Fixes("prod/"+lock, locked(full(release, "~> 2.4")))
}

func TestUpgrade(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Publish("acme/widget", "3.0.0")
	newest := w.Publish("acme/widget", "2.9.0")
	w.JSON("check", "--upgrade").Is(0)
	w.Fixes("prod/"+lock, locked(full(newest, "~> 2.4")), "--upgrade")
}

func TestFailedUpgradeKeepsAndRepairsTheLockedVersion(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.9.0", Flaw: registrytest.BadSignature})
	w.JSON("fix", "--upgrade").Is(1, "error untrusted-package prod/LOCK:4").Says("2.9.0 cannot be trusted")
	w.Holds("prod/"+lock, locked(full(release, "~> 2.4")))
}

func TestWithdrawnVersion(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.5.0")
	w.WidgetRoot("prod", bogusH1)
	w.JSON("fix").Is(1, "error unknown-provider prod/LOCK:4").Changed()
	w.Fixes("prod/"+lock, locked(full(release, "~> 2.4")), "--upgrade")
}

func TestUnusedEntryIsDroppedOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.Widget(), w.Publish("acme/gadget", "1.0.0")
	w.Write(files{"prod/" + lock: locked(full(gadget, ""), full(widget, "~> 2.4"))})
	w.Fixes("prod/"+lock, locked(full(widget, "~> 2.4")), "--prune")
	w.Requested(4, registrytest.Package)

	w.Write(files{"prod/" + lock: locked(full(gadget, ""), full(widget, "~> 2.4"))})
	w.JSON("fix").Is(0, "warning unused-provider prod/LOCK:4").Changed()
}

func TestProviderOfATestModuleIsNotUnused(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.Write(files{
		"prod/main.tf":             root(),
		"prod/tests/a.tftest.hcl":  "run \"a\" {\n  module {\n    source = \"./tests/setup\"\n  }\n}\n",
		"prod/tests/setup/main.tf": child("acme/widget", "~> 2.4"),
	})
	w.Fixes("prod/"+lock, locked(full(widget, "~> 2.4")), "--prune").Changed()
}

func TestModuleSourceFromLocals(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.Write(files{
		"prod/main.tf":    root() + "locals {\n  base = \"../mod\"\n}\nmodule \"net\" {\n  source = \"${local.base}/net\"\n}\n",
		"mod/net/main.tf": child("acme/widget", "~> 2.4"),
	})
	w.Fixes("prod/"+lock, locked(full(widget, "~> 2.4")), "--prune").Changed()
}

func TestNothingIsCreatedMovedOrDroppedWhileAModuleIsUnread(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.Publish("acme/widget", "2.4.0"), w.Publish("acme/gadget", "1.0.0")
	w.Publish("acme/widget", "3.0.0")
	const pooled = ">= 1.0.0, >= 2.1.0, < 3.0.0"
	unread := call("far", "s3::https://s3.example.test/modules/far.zip")
	w.Write(files{
		"prod/main.tf":     root("acme/widget", ">= 1.0, < 3.0") + unread,
		"prod/" + lock:     locked(full(gadget, ""), entry(tfHost+"/acme/widget", "2.4.0", pooled, widget.Hashes("darwin_arm64")...)),
		"lockless/main.tf": root("acme/widget", "~> 2.4") + unread,
		"bumped/main.tf":   root("acme/widget", "~> 3.0", "acme/gadget", "1.0.0") + unread,
		"bumped/" + lock:   locked(full(widget, "~> 2.4")),
	})
	w.JSON("fix", "--prune", "--upgrade", "--pin").Changed("prod/"+lock).Is(1,
		"error version-mismatch bumped/main.tf:5", "error missing-provider bumped/main.tf:6", "warning unread-module bumped/main.tf:10",
		"error missing-lock lockless/main.tf:1", "warning unread-module lockless/main.tf:9",
		"warning unread-module prod/main.tf:9")
	w.Holds("prod/"+lock, locked(full(gadget, ""), full(widget, pooled)))
}

func TestModulesThatOneCauseBlocksAreOneFinding(t *testing.T) {
	w := newWorld(t)
	const far = "terraform {\n  required_version = \">= 1.5\"\n  backend \"local\" {}\n}\n"
	const quiet = "rules = { unpinned-module = \"off\" }\n"
	w.Write(files{
		".lock-guard.hcl": quiet,
		"a/main.tf":       far + call("net", "acme/net/aws") + call("dns", "acme/dns/aws"),
		"b/main.tf":       far + call("net", "acme/net/aws") + call("own", "s3::https://s3.example.test/own.zip"),
	})
	o := w.JSON("check", "--offline").Is(0, "warning unread-module a/main.tf:6", "warning unread-module b/main.tf:9").
		Says("3 module calls were not read: the run is offline", `"b/main.tf"`)
	if roots := o.Findings[0].Roots; !slices.Equal(roots, []string{"a", "b"}) {
		t.Errorf("its roots are %q", roots)
	}

	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.JSON("check").Is(0, "warning unread-module a/main.tf:6", "warning unread-module b/main.tf:9").Says("3 module calls were not read", "503")

	w.Write(files{".lock-guard.hcl": quiet + "ignore {\n  rule   = \"unread-module\"\n  paths  = [\"a\"]\n  reason = \"known\"\n}\n"})
	w.JSON("check", "--offline").Is(0, "warning unread-module b/main.tf:6", "warning unread-module b/main.tf:9").Says(`module "net" (acme/net/aws) was not read`)
}

func TestConflictingConstraintsCiteEachLine(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Publish("acme/widget", "3.0.0")
	w.Write(files{"prod/net.tf": call("net", "./net"), "prod/net/main.tf": child("acme/widget", ">= 3")})
	w.JSON("fix").Is(1, "error conflicting-constraints prod/main.tf:5").Says(`"prod/net/main.tf"`, "newest release is 3.0.0").Changed()
}

func TestLockOfTheOtherEngineMovesHostsAndKeepsVersions(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	w.Publish("acme/widget", "2.9.0")
	w.JSON("check", "--engine", "opentofu").Is(1, "error wrong-registry prod/LOCK:4 fixable")
	moved := entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(registrytest.DefaultPlatforms()...)...)
	w.Fixes("prod/"+lock, tofuLocked(moved), "--engine", "opentofu")
	w.JSON("check").Is(0)
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(registrytest.DefaultPlatforms()...)...), "--engine", "terraform")
}

func TestSpellingThatTheEngineRefusesIsRepairedOffline(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	good := locked(full(release, ">= 2.4.0, ~> 2.4"))
	w.Write(files{
		"prod/main.tf": root("acme/widget", "~> 2.4, >= 2.4"),
		"prod/" + lock: strings.NewReplacer(">= 2.4.0", ">= 2.4", "acme/", "Acme/").Replace(good),
	})
	w.JSON("check", "--offline").Is(1, "notice unchecked", "error invalid-lock prod/LOCK:4 fixable")
	w.JSON("fix", "--offline").Is(0, "notice unchecked")
	w.Holds("prod/"+lock, good)
}

func TestIllegibleLockIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.Widget()
	w.Write(files{"prod/" + lock: "provider \"x\" {\n"})
	w.JSON("fix").Is(1, "error invalid-lock prod/LOCK:1").Changed()
}

func TestMergeConflictTakesTheHighestSideThatFits(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Commit("base", nil)
	sides := map[string]*registrytest.Published{}
	for _, version := range []string{"2.10.0", "2.5.0", "3.0.0"} {
		sides[version] = w.Publish("acme/widget", version)
		w.Git("checkout", "-q", "-b", version, "main")
		w.Commit(version, files{"prod/" + lock: locked(entry(tfHost+"/acme/widget", version, "~> 2.4", sides[version].Hashes("linux_amd64", "windows_amd64")...))})
	}
	w.Publish("acme/widget", "2.11.0")
	for _, tc := range [][3]string{{"2.5.0", "2.10.0", "2.10.0"}, {"3.0.0", "2.5.0", "2.5.0"}} {
		w.Git("checkout", "-qf", tc[0])
		if err := w.Command("merge", tc[1]).Run(); err == nil {
			t.Fatal("the merge has no conflict")
		}
		conflicted := w.Read("prod/" + lock)
		w.JSON("fix", "--offline", "--cache-dir", t.TempDir()).Is(1, "notice unchecked", "error invalid-lock prod/LOCK:5").Changed()

		w.Write(files{"prod/" + lock: strings.Replace(conflicted, "  ]", "    \""+string(bogusH1)+"\",\n  ]", 1)})
		w.JSON("check").Is(1, "error invalid-lock prod/LOCK:5 fixable")
		w.Fixes("prod/"+lock, locked(entry(tfHost+"/acme/widget", tc[2], "~> 2.4", sides[tc[2]].Hashes(registrytest.DefaultPlatforms()...)...)))
	}
}

func TestLockKeepsItsLineEndingsMarkAndMode(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	fromWindows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	w.Write(files{"prod/" + lock: fromWindows(w.Read("prod/" + lock)), "prod/main.tf": fromWindows(w.Read("prod/main.tf"))})
	if err := os.Chmod(w.Path("prod/"+lock), 0o600); err != nil {
		t.Fatal(err)
	}
	w.Fixes("prod/"+lock, fromWindows(widgetLock(release.Hashes(four...)...)))
	if info, err := os.Stat(w.Path("prod/" + lock)); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}

func TestLinkedLockIsWrittenOnceAndSuitsEveryRoot(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.Widget("darwin_arm64"), w.Publish("acme/gadget", "1.0.0")
	w.Write(files{"test/main.tf": root("acme/widget", "~> 2.4", "acme/gadget", "1.0.0")})
	w.Write(files{"prod/" + lock: w.Read("prod/"+lock) + "\n" + entry(tfHost+"/acme/gadget", "1.0.0", "1.0.0", gadget.Hashes("darwin_arm64")...)})
	w.Symlink("test/"+lock, "../prod/"+lock)
	want := locked(full(gadget, "1.0.0"), full(widget, "~> 2.4"))
	unusedInProd := "warning unused-provider prod/LOCK:4"
	w.JSON("fix", "--prune").Is(0, unusedInProd).Changed("prod/" + lock)
	w.JSON("fix", "--prune", "prod").Is(0, unusedInProd).Changed()
	w.Holds("prod/"+lock, want)
	if target, err := os.Readlink(w.Path("test/" + lock)); err != nil {
		t.Errorf("the link became %q, %v", target, err)
	}
}

func TestLinkOutOfTheRepositoryIsNeitherQuotedNorWritten(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	outside := "# private\n" + widgetLock(release.Hashes("darwin_arm64")...)
	w.Write(files{"../outside.hcl": outside})
	w.Remove("prod/" + lock)
	w.Symlink("prod/"+lock, "../../outside.hcl")
	w.JSON("fix").Is(1, "error invalid-lock prod/LOCK:0").Says("outside the repository").Changed()
	w.Holds("../outside.hcl", outside)
}

func TestASourceLockThatLinksToAnotherFileIsNotQuoted(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".env": "s3cr3t {}\n", "staging/" + lock: "-> ../.env"})
	if got := w.Run("fix", "--versions-from", "staging", "prod"); got.Code != 2 || strings.Contains(got.Output, "s3cr3t") {
		t.Errorf("exit %d:\n%s", got.Code, got.Output)
	}
}
