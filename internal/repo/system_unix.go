//go:build unix

package repo

import (
	"errors"
	"syscall"
)

// plainFileOnly makes an open harmless if a link or a pipe has taken the file's place since it was looked at.
const plainFileOnly = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

func isReadOnlyDisk(err error) bool { return errors.Is(err, syscall.EROFS) }
