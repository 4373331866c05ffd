package repo

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

const plainFileOnly = 0

// copyOwner has nothing to do: a new file inherits its folder's access list.
func copyOwner(*os.File, fs.FileInfo) {}

func isDiskFull(err error) bool {
	const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
	return errors.Is(err, handleDiskFull) || errors.Is(err, diskFull)
}

func isReadOnlyDisk(err error) bool {
	const writeProtected = syscall.Errno(19)
	return errors.Is(err, writeProtected)
}
