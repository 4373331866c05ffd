package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func TestAHookForApplyHidesNoProvider(t *testing.T) {
	w := testkit.NewWorld(t)
	lock := testkit.Locked(testkit.Full(w.Publish("acme/widget", "2.4.0"), "~> 2.4"))
	w.Commit("Add a unit", testkit.Files{
		appUnit:            terraformBlock(`before_hook "h" {`, `commands = ["apply"]`, `execute = ["cp", ".terraform.lock.hcl", "seen.hcl"]`, "}"),
		"live/app/main.tf": testkit.Root("acme/widget", "~> 2.4"),
	})
	w.Fixes(testkit.LockOf("live/app"), lock).IsComplete(true)

	// Apply itself fails, since the provider is no program.
	output, _ := runTerragrunt(w, "live/app", "run", "--non-interactive", "--", "apply", "-auto-approve")
	_, afterInit, _ := strings.Cut(output, "successfully initialized")
	if strings.Count(output, "Executing hook") != 1 || !strings.Contains(afterInit, "Executing hook") {
		t.Errorf("the hook did not run after init:\n%s", output)
	}
}

func TestAModuleThatThePublicRegistryLacksIsInvalid(t *testing.T) {
	w := testkit.NewWorld(t)
	w.Commit("Add a root", testkit.Files{
		"prod/main.tf": terraformBlock(`required_version = ">= 1.5"`, `backend "local" {}`),
		"prod/net.tf":  `module "net" { source = "acme/absent/aws" }` + "\n",
	})
	w.JSON("check").Is(1, "error invalid-config prod/net.tf:1", "notice unpinned-module prod/net.tf:1")
}

func TestASyntaxErrorBesideTheBackendIsAnError(t *testing.T) {
	w := testkit.NewWorld(t)
	w.Commit("Add two folders", testkit.Files{
		"prod/main.tf":     terraformBlock(`backend "local" {}`) + "}\n",
		"skeleton/main.tf": terraformBlock(`backend "local" {}`) + "{{ modules }}\n",
	})
	w.JSON("check").Is(1, "error invalid-config prod/main.tf:4", "notice invalid-config skeleton/main.tf:4")
}
