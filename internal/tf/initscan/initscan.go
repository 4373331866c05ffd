// Package initscan finds the steps of GitHub workflows and composite actions that run
// init without -lockfile=readonly, and so may rewrite a lock instead of enforcing it.
// It also finds the steps, and Atlantis's projects, that install an engine.
// It reads only the fs.FS that it is given.
package initscan

import (
	"io/fs"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// maxFileBytes is the size of the largest workflow that is read.
const maxFileBytes = 1 << 20

// Init is a command that initialises a root and is free to change its lock.
type Init struct {
	Pos syntax.Pos
	// Command is the program and subcommand, such as "tofu init".
	Command string
	// Dir is where it runs, from the top of the checkout. It is empty if the workflow does not spell that out.
	Dir string
	// Upgrade says that it has -upgrade, and so ignores the locked versions.
	Upgrade bool
}

// IsWorkflow reports whether name, a slash path from the repository's top, is
// a workflow or may be a composite action.
func IsWorkflow(name string) bool {
	stem, isYAML := strings.CutSuffix(name, ".yml")
	if !isYAML {
		stem, isYAML = strings.CutSuffix(name, ".yaml")
	}
	return isYAML && (path.Dir(name) == ".github/workflows" || path.Base(stem) == "action")
}

// WritableInits lists the writable inits of the workflows and composite actions
// among paths, in order. A file that does not parse is one that GitHub would not run.
func WritableInits(files fs.FS, paths []string) []Init {
	var inits []Init
	for _, name := range paths {
		if !IsWorkflow(name) && !IsAtlantisConfig(name) {
			continue
		}
		resolved, err := treefs.Resolve(files, name)
		if err != nil {
			continue
		}
		if src, err := syntax.ReadFile(files, resolved); err == nil && len(src) <= maxFileBytes {
			inits = append(inits, scan(name, src)...)
		}
	}
	return inits
}
