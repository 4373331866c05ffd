//go:build unix

package cache

import (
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
