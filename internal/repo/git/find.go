package git

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

var errNotInstalled = errors.New("git is not on PATH")

// Find looks for git on env's PATH, or on the process's if env has none. It refuses one before 2.31,
// which would silently drop the settings that turn filters off and that carry a token.
func Find(ctx context.Context, env map[string]string) (*Program, error) {
	program, err := locate(env)
	if err != nil {
		return nil, err
	}
	// If this fails, so will the first real command, with a more useful error.
	version, _ := program.run(ctx, command{args: []string{"version"}})
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && slices.Compare([]int{major, minor}, []int{2, 31}) < 0 {
		return nil, fmt.Errorf("git %d.%d is too old (2.31 or later is needed)", major, minor)
	}
	return program, nil
}

func locate(env map[string]string) (*Program, error) {
	allowed := allowedEnvironment(env)
	searchPath, ok := allowed["PATH"]
	if !ok {
		path, err := exec.LookPath("git")
		if err != nil {
			return nil, errNotInstalled
		}
		searchPath = filepath.Dir(path)
	}
	// A relative entry would find programs in the repository being checked.
	dirs := slices.DeleteFunc(filepath.SplitList(searchPath), func(dir string) bool { return !filepath.IsAbs(dir) })
	allowed["PATH"] = strings.Join(dirs, string(filepath.ListSeparator))
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, "git")); err == nil {
			return &Program{path: path, env: allowed}, nil
		}
	}
	return nil, errNotInstalled
}
