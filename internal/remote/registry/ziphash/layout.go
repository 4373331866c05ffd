package ziphash

import (
	"archive/zip"
	"bytes"
	"path"
	"slices"
)

// Layout says whether a zip's entries hash as its unpacked files do. The words are stored in the cache.
type Layout string

// The layouts.
const (
	FilesOnly Layout = "files-only"
	// ListsMore: there is an entry for a folder, or one whose name is not the file's own, such as ./a.
	ListsMore Layout = "lists-more"
)

// LayoutOf reads the directory in the last bytes of a zip of the given size. It is empty if they do not hold it.
func LayoutOf(end []byte, size int64) Layout {
	directory, err := zip.NewReader(tail{bytes.NewReader(end), size - int64(len(end))}, size)
	switch {
	case err != nil || len(directory.File) == 0:
		return ""
	case slices.ContainsFunc(directory.File, func(f *zip.File) bool { return f.FileInfo().IsDir() || f.Name != path.Clean(f.Name) }):
		return ListsMore
	}
	return FilesOnly
}

// tail is a file of which only the bytes from start on can be read.
type tail struct {
	end   *bytes.Reader
	start int64
}

func (t tail) ReadAt(p []byte, offset int64) (int, error) { return t.end.ReadAt(p, offset-t.start) }
