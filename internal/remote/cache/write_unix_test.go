//go:build unix

package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestTheCacheBelongsToItsFoldersOwner(t *testing.T) {
	dir, owner := t.TempDir(), os.Geteuid()
	if owner == 0 {
		owner = 1001
		if err := os.Chown(dir, owner, owner); err != nil {
			t.Fatal(err)
		}
	}
	Put(Open(filepath.Join(dir, "lock-guard")), kind, "key", "value")
	err := filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && int(info.Sys().(*syscall.Stat_t).Uid) != owner {
			t.Errorf("%s has another owner", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheCacheIsClosedToOthersAndLosesItsUnsafeKinds(t *testing.T) {
	const unsafe Kind = "unsafe-1"
	dir := filepath.Join(t.TempDir(), "lock-guard")
	Put(Open(dir), kind, "key", "value")
	Put(Open(dir), unsafe, "key", "value")
	err := filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", name, info.Mode())
		}
		return err
	})
	if err := errors.Join(err, os.Chmod(filepath.Join(dir, format), 0o755)); err != nil {
		t.Fatal(err)
	}

	store := Open(dir, unsafe)
	if info, err := os.Stat(filepath.Join(dir, format)); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("a folder that was open is now %v, %v", info, err)
	}
	_, kept := Get[string](store, kind, "key")
	if _, err := os.Stat(filepath.Join(dir, format, string(unsafe))); !kept || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the safe entry is kept: %t; the unsafe kind gives %v", kept, err)
	}
}
