package sumfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"
)

// Sum is the hash of a package's files: "h1:" and a SHA-256 sum in base64.
type Sum string

// The last digit holds only four bits of the sum.
var sumForm = regexp.MustCompile(`^h1:[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$`)

func (s Sum) valid() bool { return sumForm.MatchString(string(s)) }

// The limits on what one sum covers.
const (
	MaxFiles = 100_000
	MaxBytes = 1 << 30
)

var (
	errTooManyFiles = fmt.Errorf("the package is over the limit of %d files", MaxFiles)
	errTooLarge     = fmt.Errorf("the package is over the limit of %d MiB", MaxBytes>>20)
)

// Opener opens the content of a file. That of a symbolic link is its target,
// which is also what git writes in its place where there are no links.
type Opener func() (io.ReadCloser, error)

// Files are the files and links of a package, by slash path.
type Files map[string]Opener

// Content hashes the files. Its Dir is left to the caller.
func (files Files) Content() (Content, error) {
	plain := slices.DeleteFunc(slices.Collect(maps.Keys(files)), IsDot)
	if len(plain) == len(files) {
		sum, err := files.sum(plain)
		return Content{Sum: sum}, err
	}
	search := newDotSearch(files)
	sum, err := search.watchingLinks().sum(plain)
	if err != nil {
		return Content{}, err
	}
	content := Content{Sum: sum}
	dots, err := search.loadable()
	if len(dots) > 0 {
		content.Dots, err = files.sum(dots)
	}
	if err != nil {
		return Content{}, err
	}
	return content, nil
}

// sum hashes the named files, one at a time and as streams. It reads CRLF as LF,
// because git may convert line ends when an engine installs the package.
func (files Files) sum(names []string) (Sum, error) {
	if len(names) > MaxFiles {
		return "", errTooManyFiles
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "\n") }) {
		return "", errors.New("the name of one of the package's files holds a line break")
	}
	reader := &lfReader{buffer: bufio.NewReaderSize(nil, 32<<10)}
	sum, err := dirhash.Hash1(names, func(name string) (io.ReadCloser, error) {
		content, err := files[name]()
		reader.buffer.Reset(content)
		reader.Closer = content
		return reader, err
	})
	return Sum(sum), err
}

// ContentOf hashes the package that fsys holds. It follows no link.
func ContentOf(fsys fs.FS) (Content, error) {
	files := Files{}
	err := fs.WalkDir(fsys, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
		case len(files) == MaxFiles:
			return errTooManyFiles
		case entry.Type().IsRegular():
			files[name] = func() (io.ReadCloser, error) { return fsys.Open(name) }
		case entry.Type() == fs.ModeSymlink:
			files[name] = func() (io.ReadCloser, error) {
				target, err := fs.ReadLink(fsys, name)
				return io.NopCloser(strings.NewReader(filepath.ToSlash(target))), err
			}
		default:
			return fmt.Errorf("%q is not a file, a folder or a link", name)
		}
		return nil
	})
	if err != nil {
		return Content{}, err
	}
	return files.Content()
}

// lfReader reads one file after another without the CR of each CRLF, up to MaxBytes in all.
type lfReader struct {
	io.Closer
	buffer *bufio.Reader
	total  int64
}

func (r *lfReader) Read(p []byte) (int, error) {
	count, err := r.buffer.Read(p)
	if bytes.IndexByte(p[:count], '\r') >= 0 {
		count = copy(p, bytes.ReplaceAll(p[:count], []byte("\r\n"), []byte("\n")))
	}
	if err == nil && count > 0 && p[count-1] == '\r' {
		// The LF of a pair may open the next read.
		var next []byte
		if next, err = r.buffer.Peek(1); err == nil && next[0] == '\n' {
			p[count-1] = '\n'
			_, err = r.buffer.Discard(1)
		}
	}
	if r.total += int64(count); r.total > MaxBytes {
		return 0, errTooLarge
	}
	return count, err
}
