package treefs

import (
	"errors"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"strings"
)

// ErrOutside is returned for a path that leaves the file system, by itself or through a link.
var ErrOutside = errors.New("it leads outside the repository")

// ErrLoop is returned for links that do not end.
var ErrLoop = errors.New("its symbolic links form a loop")

// ErrPrivateTarget is returned for a link that is not followed, because its target may hold a secret.
var ErrPrivateTarget = errors.New("it links to a file of another kind that git does not track, and that could hold a secret; commit that file, or remove the link")

const maxLinks = 40

// Resolve returns the link-free path of name, which may hold ".." elements.
// As in the operating system, ".." after a link leaves the link's target.
// Errors are of type *fs.PathError.
func Resolve(fsys fs.FS, name string) (string, error) {
	resolved, _, err := Trace(fsys, name)
	return resolved, err
}

// Trace is Resolve, and also returns in order the links that it has met, even if it fails.
func Trace(fsys fs.FS, name string) (resolved string, links []string, err error) {
	resolved, err = resolve(fsys, name, &links)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	if err != nil {
		return "", links, &fs.PathError{Op: "resolve", Path: name, Err: err}
	}
	return resolved, links, nil
}

// BrokenEnd returns the absent path to which the links in a name lead. It is empty if they lead to something, or if there are none.
func BrokenEnd(fsys fs.FS, name string) string {
	var links []string
	end, err := resolve(fsys, name, &links)
	if len(links) == 0 || !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return end
}

// resolve gives the path that it was looking for together with the error of a lookup.
func resolve(fsys fs.FS, name string, links *[]string) (string, error) {
	if path.IsAbs(name) {
		return "", ErrOutside
	}
	resolved, pending := ".", strings.Split(name, "/")
	for len(pending) > 0 {
		element := pending[0]
		pending = pending[1:]
		next := path.Join(resolved, element)
		if next == ".." {
			return "", ErrOutside
		}
		if element == "" || element == "." || element == ".." {
			resolved = next
			continue
		}
		info, err := fs.Lstat(fsys, next)
		if err != nil {
			return path.Join(next, path.Join(pending...)), err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		if len(*links) == maxLinks {
			return "", ErrLoop
		}
		*links = append(*links, next)
		target, err := fs.ReadLink(fsys, next)
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) || path.IsAbs(target) {
			return "", ErrOutside
		}
		pending = append(strings.Split(filepath.ToSlash(target), "/"), pending...)
	}
	return resolved, nil
}

// Upwards yields dir and each folder above it, ending with ".".
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "." && dir != "/" {
			dir = path.Dir(dir)
		}
	}
}
