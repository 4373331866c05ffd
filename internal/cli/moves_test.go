package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// fleet publishes widget 2.4.0, 2.9.0 and 3.0.0 and gadget 1.0.0 and 1.5.0. Each root allows the given
// versions of widget, and locks the oldest of both: gadget for one platform, and with outdated constraints.
func fleet(t *testing.T, constraints map[string]string) *world {
	w := newWorld(t)
	widget, gadget := w.Publish("acme/widget", "2.4.0"), w.Publish("acme/gadget", "1.0.0")
	w.Publish("acme/widget", "2.9.0")
	w.Publish("acme/widget", "3.0.0")
	w.Publish("acme/gadget", "1.5.0")
	for dir, constraint := range constraints {
		w.Write(files{
			dir + "/main.tf": root("acme/widget", constraint, "acme/gadget", "~> 1.0"),
			dir + "/" + lock: locked(entry(tfHost+"/acme/gadget", "1.0.0", "1.0.0", gadget.Hashes("linux_amd64")...), full(widget, constraint)),
		})
	}
	return w
}

// versions asserts the locked versions of a root, in the lock's order.
func versions(w *world, dir, want string) {
	w.T.Helper()
	_, entries := testkit.SplitLock(w.Read(dir + "/" + lock))
	var got []string
	for _, e := range entries {
		got = append(got, e.Version)
	}
	if strings.Join(got, " ") != want {
		w.T.Errorf("%s locks %q, want %q", dir, got, want)
	}
}

func TestOneProviderMovesAndMovesBack(t *testing.T) {
	w := fleet(t, map[string]string{"a": "< 4.0.0", "b": "< 4.0.0", "held": "~> 2.4"})
	w.Write(files{"other/main.tf": root("acme/gadget", "~> 1.0")})
	w.Commit("Start", nil)
	w.JSON("fix", "--upgrade-provider", "acme/widget@3.0.0").Is(1, "notice version-drift held/LOCK:18").Changed("a/"+lock, "b/"+lock).
		Moves("major", "acme/widget upgraded 2.4.0>3.0.0 major a b").HeldBack(`held at 2.4.0 held/main.tf:5: this line asks for "~> 2.4"`)
	if diff := w.Git("diff", "--unified=0"); strings.Contains(diff, "1.0.0") || strings.Contains(diff, "~> 1.0") {
		t.Errorf("the diff touches gadget:\n%s", diff)
	}
	for _, request := range w.Registry.Requests() {
		if strings.Contains(request.Path, "gadget") {
			t.Errorf("asked for %s", request.Path)
		}
	}
	w.JSON("fix", "--upgrade-provider", "Acme/widget@v2.4.0").Is(0).HeldBack().Moves("major", "acme/widget downgraded 3.0.0>2.4.0 major a b")
	if status := w.Git("status", "--porcelain"); status != "" {
		t.Errorf("not as before:\n%s", status)
	}
}

func TestAMoveEndsWithWhatMovedAndWhatDidNot(t *testing.T) {
	w := fleet(t, map[string]string{"a": "< 4.0.0", "b": "~> 2.4", "held": "2.4.0"})
	contains(t, w.Run("check", "--upgrade-provider", "acme/widget").Stdout, "`lock-guard fix --upgrade-provider acme/widget` would move:\n  acme/widget 2.4.0 → 3.0.0")
	result := w.Run("fix", "--upgrade-provider", "acme/widget")
	contains(t, result.Stdout, "this crosses a major version\n", `Moved:
  acme/widget 2.4.0 → 3.0.0 (major) in a
  acme/widget 2.4.0 → 2.9.0 (minor) in b

Held back:
  held/main.tf:5: acme/widget stays at 2.4.0: this line asks for "2.4.0"; `+"`lock-guard set acme/widget@3.0.0`"+` moves that too
    in held
`)
	if result.Code != 0 {
		t.Errorf("exit %d without a named version", result.Code)
	}
	contains(t, w.Run("fix", "--upgrade-provider", "acme/widget@3.0.0", "--fail-on", "never").Stdout, "No version moves.", "2 roots did not reach the named version")
}

