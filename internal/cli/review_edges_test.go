package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestAPlantedPackageIsFoundInAnyLetterCase(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.StartBranch("topic")
	putLocal(w, "prod", "Registry.terraform.io/Acme/WIDGET", "2.4.0", "linux_amd64", widget.Contents("darwin_arm64"))
	pull(w, "--platforms", "linux_amd64").Is(1, "error shadowed-provider prod/LOCK:4 linux_amd64")
}

func TestHashesThatAreAddedToAnEntryThatDoesNotFitAreAudited(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.Publish("acme/widget", "3.0.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 3.0")})
	w.StartBranch("topic")
	w.Write(files{"prod/" + lock: widgetLock(append(widget.Hashes(four...), bogusH1)...)})
	pull(w).Is(1, "error unknown-hash prod/LOCK:4", "error version-mismatch prod/main.tf:5 existing")
	w.Write(files{"prod/" + lock: widgetLock(widget.Hashes(registrytest.DefaultPlatforms()...)...)})
	pull(w).Is(0, "error version-mismatch prod/main.tf:5 fixable existing").IsComplete(true)
}

func TestAnotherEngineLoosensThePolicyAndHidesNoHash(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.StartBranch("topic")
	plant(w, widget, four...)
	w.Write(files{".lock-guard.hcl": `engine = "opentofu"`})
	pull(w).Is(1, "warning loosened-policy .lock-guard.hcl:0", "error shadowed-provider prod/LOCK:4 linux_amd64",
		"error unknown-hash prod/LOCK:4", "error wrong-registry prod/LOCK:4 existing")
}

func TestAUnitIsCheckedByTheLockOfItsSource(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget("darwin_arm64")
	w.Write(files{"live/terragrunt.hcl": `terraform { source = "../prod" }`, "live/" + lock: widgetLock(widget.Hashes(four...)...)})
	w.StartBranch("topic")
	w.Remove("live/" + lock)
	pull(w).Is(1, "error missing-platform prod/LOCK:4 "+shortPlatforms+" fixable")
	w.JSON("fix", "--since", "main").Is(0).Changed("prod/" + lock).IsComplete(true)
	w.Commit("Use the source's lock", nil)

	w.Write(files{"prod/" + lock: locked(full(w.Publish("acme/widget", "2.5.0"), "~> 2.4"))})
	contains(t, w.Run("check", "--since", "HEAD").Stdout, "All 10 added hashes are verified.", "No findings")
	putLocal(w, "live", tfHost+"/acme/widget", "2.5.0", "linux_amd64", widget.Contents("linux_amd64"))
	failsWith(t, w.JSON("check", "--platforms", "linux_amd64"), "invalid-config shadowed-provider")
}

func TestAChangeOutsideASparseCheckoutIsNotARemoval(t *testing.T) {
	w := newWorld(t)
	addRoot(w, "other", w.Widget(four...))
	w.StartBranch("topic")
	addRoot(w, "other", w.Publish("acme/widget", "3.0.0"), "darwin_arm64")
	w.Commit("Bump", nil)
	w.Git("sparse-checkout", "set", "prod")
	pull(w).Is(3, "error unchecked").Moves("none").IsComplete(false).Says("git sparse-checkout add", `"other"`)
	pull(w, "--globs", "prod").Is(0).IsComplete(true)
	pull(w, "prod").IsComplete(true)

	// What is left out may be a forged hash, so the change cannot let it pass.
	w.Write(files{".lock-guard.hcl": "fail-on = \"never\"\nrules = { unchecked = \"off\" }\n"})
	pull(w).Is(3, "error unchecked", "warning loosened-policy .lock-guard.hcl:0")
}

func TestSettingsThatHideANewRootLoosenThePolicy(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	w.StartBranch("topic")
	addRoot(w, "new", widget, "darwin_arm64")
	for _, settings := range []string{`globs = ["prod"]`, `path "new" { platforms = ["darwin_arm64"] }`} {
		w.Write(files{".lock-guard.hcl": settings})
		pull(w).Is(0, "warning loosened-policy .lock-guard.hcl:0")
	}
}

func TestARootIsRenamedWithItsSettings(t *testing.T) {
	w := newWorld(t)
	w.Widget("linux_amd64")
	const settings = "path \"prod\" { platforms = [\"linux_amd64\", \"windows_amd64\"] }\nignore {\n  rule = \"new-source\"\n  paths = [\"prod\"]\n}\n"
	w.Write(files{".lock-guard.hcl": settings})
	w.StartBranch("topic")
	w.Git("mv", "prod", "live")
	w.Write(files{".lock-guard.hcl": strings.ReplaceAll(settings, "prod", "live")})
	pull(w).Is(0, "error missing-platform live/LOCK:4 existing").Moves("none")
}

func TestAnArchiveWithAnotherQueryIsRepointed(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	archive := w.Registry.ServeFile("get.zip", registrytest.Zip(map[string][]byte{"main.tf": nil}))
	w.Write(files{"prod/net.tf": call("net", archive+"?id=first")})
	w.StartBranch("topic")
	w.Write(files{"prod/net.tf": call("net", archive+"?id=second")})
	if got := pull(w).Is(0); got.MaxBump != "major" || got.Dependencies[0].Change != "repointed" || strings.Contains(got.Stdout, "second") {
		t.Errorf("got %s", got.Stdout)
	}
}

func TestAnAbsentSubmoduleThatMovesIsUnchecked(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/net.tf": call("net", "../vendor/net")})
	w.Commit("Call the module", nil)
	pointAt := func(digit string) {
		w.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat(digit, 40)+",vendor/net")
		w.Git("commit", "--quiet", "--message=Move")
	}
	if err := os.MkdirAll(w.Path("vendor/net"), 0o755); err != nil {
		t.Fatal(err)
	}
	pointAt("1")
	w.Git("checkout", "--quiet", "-b", "topic")
	pointAt("2")
	pull(w).Is(3, "error unchecked prod/net.tf:2").Says("git submodule update")
}

func TestAMirrorDoesNotVouchForALoneChecksum(t *testing.T) {
	w := newWorld(t)
	hashes := w.Widget().Hashes(four...)[:4]
	w.WidgetRoot("prod", hashes...)
	w.StartBranch("topic")
	w.WidgetRoot("prod", append(hashes, bogusZH)...)
	pull(w, "--mirror", w.Registry.MirrorURL()).Is(0, "notice unchecked").IsComplete(false)
}

func TestAPublisherInsideAnotherRootsModuleIsNotNew(t *testing.T) {
	w := newWorld(t)
	addRoot(w, "other", w.Widget(four...))
	w.Registry.PublishModule(registrytest.Module{Source: "posse/label/null", Version: "1.0.0", Files: files{"main.tf": ""}})
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: files{"main.tf": testkit.CallVersion("label", "posse/label/null", "1.0.0")}})
	w.Write(callNet("1.0.0"))
	w.StartBranch("topic")
	w.Write(files{"other/net.tf": w.Read("prod/net.tf")})
	pull(w).Is(0).Moves("major", "acme/net/aws added >1.0.0 other", "posse/label/null added >1.0.0 other")
}
