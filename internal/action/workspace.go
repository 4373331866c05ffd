package action

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/safetext"
)

// folderToCheck returns working-directory or, without it, the checkout that a step with a path has made.
// It does not guess among several, nor change what a path in another input means.
func (r *run) folderToCheck() string {
	o, workspace := r.options, r.job.Workspace
	if o.WorkingDirectory != "" || exists(filepath.Join(workspace, ".git")) {
		return o.WorkingDirectory
	}
	checkouts := checkoutsBelow(workspace)
	isRelative := func(name string) bool { return name != "" && !filepath.IsAbs(name) && !strings.Contains(name, "://") }
	countsFromWorkspace := o.Given("globs") || slices.ContainsFunc(o.Locations(), isRelative) ||
		exists(filepath.Join(workspace, options.FileName))
	if len(checkouts) == 1 && !countsFromWorkspace {
		return checkouts[0]
	}
	if len(checkouts) > 0 {
		r.remark(runner.Warning, fmt.Sprintf("The workspace was checked as a plain folder, so paths do not match the repository's. It has a checkout in %s; "+
			"set `working-directory` to this repository's, and give the paths in other inputs from there.", safetext.List(checkouts, 5)))
	}
	return ""
}

// checkoutsBelow lists the outermost checkouts in a folder, apart from those in tools' caches.
func checkoutsBelow(top string) (found []string) {
	// A folder that cannot be read holds no checkout that could be.
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || !entry.IsDir():
			return nil
		case repo.IsCacheDir(path.Base(name)):
			return fs.SkipDir
		case exists(filepath.Join(top, name, ".git")):
			found = append(found, name)
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// onAnyRunner returns env so that a run is the same in a container and outside one.
func onAnyRunner(env map[string]string, workspace string) map[string]string {
	env = maps.Clone(env)
	// Outside a container, the workspace may lie in a repository of the runner's own.
	env["GIT_CEILING_DIRECTORIES"] = filepath.Dir(workspace)
	// A workflow's variables reach every runner and container, but the folders that they name do not.
	if dir := env["TMPDIR"]; dir != "" && !exists(dir) {
		env["TMPDIR"] = "/tmp"
		if runtime.GOOS == "windows" {
			env["TMPDIR"] = os.TempDir()
		}
	}
	return env
}

// workingDirectory returns the link-free folder to check. A pull request may
// have made it a link, so it is held to the workspace.
func workingDirectory(workspace, given string) (string, error) {
	top, err := filepath.EvalSymlinks(workspace)
	if err != nil {
		return "", fmt.Errorf("GITHUB_WORKSPACE: %w", err)
	}
	dir, err := filepath.EvalSymlinks(inWorkspace(top, given))
	if info, _ := os.Stat(dir); err != nil || info == nil || !info.IsDir() {
		return "", fmt.Errorf("working-directory: %q is not a folder of the workspace; is there an actions/checkout step before this one?", given)
	}
	if _, inside := repo.RelativeTo(top, dir); !inside {
		return "", fmt.Errorf("working-directory: %q leads out of the workspace", given)
	}
	return dir, nil
}

func inWorkspace(workspace, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(workspace, name)
}