func TestARequestThatCannotBeMetWritesNothing(t *testing.T) {
	w := fleet(t, map[string]string{"staging/app": "~> 2.4", "prod/app": "~> 2.4"})
	w.Commit("Start", files{"empty/README.md": "\n", "broken.hcl": "provider {"})
	for args, want := range map[string]string{
		"--upgrade-provider acme/widgit":                         "no root needs acme/widgit; did you mean acme/widget?",
		"--upgrade-provider widget":                              "no root needs hashicorp/widget; did you mean acme/widget?",
		"--upgrade-provider acme/gadget,other/thing":             "the roots have acme/gadget, acme/widget",
		"--upgrade-provider acme/gadget,acme/widget@2.8.0":       "has no version 2.8.0 of acme/widget; did you mean 2.4.0 or 2.9.0?",
		"--upgrade-provider acme/widget@latest":                  "leave out the @",
		"--upgrade-provider acme/widget@2.9.0,acme/widget@2.4.0": "named twice",
		"--upgrade-provider acme/widget --upgrade":               "--upgrade and --upgrade-provider contradict each other",
		"--upgrade-provider acme/widget --hashes-only":           "--hashes-only and --upgrade-provider contradict",
		"--versions-from staging --upgrade":                      "--upgrade and --versions-from contradict",
		"--lock-modules --hashes-only":                           "--hashes-only and --lock-modules contradict",
		"--lock-modules --upgrade-provider acme/widget":          "--upgrade-provider and --lock-modules contradict",
		"--lock-modules --accept-module acme/net/aws":            "--accept-module and --lock-modules contradict",
		"--versions-from stagin prod":                            "did you mean staging?",
		"--versions-from empty prod":                             "empty holds no .terraform.lock.hcl",
		"--versions-from broken.hcl prod":                        "broken.hcl:1: this is no valid lock",
		"--versions-from . prod":                                 "prod/app would take its versions from app/.terraform.lock.hcl",
		"--select neerest":                                       "did you mean nearest?",
		"--minimum-release-age 7":                                "such as 36h, 7d or 2w",
	} {
		result := w.Run(append([]string{"fix"}, strings.Fields(args)...)...)
		if contains(t, result.Stderr, want); result.Code != 2 || w.Git("status", "--porcelain") != "" {
			t.Errorf("%s: exit %d, and %q changed", args, result.Code, w.Git("status", "--porcelain"))
		}
	}
	w.Write(files{".lock-guard.hcl": "upgrade = true\nhashes-only = true\n"})
	contains(t, w.Run("fix").Stderr, ".lock-guard.hcl:2: hashes-only and upgrade contradict each other")
	w.Write(files{".lock-guard.hcl": "lock-modules = true\nhashes-only = true\n"})
	w.JSON("fix").Says("fix does not write it, since hashes-only is set")
	contains(t, w.Run("fix", "--lock-modules").Stderr, ".lock-guard.hcl:2: hashes-only and lock-modules contradict each other")
}

func TestAFlagOverridesWhatTheFileSaysFixMayChange(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4"})
	w.Write(files{".lock-guard.hcl": "upgrade = true\nprune = true\n"})
	w.JSON("fix", "--upgrade-provider", "acme/widget").Is(0)
	versions(w, "a", "1.0.0 2.9.0")
	w.JSON("fix", "--hashes-only").Is(0).Changed("a/" + lock)
	versions(w, "a", "1.0.0 2.9.0")
}

func TestVersionsFromPairsRootsByPath(t *testing.T) {
	w := fleet(t, map[string]string{"staging/app": "< 4.0.0", "staging/db": "< 4.0.0", "prod/app": "< 4.0.0", "prod/db": "~> 2.4", "prod/dns": "~> 2.4"})
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.9.0", "staging/app")
	w.JSON("fix", "--upgrade-provider", "acme/widget@3.0.0", "staging/db")
	report := w.JSON("fix", "--versions-from", "staging", "prod").HeldBack("prod/db at 2.4.0 prod/db/main.tf:5").Says("staging has no versions for 1 root, which did not move: prod/dns")
	if versions(w, "prod/app", "1.0.0 2.9.0"); report.Code != 1 {
		t.Errorf("exit %d", report.Code)
	}
	versions(w, "prod/dns", "1.0.0 2.4.0")

	w.JSON("fix", "--versions-from", "staging/app", "prod/dns").Is(0)
	versions(w, "prod/dns", "1.0.0 2.9.0")
	w.Cwd = w.Path("prod")
	w.JSON("fix", "--versions-from", "../staging/app/"+lock).Is(0)
	versions(w, "prod/db", "1.0.0 2.9.0")
}

