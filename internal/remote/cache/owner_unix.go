//go:build unix

package cache

import (
	"os"
	"path/filepath"
	"syscall"
)

// inheritOwner gives what root has made the owner of its folder. An action's
// container runs as root, and the runner's user must be able to save and remove the cache.
func inheritOwner(name string) {
	if os.Geteuid() != 0 {
		return
	}
	folder, err := os.Stat(filepath.Dir(name))
	if err != nil {
		return
	}
	if owner, ok := folder.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		_ = os.Lchown(name, int(owner.Uid), int(owner.Gid))
	}
}
