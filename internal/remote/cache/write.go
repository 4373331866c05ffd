package cache

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/org/lock-guard/internal/repo/owner"
)

func (s *Store) write(name string, content []byte) error {
	err := replace(name, content)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolders(filepath.Dir(name)); err != nil {
		return err
	}
	// A cache inside a checkout must not show up as untracked files.
	if err := replace(filepath.Join(s.dir, ".gitignore"), []byte("*\n")); err != nil {
		return err
	}
	return replace(name, content)
}

// replace writes by renaming, so that readers see a whole entry or none. It does
// not sync: what a crash leaves fails its checksum.
func replace(name string, content []byte) error {
	temp := filepath.Join(filepath.Dir(name), ".tmp-"+rand.Text())
	err := os.WriteFile(temp, content, 0o600)
	if err == nil {
		inheritOwner(temp)
		err = os.Rename(temp, name)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// inheritOwner gives what root has made the owner of its folder.
func inheritOwner(name string) {
	if os.Geteuid() != 0 {
		return
	}
	if folder, err := os.Stat(filepath.Dir(name)); err == nil {
		owner.Copy(folder, func(uid, gid int) error { return os.Lchown(name, uid, gid) })
	}
}

func makeFolders(dir string) error {
	err := os.Mkdir(dir, 0o700)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = makeFolders(parent); err == nil {
			err = os.Mkdir(dir, 0o700)
		}
	}
	if err == nil {
		inheritOwner(dir)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
