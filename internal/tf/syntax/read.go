package syntax

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/org/lock-guard/internal/repo/treefs"
)

// ErrTooLarge is why ReadFile refuses a file of more than MaxFileSize bytes.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)

// ReadFile reads a regular file of at most MaxFileSize bytes. It follows links
// as fsys does, so resolve an untrusted path first. Errors are of type *fs.PathError.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	// Opening a named pipe would block, so look first.
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		err = Cause(err)
	case !info.Mode().IsRegular():
		err = treefs.ErrNotRegular
	case info.Size() > MaxFileSize:
		err = ErrTooLarge
	default:
		return fs.ReadFile(fsys, name)
	}
	return nil, &fs.PathError{Op: "read", Path: name, Err: err}
}

// Cause returns err without the operation and path of an *fs.PathError.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