func TestCollectedLocksAreAdoptedAtTheirVersions(t *testing.T) {
	w := fleet(t, map[string]string{"envs/a": "~> 2.4", "envs/b": "~> 2.4"})
	ran := locked(entry(tofuHost+"/acme/widget", "2.4.0", "", "h1:unchecked"))
	collected := w.InFolder(t, files{"envs/a/" + lock: "\ufeff" + strings.ReplaceAll(ran, "\n", "\r\n")})
	w.Remove("envs/a/" + lock)
	w.Remove("envs/b/" + lock)
	w.JSON("fix", "--versions-from", collected.Dir).Is(0).Changed("envs/a/" + lock)
	w.Holds("envs/a/"+lock, locked(full(w.Registry.Lookup("acme/gadget", "1.5.0"), "~> 1.0"), full(w.Registry.Lookup("acme/widget", "2.4.0"), "~> 2.4")))

	collected.Write(files{"envs/b/" + lock: locked(entry(tfHost+"/acme/widget", "2.4.0", "", bogusZH))})
	w.JSON("fix", "--versions-from", filepath.Join(collected.Dir, "envs/b"), "envs/b").Changed().Says("has a checksum that the published 2.4.0 does not")
}

func TestHashesOnlyCreatesAndMovesNothing(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4", "bumped": "~> 3.0"})
	w.Write(files{"new/main.tf": root("acme/widget", "~> 2.4")})
	w.JSON("fix", "--hashes-only").Changed("a/"+lock, "bumped/"+lock).Is(1, "error version-mismatch bumped/main.tf:5", "error missing-lock new/main.tf:1")
	versions(w, "bumped", "1.0.0 2.4.0")
}

func TestAMoveNeverErasesAnAlarm(t *testing.T) {
	for name, c := range map[string]struct {
		constraint string
		args       []string
	}{
		"upgrade": {"~> 2.4", []string{"--upgrade"}}, "a named one": {"~> 2.4", []string{"--upgrade-provider", "acme/widget@2.9.0"}}, "a new pin": {"2.9.0", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			old := w.Publish("acme/widget", "2.4.0")
			w.Publish("acme/widget", "2.9.0")
			for _, planted := range [][]provider.Hash{{bogusZH}, {bogusH1, bogusH1 + "x"}} {
				w.ForgetCache()
				w.WidgetRoot("prod", append(old.Hashes(four...), planted...)...)
				w.Write(files{"prod/main.tf": root("acme/widget", c.constraint)})
				if report := w.JSON(append([]string{"fix"}, c.args...)...).Changed().Says("unknown-hash").HeldBack("prod at 2.4.0 prod/LOCK:4: this entry cannot be trusted"); report.Code != 1 {
					t.Errorf("exit %d", report.Code)
				}
			}
		})
	}
}

func TestAnEntryThatCannotBeJudgedStays(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4"})
	w.Registry.Inject(registrytest.Fault{Path: "2.4.0", Status: 503, RetryAfter: "0"})
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.9.0").Is(3, "error unchecked").Changed().HeldBack("a at 2.4.0 :0: its old entry could not be verified first")
}

func TestCheckAndFixAgreeOnAnUpgrade(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	w.Publish("acme/widget", "2.9.0")
	w.JSON("check", "--upgrade").Is(1, "error missing-platform prod/LOCK:4 darwin_amd64 linux_amd64 linux_arm64 fixable")
	w.Registry.Withdraw("acme/widget", "2.4.0")
	w.ForgetCache()
	w.JSON("check").Is(1, "error unknown-provider prod/LOCK:4")
	w.JSON("check", "--upgrade").Is(1, "error unknown-provider prod/LOCK:4 fixable")
}

func TestNoMoveLosesAWantedPlatform(t *testing.T) {
	for _, unlisted := range []bool{false, true} {
		t.Run("", func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.9.0", Platforms: []string{"darwin_amd64", "darwin_arm64", "linux_arm64"}, NoPlatformList: unlisted})
			const why = "prod at 2.4.0 :0: 2.9.0 has no package for linux_amd64"
			w.JSON("fix", "--upgrade").Is(0).Changed().HeldBack(why)
			w.JSON("fix", "--upgrade-provider", "acme/widget@2.9.0").Is(1).Changed().HeldBack(why)
			w.Publish("acme/widget", "2.5.0")
			contains(t, w.Run("fix", "--upgrade").Stdout, "moved from 2.4.0 to 2.5.0, since 2.9.0 has no package for linux_amd64")
			w.Write(files{".lock-guard.hcl": `rules = { "unavailable-platform" = "off" }`})
			w.JSON("fix", "--upgrade").Is(0)
			versions(w, "prod", "2.9.0")
		})
	}
}

