package oracle

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// TestTheRecipeForMovingToOpenTofu takes the manual's steps in a root that has been applied, and the way back.
func TestTheRecipeForMovingToOpenTofu(t *testing.T) {
	w := world{testkit.NewWorld(t), provider.Terraform}
	terraform, tofu := w.Engine(provider.Terraform), w.Engine(provider.OpenTofu)
	version, executable := enginetest.Provider(t, "null")
	const onlyTerraforms = testkit.TFHost + "/acme/gadget"
	w.Registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: version, Binary: executable})
	w.Registry.Publish(registrytest.Release{Source: onlyTerraforms, Version: version, Binary: executable})
	main := testkit.Root("hashicorp/null", version, "acme/gadget", version) + "resource \"null_resource\" \"a\" {}\n"
	c := w.checkout(t, files{rootDir + "/main.tf": main})
	terraform.Must(t, c.root(), "init")
	terraform.Must(t, c.root(), "apply", "-auto-approve")
	works := func(engine enginetest.Engine) {
		t.Helper()
		lock := c.lock()
		c.Remove(rootDir + "/.terraform")
		engine.Must(t, c.root(), "init", "-lockfile=readonly")
		engine.Must(t, c.root(), "plan", "-detailed-exitcode")
		engine.Must(t, c.root(), "init")
		c.Holds(rootLock, lock)
	}

	c.Write(files{".lock-guard.hcl": "engine = \"opentofu\"\n"})
	c.JSON("fix").Changed().Says("spell out the host", onlyTerraforms)
	works(terraform)

	c.Write(files{rootDir + "/main.tf": strings.Replace(main, "acme/gadget", onlyTerraforms, 1)})
	c.JSON("fix").Is(0).Changed(rootLock)
	works(tofu)

	c.Write(files{".lock-guard.hcl": "engine = \"terraform\"\n"})
	c.JSON("fix").Is(0).Changed(rootLock)
	works(terraform)
}
