//go:build unix

package repo

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// plainFileOnly makes an open harmless if a link or a pipe has taken the file's place since it was looked at.
const plainFileOnly = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

// copyOwner gives file the owner of model. Only root may; others can at most keep the group.
func copyOwner(file *os.File, model fs.FileInfo) {
	if owner, ok := model.Sys().(*syscall.Stat_t); ok && file.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = file.Chown(-1, int(owner.Gid))
	}
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

func isReadOnlyDisk(err error) bool { return errors.Is(err, syscall.EROFS) }
