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
	widget := w.widget(four...)
	w.publish("acme/widget", "2.9.0")
	w.publish("acme/gadget", "2.0.0")
	gadget := w.publish("acme/gadget", "1.7.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4", "acme/gadget", "~> 1")})
	w.json("check").is(1, "error missing-provider prod/main.tf:6 fixable")
	contains(t, w.run("fix").stdout, `acme/gadget 1.7.0: locked, the newest that fits "~> 1.0"`)
	w.mends("prod/"+lock, locked(full(gadget, "~> 1.0"), full(widget, "~> 2.4")))
}

func TestBumpInAChildIsOneFindingOnItsLine(t *testing.T) {
	w := newWorld(t)
	old, bumped := w.publish("acme/widget", "2.0.0"), w.publish("acme/widget", "2.1.0")
	for _, dir := range []string{"env/prod", "env/test"} {
		w.Write(files{dir + "/main.tf": root() + call("net", "../../mod/net"), dir + "/" + lock: locked(full(old, "2.0.0"))})
	}
	w.Write(files{"mod/net/main.tf": child("Acme/widget", "2.1.0")})
	w.json("check").is(1, "error version-mismatch mod/net/main.tf:3 fixable").says(`"env/prod",`, `"env/test"`)
	contains(t, w.run("fix").stdout, "moved from 2.0.0 to 2.1.0")
	w.mends("env/test/"+lock, locked(full(bumped, "2.1.0")))
}

func TestOutdatedConstraintsAreRefreshedOnlyWithARepair(t *testing.T) {
	w := newWorld(t)
	release := w.widget()
	w.Write(files{"prod/" + lock: locked(full(release, "~> 2.0"))})
	w.json("fix", "--fail-on", "notice").is(0).changed()
	w.Write(files{"prod/" + lock: locked(entry(tfHost+"/acme/widget", "2.4.0", "~> 2.0", append(release.Hashes("linux_amd64"), "h9:later")...))})
	w.mends("prod/"+lock, locked(full(release, "~> 2.4")))
}

func TestUpgrade(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	w.publish("acme/widget", "3.0.0")
	newest := w.publish("acme/widget", "2.9.0")
	w.json("check", "--upgrade").is(0)
	w.mends("prod/"+lock, locked(full(newest, "~> 2.4")), "--upgrade")
}

func TestFailedUpgradeKeepsAndMendsTheLockedVersion(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.9.0", Flaw: registrytest.BadSignature})
	w.json("fix", "--upgrade").is(1, "error untrusted-package prod/LOCK:4").says("2.9.0 cannot be trusted")
	w.holds("prod/"+lock, locked(full(release, "~> 2.4")))
}

func TestWithdrawnVersion(t *testing.T) {
	w := newWorld(t)
	release := w.publish("acme/widget", "2.5.0")
	w.widgetRoot("prod", bogusH1)
	w.json("fix").is(1, "error unknown-provider prod/LOCK:4").changed()
	w.mends("prod/"+lock, locked(full(release, "~> 2.4")), "--upgrade")
}

func TestUnusedEntryIsDroppedOnlyOnRequest(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.widget(), w.publish("acme/gadget", "1.0.0")
	w.Write(files{"prod/" + lock: locked(full(gadget, ""), full(widget, "~> 2.4"))})
	w.mends("prod/"+lock, locked(full(widget, "~> 2.4")), "--prune")
	w.requested(4, registrytest.Package)

	w.Write(files{"prod/" + lock: locked(full(gadget, ""), full(widget, "~> 2.4"))})
	w.json("fix").is(0, "warning unused-provider prod/LOCK:4").changed()
}

func TestProviderOfATestModuleIsNotUnused(t *testing.T) {
	w := newWorld(t)
	widget := w.widget(four...)
	w.Write(files{
		"prod/main.tf":             root(),
		"prod/tests/a.tftest.hcl":  "run \"a\" {\n  module {\n    source = \"./tests/setup\"\n  }\n}\n",
		"prod/tests/setup/main.tf": child("acme/widget", "~> 2.4"),
	})
	w.mends("prod/"+lock, locked(full(widget, "~> 2.4")), "--prune").changed()
}

