package cache

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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
	draft := filepath.Join(filepath.Dir(name), ".draft-"+rand.Text())
	err := os.WriteFile(draft, content, 0o666)
	if err == nil {
		inheritOwner(draft)
		err = os.Rename(draft, name)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

func makeFolders(dir string) error {
	err := os.Mkdir(dir, 0o777)
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = makeFolders(parent); err == nil {
			err = os.Mkdir(dir, 0o777)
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
