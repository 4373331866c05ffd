package cli

import (
	"os/exec"
	"path/filepath"

	"github.com/org/lock-guard/internal/tf/provider"
)

// enginesOn returns the engines that a search path holds. None of them is started.
func enginesOn(searchPath string) map[provider.Engine]bool {
	found := map[provider.Engine]bool{}
	for _, dir := range filepath.SplitList(searchPath) {
		for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
			_, err := exec.LookPath(filepath.Join(dir, engine.Command()))
			found[engine] = found[engine] || err == nil && filepath.IsAbs(dir)
		}
	}
	return found
}
