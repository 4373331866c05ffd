package action

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/owner"
	"github.com/org/lock-guard/internal/report"
)

func (r *run) writeSARIF(rep report.Report) error {
	var content bytes.Buffer
	if err := report.SARIF(&content, rep, r.config.Version); err != nil {
		return err
	}
	name := inWorkspace(r.job.Workspace, r.options.SARIFFile)
	top := r.job.Workspace
	if _, inside := repo.RelativeTo(top, name); !inside {
		for top = filepath.Dir(name); !exists(top) && top != filepath.Dir(top); {
			top = filepath.Dir(top)
		}
	}
	relative, _ := repo.RelativeTo(top, name)
	relative = filepath.FromSlash(relative)
	return replaceFile(top, relative, content.Bytes())
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// replaceFile writes a file below top, and gives what it creates top's owner.
// The path may be a pull request's: a link in the file's place is replaced, and
// none is followed out of top.
func replaceFile(top, name string, content []byte) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	created := []string{name}
	for dir := filepath.Dir(name); dir != "." && !exists(filepath.Join(top, dir)); dir = filepath.Dir(dir) {
		created = append(created, dir)
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := root.WriteFile(name, content, 0o644); err != nil {
		return err
	}
	if model, err := root.Stat("."); err == nil {
		for _, name := range created {
			owner.Copy(model, func(uid, gid int) error { return root.Lchown(name, uid, gid) })
		}
	}
	return nil
}
