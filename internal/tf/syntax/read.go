package syntax

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// The reasons for which ReadFile refuses a file.
var (
	ErrTooLarge   = fmt.Errorf("it is larger than the limit of %d MiB", MaxFileSize>>20)
	ErrNotRegular = errors.New("it is not a regular file")
)

// ReadFile reads a regular file of at most MaxFileSize bytes. It follows links
// as fsys does, so resolve a stranger's path first. Errors are of type *fs.PathError.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	src, err := readFile(fsys, name)
	if err != nil {
		return nil, &fs.PathError{Op: "read", Path: name, Err: Cause(err)}
	}
	return src, nil
}

// Cause returns err without the operation and path of an *fs.PathError.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func readFile(fsys fs.FS, name string) ([]byte, error) {
	// Opening a named pipe would block, so look first.
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNotRegular
	case info.Size() > MaxFileSize:
		return nil, ErrTooLarge
	}
	file, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, MaxFileSize+1)); err != nil {
		return nil, err
	}
	if content.Len() > MaxFileSize {
		return nil, ErrTooLarge
	}
	return content.Bytes(), nil
}
