package cli_test

import (
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// An old fault or a doubt about a folder neither excuses a new fault, nor becomes one.

func TestAUnitThatAChangeLeavesWithNoFilesIsAnError(t *testing.T) {
	for name, platforms := range map[string][]string{"it worked": four, "its lock failed init already": {"windows_amd64"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			widget := w.Widget(four...)
			w.Write(files{"prod/terragrunt.hcl": "inputs = {}\n"})
			if len(platforms) == 1 {
				w.Write(files{"prod/" + lock: widgetLock(widget.H1(platforms[0]))})
			}
			w.StartBranch("topic")
			w.Remove("prod/main.tf")
			failsNewly(t, pull(w), "invalid-config")
			w.JSON("check").Says(`"file": "prod/terragrunt.hcl"`, "has no Terraform files")
		})
	}
}

// failsNewly asserts that a run exits with 1 for a new error of a rule.
func failsNewly(t *testing.T, got testkit.Report, rule string) {
	t.Helper()
	for _, f := range got.Findings {
		if got.Code == 1 && f.Rule == rule && f.Severity == "error" && !f.Existing {
			return
		}
	}
	t.Errorf("exit %d with %v, want a new error of %s", got.Code, got.Findings, rule)
}

func TestANewUnitThatCannotRunIsAnError(t *testing.T) {
	for name, unit := range map[string]string{
		"it has no files":        "inputs = {}\n",
		"its include is missing": `include { path = "../gone.hcl" }` + "\n" + terraformBlock(`source = "../prod"`),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.StartBranch("topic")
			w.Write(files{"live/terragrunt.hcl": unit})
			failsNewly(t, pull(w), "invalid-config")
		})
	}
}

func TestDeletingWhatAUnitIncludesIsAnError(t *testing.T) {
	for _, include := range []string{`"../root.hcl"`, `"${get_repo_root()}/root.hcl"`, `find_in_parent_folders("root.hcl")`} {
		t.Run(include, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Write(files{"root.hcl": "inputs = {}\n", "prod/terragrunt.hcl": "include { path = " + include + " }\n"})
			w.StartBranch("topic")
			w.Remove("root.hcl")
			pull(w).Is(1, "error invalid-config prod/terragrunt.hcl:1")
		})
	}
}

func TestDeletingTheEndOfALinkReachesAUnit(t *testing.T) {
	for name, links := range map[string]files{
		"to a file":    {"root.hcl": "-> shared/root.hcl"},
		"to a link":    {"root.hcl": "-> current.hcl", "current.hcl": "-> shared/root.hcl"},
		"via a folder": {"root.hcl": "-> current/root.hcl", "current": "-> shared"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Write(links)
			w.Write(files{"shared/root.hcl": "inputs = {}\n", "prod/terragrunt.hcl": "include { path = \"../root.hcl\" }\n"})
			w.StartBranch("topic")
			w.Remove("shared/root.hcl")
			pull(w).Is(1, "error invalid-config prod/terragrunt.hcl:1")
		})
	}
}

func TestAModuleThatAChangeBringsIntoAProbableRootNeedsALine(t *testing.T) {
	w := lockedModules(t)
	w.Write(files{"demo/main.tf": testkit.CallVersion("dns", "acme/dns/aws", "2.0.0")})
	failsNewly(t, pull(w.world), "unlocked-module")
	if got := w.JSON("check"); got.Code != 0 {
		t.Errorf("a full run exits with %d for %v", got.Code, got.Findings)
	}
	w.JSON("fix", "--since", "main").Is(0, "notice missing-required-version demo/main.tf:1").Changed(sums)
}

func TestAFolderThatAChangeEditsAndDropsKeepsItsOldFaults(t *testing.T) {
	for name, settings := range map[string]string{"globs": `globs = ["other"]`, "no root": "path \"prod\" {\n  root = false\n}\n"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			widget := w.Widget(four...)
			addRoot(w, "other", widget)
			plant(w, widget, four...)
			w.StartBranch("topic")
			w.Write(files{".lock-guard.hcl": settings + "\n", "prod/notes.tf": "# A comment.\n"})
			if got := pull(w).Moves("none"); got.Code != 0 {
				t.Errorf("exit %d with %v", got.Code, got.Findings)
			}
		})
	}
}

