package repo

import (
	"context"
	"os"
	"path/filepath"
	"runtime"

	"github.com/org/lock-guard/internal/repo/git"
)

// TracksFilesIn reports whether git tracks anything at or below dir, which is any path of the
// operating system and need not exist. A path through a link that this repository tracks counts as well.
func (r *Repo) TracksFilesIn(ctx context.Context, dir string) (bool, error) {
	if r.program == nil {
		return false, nil
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return false, err
	}
	for step := dir; step != filepath.Dir(step); step = filepath.Dir(step) {
		// Whoever can change a tracked link chooses the folder.
		if info, err := os.Lstat(step); err == nil && info.Mode()&os.ModeSymlink != 0 {
			parent, err := filepath.EvalSymlinks(filepath.Dir(step))
			if err != nil {
				return false, err
			}
			if tracked, err := tracks(ctx, r.checkout, filepath.Join(parent, filepath.Base(step))); tracked || err != nil {
				return tracked, err
			}
		}
	}
	dir = resolveExisting(dir)
	if tracked, err := tracks(ctx, r.checkout, dir); tracked || err != nil {
		return tracked, err
	}
	// It may lie in a submodule, or in another checkout.
	nearest, err := r.findCheckout(ctx, dir)
	if err != nil {
		return false, err
	}
	return tracks(ctx, nearest, dir)
}

func tracks(ctx context.Context, checkout *git.Checkout, name string) (bool, error) {
	if checkout == nil {
		return false, nil
	}
	inside, ok := RelativeTo(checkout.Top, name)
	if !ok {
		return false, nil
	}
	return checkout.Tracks(ctx, inside, runtime.GOOS != "linux")
}

// resolveExisting resolves the links in as much of an absolute path as exists.
func resolveExisting(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(resolveExisting(parent), filepath.Base(name))
	}
	return name
}

// RelativeTo returns the slash path from top to name, if name is at or below top.
func RelativeTo(top, name string) (string, bool) {
	relative, err := filepath.Rel(top, name)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}