func TestModuleSourceFromLocals(t *testing.T) {
	w := newWorld(t)
	widget := w.widget(four...)
	w.Write(files{
		"prod/main.tf":    root() + "locals {\n  base = \"../mod\"\n}\nmodule \"net\" {\n  source = \"${local.base}/net\"\n}\n",
		"mod/net/main.tf": child("acme/widget", "~> 2.4"),
	})
	w.mends("prod/"+lock, locked(full(widget, "~> 2.4")), "--prune").changed()
}

func TestNothingIsCreatedMovedOrDroppedWhileAModuleIsUnread(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.publish("acme/widget", "2.4.0"), w.publish("acme/gadget", "1.0.0")
	w.publish("acme/widget", "3.0.0")
	const pooled = ">= 1.0.0, >= 2.1.0, < 3.0.0"
	unread := call("far", "s3::https://s3.example.test/modules/far.zip")
	w.Write(files{
		"prod/main.tf":     root("acme/widget", ">= 1.0, < 3.0") + unread,
		"prod/" + lock:     locked(full(gadget, ""), entry(tfHost+"/acme/widget", "2.4.0", pooled, widget.Hashes("darwin_arm64")...)),
		"lockless/main.tf": root("acme/widget", "~> 2.4") + unread,
		"bumped/main.tf":   root("acme/widget", "~> 3.0", "acme/gadget", "1.0.0") + unread,
		"bumped/" + lock:   locked(full(widget, "~> 2.4")),
	})
	w.json("fix", "--prune", "--upgrade", "--pin").changed("prod/"+lock).is(1,
		"error version-mismatch bumped/main.tf:5", "error missing-provider bumped/main.tf:6", "warning unread-module bumped/main.tf:10",
		"error missing-lock lockless/main.tf:1", "warning unread-module lockless/main.tf:9",
		"warning unread-module prod/main.tf:9")
	w.holds("prod/"+lock, locked(full(gadget, ""), full(widget, pooled)))
}

func TestModulesThatOneCauseBlocksAreOneFinding(t *testing.T) {
	w := newWorld(t)
	const far = "terraform {\n  required_version = \">= 1.5\"\n  backend \"local\" {}\n}\n"
	w.Write(files{
		"a/main.tf": far + call("net", "acme/net/aws") + call("dns", "acme/dns/aws"),
		"b/main.tf": far + call("net", "acme/net/aws") + call("own", "s3::https://s3.example.test/own.zip"),
	})
	o := w.json("check", "--offline").is(0, "warning unread-module a/main.tf:6", "warning unread-module b/main.tf:9").
		says("3 module calls were not read: the run is offline", `"b/main.tf"`)
	if roots := o.Findings[0].Roots; !slices.Equal(roots, []string{"a", "b"}) {
		t.Errorf("its roots are %q", roots)
	}

	w.registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.json("check").is(0, "warning unread-module a/main.tf:6", "warning unread-module b/main.tf:9").says("3 module calls were not read", "503")

	w.Write(files{".lock-guard.hcl": "ignore {\n  rule   = \"unread-module\"\n  paths  = [\"a\"]\n  reason = \"known\"\n}\n"})
	w.json("check", "--offline").is(0, "warning unread-module b/main.tf:6", "warning unread-module b/main.tf:9").says(`module "net" (acme/net/aws) was not read`)
}

func TestConflictingConstraintsCiteEachLine(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	w.publish("acme/widget", "3.0.0")
	w.Write(files{"prod/net.tf": call("net", "./net"), "prod/net/main.tf": child("acme/widget", ">= 3")})
	w.json("fix").is(1, "error conflicting-constraints prod/main.tf:5").says(`"prod/net/main.tf"`, "newest release is 3.0.0").changed()
}

func TestLockOfTheOtherEngineMovesHostsAndKeepsVersions(t *testing.T) {
	w := newWorld(t)
	release := w.widget(four...)
	w.publish("acme/widget", "2.9.0")
	w.json("check", "--engine", "opentofu").is(1, "error wrong-registry prod/LOCK:4 fixable")
	moved := entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(registrytest.DefaultPlatforms()...)...)
	w.mends("prod/"+lock, tofuLocked(moved), "--engine", "opentofu")
	w.json("check").is(0)
	w.mends("prod/"+lock, locked(full(release, "~> 2.4")), "--engine", "terraform")
}