func TestAForgedPackageIsNewOnlyWhenItComesIntoUse(t *testing.T) {
	w := newWorld(t)
	plant(w, w.Widget(four...), four...)
	uses := files{"prod/main.tf": w.Read("prod/main.tf")}
	w.StartBranch("topic")
	w.Write(files{"prod/main.tf": root()})
	if got := pull(w); got.Code != 0 {
		t.Errorf("exit %d with %v", got.Code, got.Findings)
	}
	w.Commit("Stop using it", nil)
	w.Write(uses)
	failsNewly(t, w.JSON("check", "--since", "HEAD"), "shadowed-provider")
}

func TestAnUnpackedPackageMakesAMissingPlatformFailAtInit(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget("darwin_arm64")
	w.StartBranch("topic")
	putLocal(w, "prod", tfHost+"/acme/widget", "2.4.0", "linux_amd64", widget.Contents("linux_amd64"))
	failsNewly(t, pull(w).Says("on linux_amd64, `init` fails; on the others"), "missing-platform")
}

func TestRepairingAStackBringsNoneOfTheFaultsThatItHid(t *testing.T) {
	w, _, _ := stackWorld(t)
	widget, stack := w.Registry.Lookup("acme/widget", "2.4.0"), w.Read(liveStack)
	w.Write(files{liveStack: stack + ">>>>>>> main\n", "units/app/" + lock: widgetLock(widget.Hashes("darwin_arm64")...)})
	w.StartBranch("topic")
	w.Write(files{liveStack: stack})
	if got := pull(w); got.Code != 0 {
		t.Errorf("exit %d with %v", got.Code, got.Findings)
	}
	w.Write(files{"units/app/" + lock: widgetLock(widget.Hashes("linux_arm64")...)})
	failsNewly(t, pull(w), "missing-platform")
}

func TestAFolderOfALinkedLockMayMoveWithABump(t *testing.T) {
	w := newWorld(t)
	macOnly := func(version string) string {
		return locked(entry(tfHost+"/acme/widget", version, "~> 2.4", w.Publish("acme/widget", version).Hashes("darwin_arm64")...))
	}
	w.Write(files{"a/locks/" + lock: macOnly("2.4.0"), "a/prod/" + lock: "-> ../locks/" + lock, "a/prod/main.tf": root("acme/widget", "~> 2.4")})
	w.StartBranch("topic")
	w.Git("mv", "a", "b")
	w.Write(files{"b/locks/" + lock: macOnly("2.5.0")})
	if got := pull(w); got.Code != 0 || got.MaxBump != "minor" {
		t.Errorf("exit %d and a %s bump, with %v", got.Code, got.MaxBump, got.Findings)
	}
}

func TestATemplateThatLosesItsStackIsJudgedByWhatItWas(t *testing.T) {
	w, _, _ := stackWorld(t)
	module := testkit.Child("acme/widget", "~> 2.4")
	w.Write(files{"units/app/terragrunt.hcl": "inputs = {}\n", "units/app/main.tf": module + `provider "widget" {}`, "modules/app/main.tf": module})
	w.StartBranch("topic")
	w.Remove(liveStack)
	w.Remove("units/app/terragrunt.hcl")
	w.Write(files{"units/app/net.tf": testkit.Call("net", "../../modules/app")})
	if got := pull(w); got.Code != 0 {
		t.Errorf("exit %d for a folder in which init still works, with %v", got.Code, got.Findings)
	}
	w.Write(files{"units/app/net.tf": testkit.Call("net", "../../modules/absent")})
	failsNewly(t, pull(w), "invalid-config")
}

func TestPackagesThatHideEveryFittingVersionAreNamedAsTheCause(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	w.Publish("acme/widget", "2.6.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.6")})
	w.StartBranch("topic")
	putLocalZips(w, release)
	failsNewly(t, pull(w).Says("no version of acme/widget in terraform.d/plugins fits"), "conflicting-constraints")
}
