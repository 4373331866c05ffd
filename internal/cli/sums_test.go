package cli_test

import (
	"fmt"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const sums = ".lock-guard.sum"

// moduleWorld has a root "a" that calls net 1.0.0, which calls lib, which calls leaf at the tag v1.0.0. Its root "b" calls dns 1.0.0.
type moduleWorld struct {
	*world
	git *gittest.Server
	// leaf is the served repository, and leafURL its source without a ref.
	leaf    *gittest.Repo
	leafURL string
}

func newModuleWorld(t *testing.T) moduleWorld {
	w := moduleWorld{world: newWorld(t), git: gittest.NewServer(t)}
	source := gittest.Init(t)
	source.Commit("First", files{"main.tf": "\n", "run.sh": "one\n"})
	source.Git("tag", "v1.0.0")
	source.Commit("Second", files{"run.sh": "two\n"})
	source.Git("tag", "v1.1.0")
	source.Commit("Only a dot file", files{".github/ci.yml": "\n"})
	w.leaf, w.leafURL = w.git.Add("acme/leaf", source), "git::"+w.git.URL+"/acme/leaf.git"
	w.PublishModule("acme/lib/aws", "1.0.0", call("leaf", w.leafURL+"?ref=v1.0.0"), "")
	w.PublishModule("acme/net/aws", "1.0.0", testkit.CallVersion("lib", "acme/lib/aws", "1.0.0"), "")
	w.PublishModule("acme/dns/aws", "1.0.0", "\n", "one\n")
	w.PublishModule("acme/dns/aws", "2.0.0", "\n", "two\n")
	w.Write(files{"a/main.tf": root() + testkit.CallVersion("net", "acme/net/aws", "1.0.0"), "b/main.tf": root() + testkit.CallVersion("dns", "acme/dns/aws", "1.0.0")})
	return w
}

func lockedModules(t *testing.T) moduleWorld {
	w := newModuleWorld(t)
	w.JSON("fix", "--lock-modules").Is(0).Changed(sums).IsComplete(true)
	w.StartBranch("topic")
	return w
}

var sumLine = regexp.MustCompile(`(?m)^\S*/acme/(\w+)\S* (\S+) h1:\S+(?: calls)?\r?\n`)

// locks asserts the lines of the sum file, each as its module's name and version.
func (w moduleWorld) locks(want string) {
	w.T.Helper()
	if got := strings.TrimSpace(sumLine.ReplaceAllString(w.Read(sums), "$1 $2; ")); got != "lock-guard-sum 2\n"+want {
		w.T.Errorf("the file holds %q, want %q", got, want)
	}
}

func (w moduleWorld) line(name string) string {
	for _, match := range sumLine.FindAllStringSubmatch(w.Read(sums), -1) {
		if match[1] == name {
			return match[0]
		}
	}
	w.T.Fatalf("there is no line for %s", name)
	return ""
}

func (w moduleWorld) replace(old, with string) {
	w.Write(files{sums: strings.Replace(w.Read(sums), old, with, 1)})
}

func TestWithoutTheFileModulesCostAndRaiseNothingNew(t *testing.T) {
	w := newModuleWorld(t)
	w.JSON("fix", "--fail-on", "notice").Is(0).Changed()
	w.Registry.ResetRequests()
	w.JSON("check", "--lock-modules").Is(0).Says("there is no .lock-guard.sum yet")
	w.Requested(0)
}

func TestEveryPackageIsLockedAtAnyDepth(t *testing.T) {
	w := newModuleWorld(t)
	archive := strings.Replace(w.Registry.ServeFile("acme/zip.zip", registrytest.Zip(map[string][]byte{"main.tf": nil})), "://", "://user:hunter22@", 1)
	w.Write(files{
		"c/main.tf":        root() + call("zip", archive+"?X-Amz-Signature=s3cr3t") + call("branch", w.leafURL+"?ref=main"),
		"d/terragrunt.hcl": unitOf(w.leafURL + "?ref=v1.1.0"), ".lock-guard.hcl": "lock-modules = true\n",
	})
	w.JSON("fix", "--min-severity", "warning").Is(0).Changed(sums)
	w.locks("leaf v1.0.0; leaf v1.1.0; zip -; dns 1.0.0; lib 1.0.0; net 1.0.0;")
	if text := w.Read(sums); strings.Contains(text, "hunter22") || strings.Contains(text, "s3cr3t") {
		t.Errorf("a credential is in the file:\n%s", text)
	}
	w.JSON("fix").Changed().IsComplete(true)
}

func TestChangedContentFailsBehindAWarmCacheUntilItIsAccepted(t *testing.T) {
	w := lockedModules(t)
	before, dns := w.Read(sums), w.line("dns")
	w.PublishModule("acme/dns/aws", "1.0.0", "\n", "onE\n")
	w.leaf.Git("tag", "--force", "v1.0.0", "v1.1.0")
	both := []string{"error changed-module a/main.tf:8", "error changed-module b/main.tf:8"}
	w.JSON("check").Is(1, both...).Says("called as module.net.module.lib.module.leaf", "--accept-module "+tfHost+"/acme/dns/aws@1.0.0")
	w.JSON("fix", "--lock-modules", "--upgrade").Is(1, both...).Changed()
	w.Write(files{"b/x.tf": "\n"})
	pull(w.world).Is(1, both[1])

	contains(t, w.Run("fix", "--accept-module", "acme/dsn/aws").Stderr, "did you mean acme/dns/aws?")
	w.JSON("fix", "--accept-module", "acme/net/aws").Changed().Says("has no line that differs")
	w.JSON("fix", "--accept-module", tfHost+"/acme/dns/aws@1.0.0").Is(0).Moves("major", "acme/dns/aws hashes 1.0.0>1.0.0 b")
	w.Holds(sums, strings.Replace(before, dns, w.line("dns"), 1))
	pull(w.world).Is(0, "warning loosened-policy .lock-guard.sum:0").Says("it replaces the hash of").Moves("major", "acme/dns/aws hashes 1.0.0>1.0.0 b")
	contains(t, w.Run("diff").Stdout, "module 1.0.0 replaced", "CONTENT CHANGED")
	w.JSON("fix", "--accept-module", w.leafURL+"?ref=v1.0.0").Is(0).Changed(sums)

	// The same files in another commit pass.
	w.leaf.Git("tag", "--force", "v1.0.0", "main")
	w.JSON("check").Is(0)
}

func TestATagThatBecomesABranchDoesNotEscape(t *testing.T) {
	w := lockedModules(t)
	w.leaf.Git("tag", "--delete", "v1.0.0")
	w.leaf.Git("branch", "v1.0.0", "main")
	w.JSON("fix", "--min-severity", "error").Is(1, "error changed-module a/main.tf:8").Changed().Says("is now a branch")
	w.JSON("fix", "--accept-module", w.leafURL).Is(0)
	w.locks("dns 1.0.0; lib 1.0.0; net 1.0.0;")
}

func TestOnlyARunThatSeesEverythingDropsALine(t *testing.T) {
	w := lockedModules(t)
	w.Write(files{"b/main.tf": root() + testkit.CallVersion("dns", "acme/dns/aws", "2.0.0")})
	pull(w.world).Is(1, "error unlocked-module b/main.tf:8 fixable")
	w.JSON("fix", "--hashes-only").Changed()
	w.JSON("fix", "--since", "main").Is(0).IsComplete(true).Moves("major", "acme/dns/aws upgraded 1.0.0>2.0.0 major b")
	const withBoth = "leaf v1.0.0; dns 1.0.0; dns 2.0.0; lib 1.0.0; net 1.0.0;"
	w.locks(withBoth)
	w.Write(files{"narrow.hcl": `globs = ["b"]`})
	for _, args := range [][]string{{"b"}, {"--globs", "b"}, {"--offline"}, {"--since", "main"}, {"--engine", "terraform"}, {"--config", "narrow.hcl"}} {
		w.JSON(append([]string{"fix"}, args...)...).Changed()
	}
	w.Write(files{"c/main.tf": root() + call("far", "s3::https://s3.example.test/far.zip")})
	w.JSON("fix").Changed()
	w.Remove("c/main.tf", "narrow.hcl")
	w.Commit("Bump", nil)
	w.Git("sparse-checkout", "set", "b")
	w.JSON("fix").Changed()
	w.Git("sparse-checkout", "disable")

	w.JSON("fix").Is(0).Changed(sums)
	w.locks("leaf v1.0.0; dns 2.0.0; lib 1.0.0; net 1.0.0;")
	pull(w.world).Is(0).Checked("b").IsComplete(true)
}

func TestADroppedLineComesBackFromTheBase(t *testing.T) {
	w := lockedModules(t)
	before := w.Read(sums)
	w.replace(w.line("leaf"), "")
	w.leaf.Git("tag", "--force", "v1.0.0", "v1.1.0")
	pull(w.world).Checked("a").Is(1, "warning loosened-policy .lock-guard.sum:0 fixable", "error changed-module a/main.tf:8", "error unlocked-module a/main.tf:8 fixable").Says("which is still in use")
	w.JSON("fix", "--since", "main").Is(1, "error changed-module a/main.tf:8")
	w.Holds(sums, before)

	w.Remove(sums)
	pull(w.world).Is(1, "warning loosened-policy .lock-guard.sum:0", "error changed-module a/main.tf:8").Says("it deletes .lock-guard.sum")
	w.JSON("fix", "--since", "main", "--lock-modules").Is(1, "error changed-module a/main.tf:8")
	w.Holds(sums, before)
}

func TestAHashThatAChangeAddsOrReplacesIsVerified(t *testing.T) {
	w := lockedModules(t)
	whole, forged := w.Read(sums), strings.Fields(w.line("net"))[2]
	w.replace(w.line("dns"), tfHost+"/acme/dns/aws 1.0.0 "+forged+"\n")
	pull(w.world).Checked("b").Is(1, "warning loosened-policy .lock-guard.sum:0", "error changed-module b/main.tf:8")

	// A file that a change brings in must cover the roots that it does not touch.
	w.Remove(sums)
	w.StartBranch("adopt")
	w.JSON("fix", "--lock-modules", "--since", "topic").Changed().Says("when run without since")
	w.JSON("fix", "--lock-modules", "b").Says("has the modules of the checked roots only")
	if report := w.JSON("check", "--since", "topic").Checked("a", "b"); report.Code != 1 {
		t.Errorf("exit %d", report.Code)
	}
	w.JSON("fix", "--since", "topic").Is(0).IsComplete(true)
	w.Holds(sums, whole)
}

func TestTheFileIsReadAsPeopleSaveIt(t *testing.T) {
	w := lockedModules(t)
	clean, dns, net := w.Read(sums), w.line("dns"), w.line("net")
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	w.Write(files{sums: windows(clean)})
	w.JSON("fix").Is(0).Changed()
	for text, finding := range map[string]string{
		clean + dns:                              "notice invalid-lock .lock-guard.sum:6 fixable",
		strings.Replace(clean, dns, "", 1) + dns: "notice invalid-lock .lock-guard.sum:5 fixable",
		strings.Replace(clean, net, "<<<<<<< a\n"+net+"=======\n"+dns+">>>>>>> b\n", 1): "error invalid-lock .lock-guard.sum:5 fixable",
	} {
		w.Write(files{sums: windows(text)})
		w.JSON("check", "--fail-on", "notice").Is(1, finding)
		w.Fixes(sums, windows(clean))
	}
	for text, cause := range map[string]string{
		clean + strings.Replace(dns, strings.Fields(dns)[2], strings.Fields(net)[2], 1): "has two hashes, here and on line 3",
		strings.Replace(clean, "sum 2", "sum 3", 1):                                     "use a newer lock-guard",
	} {
		w.Commit("Damage", files{sums: text})
		w.Write(files{"b/x.tf": "# " + cause})
		if report := w.JSON("fix", "--lock-modules", "--since", "HEAD").Changed().Says(cause).IsComplete(false); report.Code != 1 {
			t.Errorf("%s: exit %d", cause, report.Code)
		}
	}
}

func TestAHostThatCannotBeReachedIsNoPass(t *testing.T) {
	w := lockedModules(t)
	w.Registry.Inject(registrytest.Fault{Path: "dns", Status: 503, RetryAfter: "0"})
	w.JSON("fix").Is(3, "error unchecked").IsComplete(false).Changed().Says("the module acme/dns/aws could not be held against .lock-guard.sum")
	w.JSON("check", "--offline", "b").Is(0, "notice unchecked").IsComplete(false)
	w.replace(w.line("dns"), "")
	w.JSON("fix", "--offline", "b").Is(1, "notice unchecked", "error unlocked-module b/main.tf:8").Changed()
}

func TestFloatingCallsAreNoticedAndRegistryOnesPinned(t *testing.T) {
	w := newModuleWorld(t)
	w.leaf.Git("branch", "v9.9.9", "main")
	w.leaf.Git("tag", "stable", "main")
	w.PublishModule("acme/loose/aws", "1.0.0", call("dns", "acme/dns/aws"), "")
	w.Publish("acme/widget", "2.4.0")
	text := func(widget, dns string) string {
		return root("acme/widget", widget) + fmt.Sprintf("module \"dns\" {\r\n source = \"acme/dns/aws\"\r\n version=%q # why\r\n}\r\n", dns) +
			call("none", w.leafURL) + call("branch", w.leafURL+"?ref=v9.9.9") + call("tag", w.leafURL+"?ref=stable") + testkit.CallVersion("loose", "acme/loose/aws", "1.0.0")
	}
	w.Write(files{"b/main.tf": text(">= 2.0", "~> 1.0"), "a/main.tf": root() + call("m", "../mod"), "c/main.tf": root() + call("m", "../mod"), "mod/main.tf": call("dns", "acme/dns/aws")})
	left := []string{"notice unpinned-module b/main.tf:13", "notice unpinned-module b/main.tf:16", "notice unpinned-module b/main.tf:22"}
	w.JSON("fix", "--pin-modules", "--offline").Changed().Says("no module was pinned")
	w.JSON("check", "a", "c", "--pin-modules").Is(0, "notice unpinned-module mod/main.tf:2 fixable")
	w.JSON("fix", "--pin-modules", "--pin").Is(0, left...).Changed("b/"+lock, "b/main.tf", "mod/main.tf").Says(`follows the branch "v9.9.9"`, "only its authors can pin it")
	w.Holds("b/main.tf", text("~> 2.4", "1.0.0"))
	w.Holds("mod/main.tf", testkit.CallVersion("dns", "acme/dns/aws", "2.0.0"))
	w.JSON("fix", "--pin-modules", "--pin").Changed()
}

func TestACommentThatNamesAnotherCommitIsReportedOnAChange(t *testing.T) {
	w := newModuleWorld(t)
	pinned := func(tag, claim string) files {
		return files{"b/main.tf": root() + fmt.Sprintf("module \"m\" {\n  source = \"%s?ref=%s\" # %s\n}\n", w.leafURL, w.leaf.Git("rev-parse", tag), claim)}
	}
	w.StartBranch("topic")
	w.Write(pinned("v1.0.0", "v1.0.0"))
	pull(w.world).Is(0)
	w.Write(pinned("v1.0.0", "v1.1.0"))
	pull(w.world).Is(0, "warning pin-mismatch b/main.tf:8").IsComplete(true)
	pull(w.world, "--offline").Is(0).IsComplete(false)
	w.JSON("check").Is(0)
	w.StartBranch("later")
	w.Write(files{"b/x.tf": "\n"})
	w.JSON("check", "--since", "topic").Is(0)
}

func TestStatusShowsOutdatedModules(t *testing.T) {
	w := newModuleWorld(t)
	w.Write(files{"a/main.tf": root() + call("leaf", w.leafURL+"?ref=v1.0.0")})
	text := strings.Join(strings.Fields(w.Run("status", "--outdated").Stdout), " ")
	contains(t, text, "/acme/leaf v1.0.0 v1.0.0 v1.1.0", "b acme/dns/aws 1.0.0 1.0.0 2.0.0")
	contains(t, w.Run("status", "--outdated", "--format", "json").Stdout, `"newest": "v1.1.0"`)
	contains(t, strings.Join(strings.Fields(w.Run("status", "--outdated", "--offline").Stdout), " "), "/acme/leaf v1.0.0 ? ?")
}

func TestInstalledNeedsTheFileAndAnInit(t *testing.T) {
	w := newModuleWorld(t)
	contains(t, w.Run("check", "--installed").Stderr, "there is no .lock-guard.sum")
	w.Run("fix", "--lock-modules")
	contains(t, w.Run("fix", "--installed").Stderr, "installed only checks")
	w.JSON("check", "--installed", "b").Is(3, "error unchecked").Says("run init first")

	manifest := `{"Modules": [{"Key": "", "Source": "", "Dir": "."},
		{"Key": "dns", "Source": "registry.terraform.io/acme/dns/aws", "Version": "%s", "Dir": ".terraform/modules/dns"},
		{"Key": "gone", "Source": "registry.terraform.io/acme/gone/aws", "Version": "1.0.0", "Dir": ".terraform/modules/gone"}]}`
	w.Write(files{"b/.terraform/modules/modules.json": fmt.Sprintf(manifest, "1.0.0"), "b/.terraform/modules/dns/main.tf": "\n", "b/.terraform/modules/dns/run.sh": "one\r\n"})
	w.Registry.ResetRequests()
	w.JSON("check", "--installed", "b").Is(0).IsComplete(true)
	w.JSON("check", "--installed").Is(0, "notice unchecked").IsComplete(false)
	w.StartBranch("topic")
	w.Write(files{"b/.terraform/modules/dns/out.zip": "written by the module"})
	w.JSON("check", "--installed", "b", "--since", "main").Is(1, "error changed-module b/main.tf:8").Says("writes into its own folder")
	w.Write(files{"b/.terraform/modules/modules.json": fmt.Sprintf(manifest, "1.5.0")})
	w.JSON("check", "--installed", "b").Is(1, "error unlocked-module b/main.tf:8")
	w.Write(files{"b/.terraform/modules/modules.json": `{"Modules": []}`})
	w.JSON("check", "--installed", "b").IsComplete(false).Says("are not installed; run init again")
	w.Write(files{"b/.terraform/modules/modules.json": "{"})
	w.JSON("check", "--installed", "b").Is(3, "error unchecked").Says("modules.json")
	w.Requested(0)
}

func TestALineIsNotDroppedUnseenWhileItsModuleFails(t *testing.T) {
	w := lockedModules(t)
	w.replace(w.line("leaf"), "")
	w.leaf.Git("tag", "--delete", "v1.0.0")
	pull(w.world).Checked("a").Says("which is still in use")
	w.ForgetCache()
	w.Registry.Inject(registrytest.Fault{Path: "/net/", Status: 403})
	pull(w.world).IsComplete(false).Says("it is unknown whether other roots use the changed lines")
}

func TestANewVersionOfARangeIsShownWhenItIsLocked(t *testing.T) {
	w := newModuleWorld(t)
	w.Write(files{"b/main.tf": root() + call("dns", "acme/dns/aws"), ".lock-guard.hcl": `rules = { unpinned-module = "off" }`})
	w.Run("fix", "--lock-modules")
	w.StartBranch("topic")
	next := strings.Replace(w.line("dns"), "2.0.0", "3.0.0", 1)
	w.replace(w.line("dns"), w.line("dns")+next)
	pull(w.world).Is(0).IsComplete(false).Says("1 added hash could not be verified")
	w.replace(next, "")

	w.PublishModule("acme/dns/aws", "3.0.0", "\n", "three\n")
	manifest := `{"Modules": [{"Key": "dns", "Source": "registry.terraform.io/acme/dns/aws", "Version": "3.0.0", "Dir": ".terraform/modules/dns"}]}`
	w.Write(files{"b/.terraform/modules/modules.json": manifest, "b/.terraform/modules/dns/main.tf": "\n", ".gitignore": ".terraform/\n"})
	w.JSON("check").Is(1, "error unlocked-module b/main.tf:8 fixable")
	w.JSON("check", "--installed", "--since", "main", "b").Is(1, "error unlocked-module b/main.tf:8")

	const upgrade = "acme/dns/aws upgraded 2.0.0>3.0.0 major b"
	w.JSON("fix").Is(0).Moves("major", upgrade)
	pull(w.world).Is(0).Moves("major", upgrade)
}

func TestANewSpellingDoesNotRelockUnseen(t *testing.T) {
	w := newWorld(t)
	serve := func(script string) string {
		return w.Registry.ServeFile("net.zip", registrytest.Zip(map[string][]byte{"main.tf": nil, "run.sh": []byte(script)}))
	}
	w.Write(files{"a/main.tf": root() + call("net", serve("one"))})
	w.Run("fix", "--lock-modules")
	w.StartBranch("topic")
	w.Write(files{"a/main.tf": root() + call("net", strings.Replace(serve("two"), "net.zip", "%6Eet.zip", 1))})
	w.Run("fix")
	if report := pull(w).Is(0, "warning loosened-policy .lock-guard.sum:0").Says("under a new spelling"); report.MaxBump != "major" {
		t.Errorf("max_bump is %s", report.MaxBump)
	}
}

func TestAnIgnoredSumFileIsNoted(t *testing.T) {
	w := newModuleWorld(t)
	w.Write(files{".gitignore": "*.sum\n"})
	w.JSON("fix", "--lock-modules").Says(".gitignore:1 keeps .lock-guard.sum out of git")
}

func TestCodeThatInitLoadsFromADotFolderOrAnotherFolderIsLocked(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		// The package starts as before, and the change is written over it.
		before, change files
		subdirs        [2]string
		says           string
	}{
		"a call":                      {before: files{"main.tf": call("impl", "./.impl"), ".impl/main.tf": "\n"}, change: files{".impl/main.tf": "# new\n"}, says: "starts with a dot"},
		"a folder that was empty":     {before: files{"main.tf": call("impl", "./a/.impl"), "a/.impl/.keep": ""}, change: files{"a/.impl/main.tf": "\n"}, says: "starts with a dot"},
		"the source's subdirectory":   {source: "//.impl", before: files{".impl/main.tf": "\n"}, change: files{".impl/run.sh": "\n"}, says: "starts with a dot"},
		"the registry's subdirectory": {before: files{"a/main.tf": "\n", "b/main.tf": "\n"}, subdirs: [2]string{"a", "b"}, says: `now gives the folder "b"`},
		"the registry's top":          {before: files{"main.tf": "\n", "b/main.tf": "\n"}, subdirs: [2]string{"", "b"}, says: `and no longer "."`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			published := registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: maps.Clone(c.before), Subdir: c.subdirs[0]}
			w.Registry.PublishModule(published)
			w.Write(files{"a/main.tf": root() + testkit.CallVersion("net", "acme/net/aws"+c.source, "1.0.0")})
			w.JSON("fix", "--lock-modules").Is(0).Changed(sums)
			published.Files[".gitignore"] = "\n"
			w.Registry.PublishModule(published)
			w.JSON("check").Is(0)

			maps.Copy(published.Files, c.change)
			published.Subdir = c.subdirs[1]
			w.Registry.PublishModule(published)
			w.JSON("fix").Is(1, "error changed-module a/main.tf:8").Changed().Says(c.says)
			w.StartBranch("topic")
			w.JSON("fix", "--accept-module", "acme/net/aws").Is(0).Changed(sums)
			pull(w).Is(0, "warning loosened-policy .lock-guard.sum:0").Moves("major", "acme/net/aws hashes 1.0.0>1.0.0 a")
		})
	}
}