func TestAMovedEntryKeepsItsOtherPlatformsOrSaysSo(t *testing.T) {
	w := newWorld(t)
	all := registrytest.DefaultPlatforms()
	w.Widget(all...)
	w.Write(files{"prod/main.tf": root("acme/widget", "2.5.0")})
	w.Fixes("prod/"+lock, locked(entry(tfHost+"/acme/widget", "2.5.0", "2.5.0", w.Publish("acme/widget", "2.5.0").Hashes(all...)...)))

	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.6.0", Platforms: four})
	w.Write(files{"prod/main.tf": root("acme/widget", "2.6.0")})
	contains(t, w.Run("fix").Stdout, "it loses windows_amd64")

	// With as many platforms as real providers have, four hashes need no download of the old version.
	many := append(registrytest.DefaultPlatforms(), "freebsd_386", "freebsd_amd64", "freebsd_arm", "linux_386", "linux_arm", "windows_386")
	old := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Platforms: many})
	w.WidgetRoot("prod", old.Hashes(four...)...)
	w.ForgetCache()
	w.Registry.ResetRequests()
	w.JSON("fix", "--upgrade", "--platforms", strings.Join(four, ",")).Is(0).Says("a platform that is not wanted may be lost")
	w.Requested(4, registrytest.Package)
}

func TestADeletedEntryComesBackAtTheBasesVersion(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4", "b": "~> 2.4"})
	w.StartBranch("topic")
	w.Remove("a/" + lock)
	w.Write(files{"b/main.tf": root("acme/widget", ">= 2.5", "acme/gadget", "~> 1.0"), "b/" + lock: locked()})
	contains(t, w.Run("fix", "--since", "main", "--select", "newest").Stdout, "acme/widget 2.4.0: locked, as at the base", "this crosses a major version, and select is newest")
	versions(w, "a", "1.0.0 2.4.0")
	versions(w, "b", "1.0.0 3.0.0")
	w.Remove("b/" + lock)
	w.Run("fix", "--since", "main", "--select", "nearest")
	versions(w, "b", "1.0.0 2.9.0")
}

func TestUnreadRootsAreListedUntilTheyAreAssumedComplete(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4"})
	far := call("far", "s3::https://s3.example.test/far.zip")
	w.Write(files{"a/far.tf": far, "new/main.tf": root("acme/widget", "~> 2.4") + far})
	const why = ": this was not read, and may hold a constraint; if what is unread changes no provider, set assume-complete"
	w.JSON("fix", "--upgrade-provider", "acme/widget").Changed().HeldBack("a at 2.4.0 a/far.tf:2"+why, "new at  new/main.tf:9"+why)
	w.JSON("fix", "--upgrade", "a").HeldBack("a at 1.0.0 a/far.tf:2"+why, "a at 2.4.0 a/far.tf:2"+why)
	if output := w.Run("fix", "--engine", "opentofu", "a").Stdout; !strings.Contains(output, "set assume-complete") || strings.Contains(output, "set engine") {
		t.Errorf("the remedy is wrong:\n%s", output)
	}

	w.Write(files{"opaque/main.tf": root() + far, "opaque/" + lock: w.Read("a/" + lock)})
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.4.0", "opaque").HeldBack()
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.9.0", "opaque").HeldBack("opaque at 2.4.0 opaque/main.tf:8" + why)

	w.Write(files{".lock-guard.hcl": "path \"new\" {\n  assume-complete = true\n}\n"})
	w.JSON("fix", "--upgrade").Changed("new/" + lock).IsComplete(false)
	w.Write(files{"a/main.tf": root("acme/widget", "~> 2.4")})
	w.JSON("fix", "--upgrade", "--prune", "--assume-complete").Changed("a/" + lock).Says("nothing else needs the provider")
	versions(w, "a", "1.0.0 2.9.0")
}

func TestTheAdvisedCommandDoesJustWhatTheReportSays(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4", "b": "~> 2.4", "c": "~> 3.0"})
	w.StartBranch("topic")
	w.Write(files{".github/workflows/ci.yml": "on: push\n", ".lock-guard.hcl": "fail-on = \"error\"\n"})
	w.JSON("fix", "--since", "main").Checked("a", "b", "c").Changed()

	w.Write(files{"a/extra.tf": "\n"})
	_, advice, _ := strings.Cut(w.Run("check", "--since", "main", "--format", "markdown").Stdout, "of the existing findings, run this and commit the result:\n\n```sh\nlock-guard ")
	advice, _, _ = strings.Cut(advice, "\n")
	w.JSON("fix", "--since", "unfetched").Changed().Says("nothing was repaired")
	w.JSON(strings.Fields(advice)...).Changed("a/" + lock)
}
