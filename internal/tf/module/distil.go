package module

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// A distilled package is plain files only, so these names stand for the rest.
const (
	// folderMarker keeps a folder that has nothing else.
	folderMarker = ".lock-guard-folder"
	// linkSuffix follows the name of a link to a folder. The file holds the link's target.
	linkSuffix = ".lock-guard-link"
	// skippedSuffix follows the name of a file that could not be read. The file holds the cause.
	skippedSuffix = ".lock-guard-skipped"
)

// MaxDistilledSize bounds, in bytes, the configuration that is read of one package.
const MaxDistilledSize = 256 << 20

// Distil returns the files of a package that bear on requirements, by path, cut
// down to the parts that do, each on its own line. Served as Package.Files, they
// give the same Tree as the package itself.
func Distil(pkg fs.FS) (map[string][]byte, error) {
	d := distiller{pkg: pkg, files: map[string][]byte{}}
	if err := d.folder("."); err != nil {
		return nil, err
	}
	return d.files, nil
}

type distiller struct {
	pkg   fs.FS
	files map[string][]byte
	size  int
}

func (d *distiller) folder(dir string) error {
	entries, err := fs.ReadDir(d.pkg, dir)
	if err != nil {
		return err
	}
	before := len(d.files)
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case entry.Name() == ".git":
		case entry.IsDir():
			err = d.folder(name)
		case parseFileName(entry.Name()).kind != otherFile:
			err = d.file(name)
		case entry.Type()&fs.ModeSymlink != 0:
			d.link(name)
		}
		if err != nil {
			return err
		}
	}
	if len(d.files) == before {
		d.files[path.Join(dir, folderMarker)] = []byte{}
	}
	return nil
}

func (d *distiller) file(name string) error {
	resolved, err := treefs.Resolve(d.pkg, name)
	var src []byte
	if err == nil {
		src, err = syntax.ReadFile(d.pkg, resolved)
	}
	if err != nil {
		for _, lasting := range lastingCauses() {
			if errors.Is(err, lasting) {
				d.files[name+skippedSuffix] = []byte(lasting.Error())
				return nil
			}
		}
		return err
	}
	if d.size += len(src); d.size > MaxDistilledSize {
		return fmt.Errorf("its configuration files are larger than the limit of %d MiB", MaxDistilledSize>>20)
	}
	d.files[name] = cutDown(parseFileName(path.Base(name)), src)
	return nil
}

// link keeps a link that leads to a folder of the package.
func (d *distiller) link(name string) {
	resolved, err := treefs.Resolve(d.pkg, name)
	if err != nil {
		return
	}
	info, statErr := fs.Stat(d.pkg, resolved)
	if relative, err := filepath.Rel(path.Dir(name), resolved); statErr == nil && err == nil && info.IsDir() {
		d.files[name+linkSuffix] = []byte(filepath.ToSlash(relative))
	}
}

// lastingCauses are the failures to read a file that lie in the package itself.
func lastingCauses() []error {
	return []error{fs.ErrNotExist, treefs.ErrOutside, treefs.ErrLoop, treefs.ErrNotRegular, syntax.ErrTooLarge}
}

// skippedCause returns why Distil could not read a file.
func skippedCause(files fs.FS, name string) error {
	var text []byte
	if info, err := fs.Lstat(files, name+skippedSuffix); err == nil && info.Mode().IsRegular() {
		text, _ = syntax.ReadFile(files, name+skippedSuffix)
	}
	for _, lasting := range lastingCauses() {
		if lasting.Error() == string(text) {
			return lasting
		}
	}
	return errors.New("it was left out of the cached package")
}

// distilledFS is a package, distilled or not, in which Distil's links work again.
type distilledFS struct{ fs.FS }

func (d distilledFS) ReadDir(name string) ([]fs.DirEntry, error) { return fs.ReadDir(d.FS, name) }

func (d distilledFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(d.FS, name) }

func (d distilledFS) Lstat(name string) (fs.FileInfo, error) {
	info, err := fs.Lstat(d.FS, name)
	if errors.Is(err, fs.ErrNotExist) {
		if marker, markerErr := fs.Lstat(d.FS, name+linkSuffix); markerErr == nil && marker.Mode().IsRegular() {
			return linkInfo{marker}, nil
		}
	}
	return info, err
}

func (d distilledFS) ReadLink(name string) (string, error) {
	if _, err := fs.Lstat(d.FS, name); err == nil {
		return fs.ReadLink(d.FS, name)
	}
	linked, err := syntax.ReadFile(d.FS, name+linkSuffix)
	return string(linked), err
}

type linkInfo struct{ fs.FileInfo }

func (l linkInfo) Name() string { return strings.TrimSuffix(l.FileInfo.Name(), linkSuffix) }

func (linkInfo) Mode() fs.FileMode { return fs.ModeSymlink }