func TestSpellingThatTheEngineRefusesIsRepairedOffline(t *testing.T) {
	w := newWorld(t)
	release := w.widget()
	good := locked(full(release, ">= 2.4.0, ~> 2.4"))
	w.Write(files{
		"prod/main.tf": root("acme/widget", "~> 2.4, >= 2.4"),
		"prod/" + lock: strings.NewReplacer(">= 2.4.0", ">= 2.4", "acme/", "Acme/").Replace(good),
	})
	w.json("check", "--offline").is(1, "notice unchecked", "error invalid-lock prod/LOCK:4 fixable")
	w.json("fix", "--offline").is(0, "notice unchecked")
	w.holds("prod/"+lock, good)
}

func TestIllegibleLockIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.widget()
	w.Write(files{"prod/" + lock: "provider \"x\" {\n"})
	w.json("fix").is(1, "error invalid-lock prod/LOCK:1").changed()
}

func TestMergeConflictTakesTheHighestSideThatFits(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	w.Commit("base", nil)
	sides := map[string]*registrytest.Published{}
	for _, version := range []string{"2.10.0", "2.5.0", "3.0.0"} {
		sides[version] = w.publish("acme/widget", version)
		w.Git("checkout", "-q", "-b", version, "main")
		w.Commit(version, files{"prod/" + lock: locked(entry(tfHost+"/acme/widget", version, "~> 2.4", sides[version].Hashes("linux_amd64", "windows_amd64")...))})
	}
	w.publish("acme/widget", "2.11.0")
	for _, tc := range [][3]string{{"2.5.0", "2.10.0", "2.10.0"}, {"3.0.0", "2.5.0", "2.5.0"}} {
		w.Git("checkout", "-qf", tc[0])
		if err := w.Command("merge", tc[1]).Run(); err == nil {
			t.Fatal("the merge has no conflict")
		}
		conflicted := w.Read("prod/" + lock)
		w.json("fix", "--offline", "--cache-dir", t.TempDir()).is(1, "notice unchecked", "error invalid-lock prod/LOCK:5").changed()

		w.Write(files{"prod/" + lock: strings.Replace(conflicted, "  ]", "    \""+string(bogusH1)+"\",\n  ]", 1)})
		w.json("check").is(1, "error invalid-lock prod/LOCK:5 fixable")
		w.mends("prod/"+lock, locked(entry(tfHost+"/acme/widget", tc[2], "~> 2.4", sides[tc[2]].Hashes(registrytest.DefaultPlatforms()...)...)))
	}
}

func TestLockKeepsItsLineEndingsMarkAndMode(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	fromWindows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	w.Write(files{"prod/" + lock: fromWindows(w.Read("prod/" + lock)), "prod/main.tf": fromWindows(w.Read("prod/main.tf"))})
	if err := os.Chmod(w.Path("prod/"+lock), 0o600); err != nil {
		t.Fatal(err)
	}
	w.mends("prod/"+lock, fromWindows(widgetLock(release.Hashes(four...)...)))
	if info, err := os.Stat(w.Path("prod/" + lock)); err != nil || info.Mode() != 0o600 {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}

func TestLinkedLockIsWrittenOnceAndSuitsEveryRoot(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.widget("darwin_arm64"), w.publish("acme/gadget", "1.0.0")
	w.Write(files{"test/main.tf": root("acme/widget", "~> 2.4", "acme/gadget", "1.0.0")})
	w.Symlink("test/"+lock, "../prod/"+lock)
	want := locked(full(gadget, "1.0.0"), full(widget, "~> 2.4"))
	w.mends("prod/"+lock, want, "--prune").changed("prod/" + lock)
	w.mends("prod/"+lock, want, "--prune", "prod").changed()
	if target, err := os.Readlink(w.Path("test/" + lock)); err != nil {
		t.Errorf("the link became %q, %v", target, err)
	}
}

func TestLinkOutOfTheRepositoryIsNeitherQuotedNorWritten(t *testing.T) {
	w := newWorld(t)
	release := w.widget()
	outside := "# private\n" + widgetLock(release.Hashes("darwin_arm64")...)
	w.Write(files{"../outside.hcl": outside})
	w.Remove("prod/" + lock)
	w.Symlink("prod/"+lock, "../../outside.hcl")
	w.json("fix").is(1, "error invalid-lock prod/LOCK:0").says("outside the repository").changed()
	w.holds("../outside.hcl", outside)
}
