package oracle

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// readOnlyWarning is what a read-only init says of a lock that a plain one would change.
const readOnlyWarning = "Provider lock file not updated"

func TestALockFromAnotherPlatformIsRepaired(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		version, executable := enginetest.Provider(t, "null")
		w.Registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: version, Platforms: platforms, Binary: executable})
		elsewhere := "darwin_arm64"
		if enginetest.Platform == elsewhere {
			elsewhere = "linux_amd64"
		}
		c := w.checkout(t, files{rootDir + "/main.tf": `resource "null_resource" "a" {}`})
		engine.Must(t, c.root(), "providers", "lock", "-platform="+elsewhere)

		testkit.Contains(t, engine.Must(t, c.root(), "init", "-lockfile=readonly"), readOnlyWarning)
		if output, ok := engine.Run(t, c.root(), "validate"); ok || !mismatchesChecksums(output) {
			t.Fatalf("validate does not fail on the checksums:\n%s", output)
		}

		found := c.cleaned().guard("check")
		missing := slices.DeleteFunc(slices.Clone(platforms), func(p string) bool { return p == elsewhere })
		if !slices.Equal(found.Rules("error"), []string{"missing-platform"}) ||
			!slices.ContainsFunc(found.Findings, func(f testkit.Finding) bool { return slices.Equal(f.Platforms, missing) }) {
			t.Errorf("check does not name just %q: %s", missing, found.Stdout)
		}

		c.guard("fix")
		repaired := c.lock()
		if output := engine.Must(t, c.root(), "init", "-lockfile=readonly"); strings.Contains(output, readOnlyWarning) {
			t.Errorf("init still warns:\n%s", output)
		}
		engine.Must(t, c.root(), "validate")
		engine.Must(t, c.cleaned().root(), "init")
		c.Holds(rootLock, repaired)
	})
}

// mismatchesChecksums reports whether validate refused a package before running it.
func mismatchesChecksums(output string) bool {
	return strings.Contains(strings.Join(strings.Fields(output), " "), "does not match any of the checksums")
}
