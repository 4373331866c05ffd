//go:build unix

package action

import (
	"os"
	"syscall"
)

// inheritOwner gives name the owner of root, if this user may. What the
// container leaves to root breaks the next checkout on a self-hosted runner.
func inheritOwner(root *os.Root, name string) {
	if top, err := root.Stat("."); err == nil {
		if owner, ok := top.Sys().(*syscall.Stat_t); ok {
			_ = root.Lchown(name, int(owner.Uid), int(owner.Gid))
		}
	}
}
