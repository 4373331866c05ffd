package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// freshRunner forgets the cache and the requests so far.
func freshRunner(w *world) *world {
	w.ForgetCache()
	w.Registry.ResetRequests()
	return w
}

func TestAChangePaysOnlyForTheEntriesThatItChanges(t *testing.T) {
	w := newWorld(t)
	gadget, older, newer := w.Publish("acme/gadget", "1.0.0"), w.Publish("acme/widget", "2.4.0"), w.Publish("acme/widget", "2.5.0")
	// Each provider has a finding, for which the base is checked.
	w.Write(files{"prod/main.tf": root("acme/gadget", ">= 1.0.0", "acme/widget", ">= 2.4.0"), "prod/" + lock: locked(full(gadget, ">= 1.0.0"), full(older, ">= 2.4.0"))})
	w.StartBranch("edit")
	floors := []string{"warning floor-only-provider prod/main.tf:5 existing", "warning floor-only-provider prod/main.tf:6 existing"}

	w.Write(files{"prod/more.tf": `resource "widget_a" "b" {}`})
	for _, command := range []string{"check", "fix"} {
		freshRunner(w).JSON(command, "--since", "main").Is(0, floors...).IsComplete(true).Checked("prod").Changed()
		w.Requested(0, registrytest.Package)
	}
	if summary := w.Run("check", "--since", "main", "--format", "markdown").Stdout; strings.Contains(summary, "Platforms") || strings.Contains(summary, "verified") {
		t.Errorf("what was not downloaded has a row:\n%s", summary)
	}
	freshRunner(w).JSON("check", "--since", "main", "--verify", "all").Is(0, floors...)
	w.Requested(8, registrytest.Package)

	w.Write(files{"prod/" + lock: locked(full(gadget, ">= 1.0.0"), full(newer, ">= 2.4.0"))})
	freshRunner(w).JSON("check", "--since", "main").Is(0, floors...).IsComplete(true)
	w.Requested(4, registrytest.Package)
}

func TestAnUnchangedEntryShowsOnlyWhatNeedsNoHost(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	madeUp := provider.Hash("zh:" + strings.Repeat("0", 64))
	w.WidgetRoot("test", append(release.Hashes(four...), madeUp)...)
	w.StartBranch("edit")

	w.Write(files{"test/more.tf": ""})
	freshRunner(w).JSON("check", "--since", "main").Is(0)
	w.Requested(0)

	w.Remove("test/more.tf")
	w.Write(files{"prod/more.tf": ""})
	freshRunner(w).JSON("check", "--since", "main").Is(0, "error missing-platform prod/LOCK:4 existing").Says("1 h1 hash for 4 platforms")
	w.Requested(0)
	contains(t, w.Run("status", "--since", "main").Stdout, "✗")
}

func TestAPackageInTheRootIsComparedOnlyWhenItChanges(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	putLocalZips(w, release)
	w.StartBranch("edit")
	w.Write(files{"prod/more.tf": ""})
	freshRunner(w).JSON("check", "--since", "main").Is(0)
	w.Requested(0, registrytest.Package)

	w.Write(files{localZip(release, "linux_amd64"): string(release.Zip("linux_arm64"))})
	freshRunner(w).JSON("check", "--since", "main").Is(1, "error shadowed-provider prod/LOCK:4 linux_amd64")

	w.Commit("replace a package", nil)
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.3")})
	freshRunner(w).JSON("check", "--since", "HEAD").Is(0, "error shadowed-provider prod/LOCK:4 linux_amd64 existing")
}

func TestARootThatMovesNeedsThePlatformsOfItsNewPlace(t *testing.T) {
	w := newWorld(t)
	config := func(linux string) files {
		return files{".lock-guard.hcl": `path "` + linux + `/**" { platforms = ["linux_amd64"] }` + "\n" + `path "mac/**" { platforms = ["darwin_arm64"] }` + "\n"}
	}
	w.WidgetRoot("ci/app", w.Publish("acme/widget", "2.4.0").Hashes("linux_amd64")...)
	w.Write(config("ci"))
	w.StartBranch("move")
	w.Git("mv", "ci", "mac")
	freshRunner(w).JSON("check", "--since", "main").Is(1, "error missing-platform mac/app/LOCK:4 darwin_arm64 fixable")

	w.Git("mv", "mac", "linux")
	w.Write(config("linux"))
	freshRunner(w).JSON("check", "--since", "main").Is(0)
	w.Requested(0, registrytest.Package)
}

func TestAFixLeavesASparedEntryAlone(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	hashes := release.Hashes("darwin_amd64", "linux_amd64", "linux_arm64", "windows_amd64")
	w.WidgetRoot("prod", slices.DeleteFunc(hashes, func(hash provider.Hash) bool { return hash == release.ZH("darwin_arm64") })...)
	w.StartBranch("edit")
	w.Write(files{"prod/more.tf": ""})
	freshRunner(w).JSON("fix", "--since", "main").Is(0).Changed()
}

func TestAnEntryThatMovesToAnotherHostIsJudgedAfresh(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("old.example.test/acme/widget", "2.4.0")
	w.Registry.Publish(registrytest.Release{Source: "new.example.test/acme/widget", Version: "2.4.0", Build: "another"})
	const source = "localterraform.com/acme/widget"
	config := strings.Replace(root(source, "~> 2.4"), `backend "local" {}`, `cloud { hostname = "old.example.test" }`, 1)
	w.Write(files{"prod/main.tf": config, testkit.LockOf("prod"): locked(entry(source, "2.4.0", "~> 2.4", release.Hashes(four...)...))})
	w.StartBranch("edit")
	w.Write(files{"prod/main.tf": strings.Replace(config, "old.", "new.", 1)})
	if report := w.JSON("check", "--since", "main"); report.Code != 1 || !slices.Contains(report.Rules("error"), "unknown-hash") {
		t.Errorf("exit %d: %s", report.Code, report.Stdout)
	}
}
