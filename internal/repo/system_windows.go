package repo

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/windows"
)

const plainFileOnly = 0

func isDiskFull(err error) bool {
	const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
	return errors.Is(err, handleDiskFull) || errors.Is(err, diskFull)
}

func isReadOnlyDisk(err error) bool {
	const writeProtected = syscall.Errno(19)
	return errors.Is(err, writeProtected)
}

// tryLock makes a mutex that is named after the folder, since Windows locks only files. The name lasts
// as long as a handle to it. It returns ErrBusy if the name is taken, by this user or another.
func tryLock(folder *os.Root) (unlock func(), err error) {
	digest := sha256.Sum256([]byte(strings.ToUpper(filepath.Clean(folder.Name()))))
	handle, err := windows.CreateMutex(nil, false, windows.StringToUTF16Ptr(fmt.Sprintf(`Global\lock-guard-%x`, digest)))
	unlock = func() { _ = windows.CloseHandle(handle) }
	switch {
	case errors.Is(err, windows.ERROR_ALREADY_EXISTS):
		unlock()
		return nil, ErrBusy
	case errors.Is(err, windows.ERROR_ACCESS_DENIED):
		return nil, ErrBusy
	}
	return unlock, err
}
