// Package treefs makes an fs.FS of a folder, a commit or an archive. It follows symbolic
// links itself, so that no path or link leads out of the tree or into a .git folder.
package treefs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"
)

// MaxFileSize bounds ReadFile. Parsers have lower limits of their own.
const MaxFileSize = 64 << 20

// Why a path cannot be read. They come wrapped in an *fs.PathError.
var (
	ErrTooLarge   = fmt.Errorf("it is over the limit of %d MiB", MaxFileSize>>20)
	ErrNotRegular = errors.New("it is not a regular file")
	ErrNotFolder  = errors.New("it is not a folder")
	// ErrOutsideSparse is no fs.ErrNotExist: the content is unknown, not absent.
	ErrOutsideSparse = errors.New("the sparse checkout leaves it out; add it with `git sparse-checkout add`")
)

// Storage holds a tree. It is given valid paths whose folders are real folders,
// and is asked to list, open or read as a link only what Lstat says is of that kind.
type Storage interface {
	Lstat(name string) (fs.FileInfo, error)
	// ReadDir returns a new slice, sorted by name.
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadLink(name string) (string, error)
	OpenFile(name string) (io.ReadCloser, error)
}

// FS implements fs.ReadFileFS, fs.ReadDirFS, fs.StatFS and fs.ReadLinkFS. It is safe for concurrent use if its Storage is.
type FS struct {
	storage Storage
	// folders maps a folder's path to its link-free path.
	folders sync.Map
}

// New returns the file system of storage.
func New(storage Storage) *FS { return &FS{storage: storage} }

// IsGitDir reports whether some file system would take a path element for ".git".
func IsGitDir(element string) bool {
	element, _, _ = strings.Cut(element, ":")
	element = strings.TrimRight(element, ". ")
	return strings.EqualFold(element, ".git") || strings.EqualFold(element, "git~1")
}

// IsTreePath reports whether name is a valid path that stays out of .git folders.
func IsTreePath(name string) bool {
	for element := range strings.SplitSeq(name, "/") {
		if IsGitDir(element) {
			return false
		}
	}
	return fs.ValidPath(name)
}

// Lstat describes name without following a link at its end.
func (f *FS) Lstat(name string) (fs.FileInfo, error) {
	_, info, err := f.locate(name)
	return info, pathError("lstat", name, err)
}

// Stat describes what name leads to.
func (f *FS) Stat(name string) (fs.FileInfo, error) {
	_, info, err := f.follow(name)
	return info, pathError("stat", name, err)
}

// ReadLink returns a link's target.
func (f *FS) ReadLink(name string) (string, error) {
	actual, info, err := f.locate(name)
	if err == nil && info.Mode()&fs.ModeSymlink == 0 {
		err = fs.ErrInvalid
	}
	if err != nil {
		return "", pathError("readlink", name, err)
	}
	target, err := f.storage.ReadLink(actual)
	return target, pathError("readlink", name, err)
}

// ReadDir lists a folder in name order.
func (f *FS) ReadDir(name string) ([]fs.DirEntry, error) {
	actual, info, err := f.follow(name)
	if err == nil && !info.IsDir() {
		err = ErrNotFolder
	}
	if err != nil {
		return nil, pathError("readdir", name, err)
	}
	entries, err := f.storage.ReadDir(actual)
	visible := entries[:0]
	for _, entry := range entries {
		if !IsGitDir(entry.Name()) {
			visible = append(visible, entry)
		}
	}
	return visible, pathError("readdir", name, err)
}

// Open opens a regular file or a folder, and nothing that could block.
func (f *FS) Open(name string) (fs.File, error) {
	actual, info, err := f.follow(name)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	if info.IsDir() {
		entries, err := f.ReadDir(name)
		if err != nil {
			return nil, err
		}
		return &openFolder{info: info, entries: entries}, nil
	}
	if !info.Mode().IsRegular() {
		return nil, pathError("open", name, ErrNotRegular)
	}
	content, err := f.storage.OpenFile(actual)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	return openFile{content, info}, nil
}

// ReadFile returns a regular file's content.
func (f *FS) ReadFile(name string) ([]byte, error) {
	actual, info, err := f.follow(name)
	if err != nil {
		return nil, pathError("open", name, err)
	}
	content, err := f.read(actual, info)
	return content, pathError("read", name, err)
}

// locate returns the path of name with its folders resolved.
func (f *FS) locate(name string) (string, fs.FileInfo, error) {
	if !fs.ValidPath(name) {
		return "", nil, fs.ErrInvalid
	}
	actual := name
	if slash := strings.LastIndexByte(name, '/'); slash >= 0 {
		folder, err := f.folder(name[:slash])
		if err != nil {
			return "", nil, err
		}
		if folder != name[:slash] {
			actual = path.Join(folder, name[slash+1:])
		}
	}
	if IsGitDir(path.Base(name)) {
		return "", nil, fs.ErrNotExist
	}
	info, err := f.storage.Lstat(actual)
	return actual, info, err
}

// follow returns the link-free path of name.
func (f *FS) follow(name string) (string, fs.FileInfo, error) {
	actual, info, err := f.locate(name)
	if err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return actual, info, err
	}
	// Resolve asks only about paths whose folders are link-free, so this does not recur.
	if actual, err = Resolve(f, actual); err != nil {
		return "", nil, err
	}
	if info, err = f.storage.Lstat(actual); err != nil {
		return "", nil, err
	}
	return actual, renamed{info, path.Base(name)}, nil
}

func (f *FS) folder(name string) (string, error) {
	if known, ok := f.folders.Load(name); ok {
		return known.(string), nil
	}
	actual, info, err := f.follow(name)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", fs.ErrNotExist
	}
	f.folders.Store(name, actual)
	return actual, nil
}

// pathError names the path that was asked for, in place of any that err names.
func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner := (*fs.PathError)(nil); errors.As(err, &inner) {
		err = inner.Err
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
