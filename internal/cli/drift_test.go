package cli_test

import (
	"maps"
	"os/exec"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// driftedRepository writes a repository with each of the ways in which a large one drifts.
func driftedRepository(w *world) {
	old, current := w.Publish("hashicorp/google", "5.45.0"), w.Publish("hashicorp/google", "6.12.0")
	tls := w.Publish("hashicorp/tls", "4.1.0")
	w.Publish("ibm-cloud/ibm", "1.70.0")
	w.Registry.PublishModule(registrytest.Module{Source: "acme/cluster/google", Version: "2.0.0", Files: files{
		"main.tf": call("keys", "./keys"), "keys/versions.tf": child("hashicorp/tls", ">= 3.0.0"),
	}})
	const bucket = "resource \"google_storage_bucket\" \"a\" {}\n"
	const bare = "terraform {\n  required_version = \">= 1.5\"\n  backend \"local\" {}\n}\n\n"
	w.Write(files{
		"shared/versions.tf":     child("hashicorp/google", "~> 5.0"),
		"modules/bucket/main.tf": bucket,
		"modules/vpc/main.tf":    "resource \"ibm_is_vpc\" \"a\" {}\n",

		"prod/main.tf": bare + call("bucket", "../modules/bucket"),
		"prod/" + lock: locked(full(current, "")),

		"cluster/main.tf": root("hashicorp/google", "~> 6.0") + testkit.CallVersion("gke", "acme/cluster/google", "~> 2.0"),
		"cluster/" + lock: locked(full(current, "~> 6.0"), full(tls, ">= 3.0.0")),

		"legacy/main.tf": "terraform {\n  backend \"local\" {}\n" + requiring("hashicorp/google", "~> 5.0") + "}\n",
		"legacy/" + lock: locked(full(old, "~> 5.0")),

		".gitignore":         "*.lock.*\n!" + lock + "\n",
		"teams/.gitignore":   ".terraform*\n",
		"teams/data/main.tf": root("hashicorp/google", "~> 6.0"),

		"ibm/main.tf": root("IBM-Cloud/ibm", "~> 1.70") + call("vpc", "../modules/vpc"),
		"ibm/" + lock: locked(full(w.Registry.Lookup("ibm-cloud/ibm", "1.70.0"), "~> 1.70")),

		"broken/main.tf": root("hashicorp/google", "~> 6.0"),
		"broken/oops.tf": "locals {\n  a = = 1\n}\n",
		"broken/" + lock: locked(full(current, "~> 6.0")),

		".github/workflows/plan.yml": "on: push\njobs:\n  plan:\n    runs-on: ubuntu-latest\n    steps:\n      - run: |\n          cd prod\n          terraform init\n",
	})
	w.Commit("start", nil)
}

func TestEachDriftIsReportedOnceOnTheLineToChange(t *testing.T) {
	w := newWorld(t)
	driftedRepository(w)
	findings := []string{
		"notice writable-init .github/workflows/plan.yml:8",
		"error invalid-config broken/oops.tf:2",
		"warning floor-only-provider cluster/main.tf:9", "notice unpinned-module cluster/main.tf:10",
		"notice version-drift legacy/LOCK:4",
		"notice missing-required-version legacy/main.tf:1",
		"error unknown-provider modules/vpc/main.tf:1",
		"warning unpinned-provider prod/main.tf:7",
		"warning dead-pin shared/versions.tf:2",
		"error ignored-lock teams/.gitignore:1",
	}
	w.JSON("check").Is(1, findings...).Says(
		"through module.gke (acme/cluster/google 2.0.0) > module.keys (./keys)", `ibm = { source = "ibm-cloud/ibm" }`, "5.x in 1 root, 6.x in 3 roots")

	left := slices.Replace(slices.Delete(findings, 7, 8), 2, 4, "notice unpinned-module cluster/main.tf:14")
	w.JSON("fix", "--pin").Is(1, left...).Changed("cluster/"+lock, "cluster/main.tf", "prod/"+lock, "prod/main.tf")
	w.JSON("fix", "--pin").Is(1, left...).Changed()
	w.Holds("prod/"+lock, locked(full(w.Registry.Lookup("hashicorp/google", "6.12.0"), "~> 6.12")))
	contains(t, w.Read("cluster/"+lock), `constraints = ">= 3.0.0, ~> 4.1"`)
}

func TestReadOnlyInitPassesInEachRootWithoutAnErrorAfterPinning(t *testing.T) {
	terraform := enginetest.Program(t, "terraform")
	w := newWorld(t)
	driftedRepository(w)
	w.Run("fix", "--pin")
	for dir, passes := range map[string]bool{"prod": true, "cluster": true, "legacy": true, "ibm": false, "broken": false, "teams/data": false} {
		init := exec.CommandContext(t.Context(), terraform, "init", "-lockfile=readonly", "-no-color")
		init.Dir = w.Path(dir)
		for _, name := range slices.Sorted(maps.Keys(w.Env)) {
			init.Env = append(init.Env, name+"="+w.Env[name])
		}
		if output, err := init.CombinedOutput(); passes != (err == nil) {
			t.Errorf("%s: %v\n%s", dir, err, output)
		}
	}
}

func TestPinMovesNoVersionAndKeepsEveryOtherByte(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	w.Publish("acme/widget", "3.0.0")
	const before, after = "# keep   me\nterraform {\n  required_version=\">= 1\"\n  required_providers {\n    widget = {\n      source  = \"acme/widget\" # ours\n      version = \"", "\" // why\n    }\n  }\n}"
	w.Write(files{"prod/main.tf": before + ">= 2" + after, "prod/" + lock: locked(full(release, ">= 2.0.0"))})
	w.JSON("check").Is(0, "warning floor-only-provider prod/main.tf:7")
	w.JSON("check", "--pin").Is(0, "warning floor-only-provider prod/main.tf:7 fixable")
	w.Fixes("prod/main.tf", before+"~> 2.4"+after, "--pin")
	w.Holds("prod/"+lock, locked(full(release, "~> 2.4")))
}

func TestPinThatWouldBreakACallerIsNotWritten(t *testing.T) {
	w := newWorld(t)
	old, current := w.Publish("acme/widget", "2.4.0"), w.Publish("acme/widget", "3.0.0")
	w.Write(files{
		"base/main.tf": root("acme/widget", ">= 2"), "base/" + lock: locked(full(old, ">= 2.0.0")),
		"top/main.tf": root("acme/widget", "~> 3.0") + call("base", "../base"), "top/" + lock: locked(full(current, ">= 2.0.0, ~> 3.0")),
	})
	w.JSON("fix", "--pin").Changed().Says("base was not pinned")
}

func TestPinDoesNotHideAWrappersFile(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Write(terraspaceProject())
	w.Write(files{
		"config/terraform/provider.tf": child("acme/widget", ">= 2"),
		"live/terragrunt.hcl":          "terraform {\n  source = \"../modules/a\"\n}\n",
		"modules/a/versions.tf":        child("acme/widget", ">= 2"),
	})
	w.Git("add", ".")
	w.Write(files{"space/.keep": ""})
	w.Git("mv", "app", "config", "space")
	w.JSON("fix", "--pin").Changed("live/"+lock, "space/app/stacks/web/"+lock).Says("live was not pinned", "space/app/stacks/web was not pinned")
}
