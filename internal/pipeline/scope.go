package pipeline

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo"
)

// scope is what the user asked to check, in slash paths from the repository's top.
type scope struct {
	// folders are folders, or globs for folders.
	folders []string
	// files select the roots that load them.
	files []string
	// implied says that the user gave no path.
	implied bool
	// base is the folder from which the globs of a flag or input count.
	base string
}

// target is a PATH split into the deepest folder that exists, and the rest.
type target struct {
	dir, rest string
	isFile    bool
}

func openScope(ctx context.Context, config Config) (*repo.Repo, scope, error) {
	selected := scope{implied: len(config.Paths) == 0, base: "."}
	paths := config.Paths
	if selected.implied {
		paths = []string{"."}
	}
	targets := make([]target, len(paths))
	for i, name := range paths {
		var err error
		if targets[i], err = locate(config, name); err != nil {
			return nil, scope{}, err
		}
	}
	current, _ := filepath.EvalSymlinks(config.Dir)
	opened, err := openRepo(ctx, config, current, targets)
	if err != nil {
		return nil, scope{}, err
	}
	if base, inside := repo.RelativeTo(opened.Top(), current); inside {
		selected.base = base
	}
	for i, t := range targets {
		dir, inside := repo.RelativeTo(opened.Top(), t.dir)
		switch {
		case !inside:
			err := usagef("%s and %s lie in different repositories; check each in a run of its own", paths[0], paths[i])
			return nil, scope{}, errors.Join(err, opened.Close())
		case t.isFile:
			selected.files = append(selected.files, path.Join(dir, t.rest))
		default:
			selected.folders = append(selected.folders, path.Join(dir, t.rest))
		}
	}
	return opened, selected, nil
}

func locate(config Config, name string) (target, error) {
	if _, err := os.Lstat(config.osPath(name)); err != nil {
		// A path typed for Windows, perhaps.
		name = strings.ReplaceAll(name, `\`, "/")
	}
	t := target{dir: config.osPath(name)}
	_, missing := os.Lstat(t.dir)
	if missing != nil && !strings.ContainsAny(name, "*?[{") {
		hint := ""
		if config.Options.SetNames() != "" {
			hint = "; write a version after an @, and separate several names with commas"
		}
		return t, usagef("%s: there is no such folder or file in %s%s", name, config.Dir, hint)
	}
	for {
		info, err := os.Stat(t.dir)
		if err == nil && info.IsDir() || t.dir == filepath.Dir(t.dir) {
			break
		}
		t.isFile = missing == nil
		t.dir, t.rest = filepath.Dir(t.dir), path.Join(filepath.Base(t.dir), t.rest)
	}
	var err error
	if t.dir, err = filepath.EvalSymlinks(t.dir); err != nil {
		return t, usagef("%s: %w", name, err)
	}
	return t, nil
}

// openRepo opens the repository of the first target. Outside git, the top is
// the nearest folder that holds a configuration file and every target; failing
// that, the current folder if it holds them; failing that, the lowest that does.
func openRepo(ctx context.Context, config Config, current string, targets []target) (*repo.Repo, error) {
	opened, err := repo.Open(ctx, targets[0].dir, config.Env)
	if err != nil || opened.InGit() {
		return opened, err
	}
	top := targets[0].dir
	for _, t := range targets {
		for !contains(top, t.dir) && top != filepath.Dir(top) {
			top = filepath.Dir(top)
		}
	}
	if configured, found := nearestWithConfig(top); found && (config.Workspace == "" || contains(config.Workspace, configured)) {
		top = configured
	} else if contains(current, top) && current != filepath.Dir(current) {
		top = current
	}
	if err := opened.Close(); err != nil {
		return nil, err
	}
	return repo.Open(ctx, top, config.Env)
}

func nearestWithConfig(dir string) (string, bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, options.FileName)); err == nil {
			return dir, true
		}
	}
	return "", false
}

func contains(top, name string) bool {
	_, inside := repo.RelativeTo(top, name)
	return inside
}

// isWhole reports whether the scope is the whole repository.
func (s scope) isWhole() bool { return slices.Contains(s.folders, ".") }

// mayHold reports whether a file can lie in the selected folders.
func (s scope) mayHold(name string) bool {
	return slices.ContainsFunc(s.folders, func(dir string) bool {
		return dir == "." || strings.ContainsAny(dir, "*?[{") || strings.HasPrefix(name, dir+"/")
	})
}