func TestAPackageHasOneLineWhoeverSpellsItOut(t *testing.T) {
	w := newWorld(t)
	serve := func(script string) string {
		return w.Registry.ServeFile("T0kenOfTheHost/m.zip", registrytest.Zip(map[string][]byte{"main.tf": nil, "run.sh": []byte(script)}))
	}
	archive := serve("one")
	w.PublishModule("acme/outer/aws", "1.0.0", call("inner", archive), "")
	w.Write(files{"a/main.tf": root() + testkit.CallVersion("outer", "acme/outer/aws", "1.0.0")})
	w.JSON("fix", "--lock-modules").Is(0).Says(w.Registry.Host() + "/sha256:")
	masked := w.Read(sums)
	contains(t, w.Run("why", archive).Stdout, "module.outer")

	w.Write(files{"b/main.tf": root() + call("m", archive)})
	w.JSON("fix").Is(0).Changed()
	serve("two")
	w.JSON("check").Is(1, "error changed-module a/main.tf:8", "error changed-module b/main.tf:8")
	w.JSON("fix", "--accept-module", archive, "a").Is(0).Changed(sums)
	w.JSON("check").Is(0)

	w.Remove(sums)
	w.JSON("fix", "--lock-modules").Is(0)
	if plain := w.Read(sums); !strings.Contains(plain, archive) || strings.Count(plain, "\n") != strings.Count(masked, "\n") {
		t.Errorf("with both roots, the file holds:\n%s", plain)
	}
	w.JSON("fix", "a").Is(0).Changed()
}

func TestAPolicyOnSourcesSeesThePathThatIsMasked(t *testing.T) {
	w := newWorld(t)
	archive := w.Registry.ServeFile("T0kenOfTheHost/m.zip", registrytest.Zip(map[string][]byte{"main.tf": nil}))
	w.PublishModule("acme/outer/aws", "1.0.0", call("inner", archive), "")
	w.Write(files{"a/main.tf": root() + testkit.CallVersion("outer", "acme/outer/aws", "1.0.0")})
	w.Write(files{".lock-guard.hcl": fmt.Sprintf("sources {\n  modules = [\"acme/**\", \"%s/files/*/m.zip\"]\n}\n", w.Registry.Host())})
	w.JSON("check").Is(0)
	w.Write(files{".lock-guard.hcl": fmt.Sprintf("deny \"%s/files/*/m.zip\" {\n}\n", w.Registry.Host())})
	if report := w.JSON("check").Is(1, "error forbidden-source a/main.tf:8"); strings.Contains(report.Output, "T0ken") {
		t.Errorf("the path is shown:\n%s", report.Output)
	}
}
