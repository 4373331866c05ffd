//go:build unix

package repo

import (
	"errors"
	"os"
	"syscall"
)

// plainFileOnly makes an open harmless if a link or a pipe has taken the file's place since it was looked at.
const plainFileOnly = syscall.O_NOFOLLOW | syscall.O_NONBLOCK

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}

func isReadOnlyDisk(err error) bool { return errors.Is(err, syscall.EROFS) }

// tryLock locks the folder itself. It returns ErrBusy if that is locked already.
func tryLock(folder *os.Root) (unlock func(), err error) {
	handle, err := folder.Open(".")
	if err != nil {
		return nil, err
	}
	descriptor := int(handle.Fd())
	// Any other failure is that of a file system without locks, where a write must still be possible.
	if err := syscall.Flock(descriptor, syscall.LOCK_EX|syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		_ = handle.Close()
		return nil, ErrBusy
	}
	return func() {
		// Closing would not do, since a child that is being started shares the descriptor.
		_ = syscall.Flock(descriptor, syscall.LOCK_UN)
		_ = handle.Close()
	}, nil
}
