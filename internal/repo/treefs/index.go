package treefs

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Item is a file, link or folder of an Index.
type Item struct {
	Mode fs.FileMode
	Size int64
	// Content gives a file's bytes or a link's target.
	Content func() ([]byte, error)
	// Unavailable, on a folder, is the error for every attempt to read inside it.
	Unavailable error
}

// Index is a Storage made from a list of paths. Fill it before it is read.
type Index struct{ nodes map[string]*node }

type node struct {
	name     string
	item     Item
	children []*node
}

const (
	folderMode = fs.ModeDir | 0o755
	// No operating system takes a longer path or link.
	maxPath = 4096
)

// NewIndex returns an Index that holds only its top folder.
func NewIndex() *Index {
	return &Index{nodes: map[string]*node{".": {name: ".", item: Item{Mode: folderMode}}}}
}

// Len counts the files, links and folders.
func (x *Index) Len() int { return len(x.nodes) - 1 }

// Add puts item at name, in place of an earlier file, and makes its folders. It refuses a name that
// is no tree path, that lies beneath a file or link, or that would turn a folder into something else.
func (x *Index) Add(name string, item Item) bool {
	return len(name) <= maxPath && IsTreePath(name) && x.add(name, item)
}

func (x *Index) add(name string, item Item) bool {
	if existing, ok := x.nodes[name]; ok {
		if existing.IsDir() != item.Mode.IsDir() {
			return false
		}
		existing.item = item
		return true
	}
	dir := path.Dir(name)
	if _, ok := x.nodes[dir]; !ok && !x.add(dir, Item{Mode: folderMode}) {
		return false
	}
	parent := x.nodes[dir]
	if !parent.IsDir() {
		return false
	}
	added := &node{name: path.Base(name), item: item}
	x.nodes[name], parent.children = added, append(parent.children, added)
	return true
}

// Lstat implements Storage.
func (x *Index) Lstat(name string) (fs.FileInfo, error) {
	if found, ok := x.nodes[name]; ok {
		return found, nil
	}
	if parent, ok := x.nodes[path.Dir(name)]; ok && parent.item.Unavailable != nil {
		return nil, parent.item.Unavailable
	}
	return nil, fs.ErrNotExist
}

// ReadDir implements Storage.
func (x *Index) ReadDir(name string) ([]fs.DirEntry, error) {
	folder := x.nodes[name]
	entries := make([]fs.DirEntry, len(folder.children))
	for i, child := range folder.children {
		entries[i] = fs.FileInfoToDirEntry(child)
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, folder.item.Unavailable
}

// ReadLink implements Storage.
func (x *Index) ReadLink(name string) (string, error) {
	link := x.nodes[name].item
	if link.Size > maxPath {
		return "", fs.ErrInvalid
	}
	target, err := link.Content()
	return string(target), err
}

// OpenFile implements Storage.
func (x *Index) OpenFile(name string) (io.ReadCloser, error) {
	file := x.nodes[name].item
	if file.Size > MaxFileSize {
		return nil, ErrTooLarge
	}
	content, err := file.Content()
	return io.NopCloser(bytes.NewReader(content)), err
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.item.Size }
func (n *node) Mode() fs.FileMode  { return n.item.Mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.item.Mode.IsDir() }
func (n *node) Sys() any           { return nil }

// FileItem returns a regular file with fixed content.
func FileItem(content []byte) Item {
	return Item{Mode: 0o644, Size: int64(len(content)), Content: func() ([]byte, error) { return content, nil }}
}

// FolderItem returns a folder. A non-nil error says why its content is unavailable.
func FolderItem(unavailable error) Item { return Item{Mode: folderMode, Unavailable: unavailable} }
