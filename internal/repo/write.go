package repo

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/repo/owner"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// Why a write was refused. They come wrapped in a *WriteError.
var (
	ErrChanged    = errors.New("it changed since it was read; run again")
	ErrUnsafePath = errors.New("it is not a plain file inside the repository")
	ErrReadOnly   = errors.New("its folder is read-only; make it writable and run again")
	ErrDiskFull   = errors.New("the disk is full; free some space and run again")
	ErrBusy       = errors.New("another program holds a lock on its folder; run again once that has ended")
)

// WriteError is a write that did not happen. The file is as it was.
type WriteError struct {
	Path string
	Err  error
}

func (e *WriteError) Error() string { return fmt.Sprintf("cannot write %s: %v", e.Path, e.Err) }
func (e *WriteError) Unwrap() error { return e.Err }

// Write replaces the content before with after, wholly or not at all. A nil before says that the
// file must not exist, and a nil after removes it. The path is link-free and starts at the top. The file keeps its mode and, as far
// as this user may give files away, its owner; a new one takes its folder's. Errors are of type *WriteError.
//
// Writes in one folder take turns, also between processes, so only one of those that expect the same content succeeds.
func (r *Repo) Write(name string, before, after []byte) error {
	if err := r.write(name, before, after); err != nil {
		return &WriteError{Path: name, Err: explain(err)}
	}
	return nil
}

func (r *Repo) write(name string, before, after []byte) error {
	if !treefs.IsTreePath(name) || name == "." {
		return ErrUnsafePath
	}
	folder, err := r.openFolder(path.Dir(name))
	if err != nil {
		return err
	}
	defer folder.Close()
	unlock, err := lockFolder(folder, patience)
	if err != nil {
		return err
	}
	defer unlock()
	removeTempFiles(folder)
	base := path.Base(name)
	model, err := verify(folder, base, before)
	if err != nil {
		return err
	}
	if after == nil {
		return folder.Remove(base)
	}
	temp := tempPrefix(base) + rand.Text() + tempSuffix
	err = writeTempFile(folder, temp, after, model)
	if err == nil {
		// Syncing takes long enough for an editor to save meanwhile.
		_, err = verify(folder, base, before)
	}
	if err == nil {
		err = folder.Rename(temp, base)
	}
	if err != nil {
		_ = folder.Remove(temp)
	}
	return err
}

// openFolder opens a folder that is reached through no link.
func (r *Repo) openFolder(dir string) (*os.Root, error) {
	folder, err := os.OpenRoot(r.top)
	if err != nil || dir == "." {
		return folder, err
	}
	for element := range strings.SplitSeq(dir, "/") {
		parent := folder
		info, err := parent.Lstat(element)
		if err == nil && (!info.IsDir() || strings.Contains(element, string(os.PathSeparator))) {
			err = ErrUnsafePath
		}
		if err == nil {
			folder, err = parent.OpenRoot(element)
		}
		_ = parent.Close()
		if err != nil {
			return nil, err
		}
	}
	return folder, nil
}

// verify checks that the file holds before, and describes it or, if it is to be new, its folder.
func verify(folder *os.Root, base string, before []byte) (fs.FileInfo, error) {
	if strings.Contains(base, string(os.PathSeparator)) {
		return nil, ErrUnsafePath
	}
	info, err := folder.Lstat(base)
	switch {
	case errors.Is(err, fs.ErrNotExist) && before == nil:
		return folder.Stat(".")
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrUnsafePath
	case before == nil || info.Size() != int64(len(before)):
		return nil, ErrChanged
	}
	content, err := folder.ReadFile(base)
	if err == nil && !bytes.Equal(content, before) {
		err = ErrChanged
	}
	return info, err
}

func writeTempFile(folder *os.Root, temp string, content []byte, model fs.FileInfo) error {
	mode := model.Mode().Perm()
	if model.IsDir() {
		mode = 0o644 // As the engines write a lock.
	}
	file, err := folder.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	// Some mounted file systems have neither modes nor owners to set.
	_ = file.Chmod(mode)
	owner.Copy(model, file.Chown)
	if _, err = file.Write(content); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	return err
}

// A temporary file's name starts with a dot, so the engines ignore one that a killed run left.
const (
	tempMark   = ".lock-guard-"
	tempSuffix = ".tmp"
)

func tempPrefix(base string) string { return "." + strings.TrimPrefix(base, ".") + tempMark }

func isTempFile(base string) bool {
	return strings.HasSuffix(base, tempSuffix) && strings.HasPrefix(base, ".") && strings.Contains(base, tempMark)
}

// removeTempFiles removes the temporary files that killed runs left. The caller has locked the folder, so no live run owns one.
func removeTempFiles(folder *os.Root) {
	entries, _ := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		if isTempFile(entry.Name()) {
			_ = folder.Remove(entry.Name())
		}
	}
}

// explain replaces the system's error, which names a temporary file, with one that says what to do.
func explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return ErrChanged
	case isDiskFull(err):
		return ErrDiskFull
	case errors.Is(err, fs.ErrPermission), isReadOnlyDisk(err):
		return ErrReadOnly
	}
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}
