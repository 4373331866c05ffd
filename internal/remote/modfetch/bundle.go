package modfetch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// contentsKind changes its number whenever module.Trim keeps something new.
const contentsKind cache.Kind = "module-1"

const (
	// maxEntries bounds the files and folders of one package.
	maxEntries = 100_000
	// maxConfigBytes bounds the configuration that is read of one package.
	maxConfigBytes = 256 << 20
	// unreadSuffix follows the name of a file that could not be read. Its content is the error's text.
	unreadSuffix = ".lock-guard-skipped"
)

// permanentErrors are the failures to read a file that lie in the package itself, and so may be cached.
// The cache holds their texts, so rewording one changes its format.
var permanentErrors = []error{fs.ErrNotExist, treefs.ErrOutside, treefs.ErrLoop, treefs.ErrNotRegular, syntax.ErrTooLarge}

var errTooManyEntries = fmt.Errorf("the package is over the limit of %d files and folders", maxEntries)

// contents is what is kept of a package, in memory and in the cache.
type contents struct {
	ID      string
	Version string
	// Files holds those that module.IsKept names, trimmed.
	Files map[string][]byte
	// HasHCL says that Files has the locks and Terragrunt's files, which older entries lack.
	HasHCL bool
	// Folders lists them all, since one without configuration is still a valid module.
	Folders []string
	// Links maps each link that leads to a folder of the package to its target.
	Links map[string]string
	// MissingSubmodules says, by folder, why a submodule could not be fetched.
	MissingSubmodules map[string]string `json:"Gaps"`
	// Subdir is the folder that a registry or a redirection points to.
	Subdir string

	// The rest is not part of the cache entry.

	// sum is set if the package was fetched for its sum and has one. Otherwise noSum may say why.
	sum   sumfile.Sum
	noSum error
	// submoduleOutage says that a submodule is missing because of its host's outage.
	submoduleOutage bool
}

// readContents reads what is kept of a package: its folders, the links to them, and its trimmed configuration.
func readContents(files fs.FS) (contents, error) {
	kept := contents{HasHCL: true, Files: map[string][]byte{}, Links: map[string]string{}}
	entries, size := 0, 0
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch entries++; {
		case err != nil:
		case entries > maxEntries:
			err = errTooManyEntries
		case entry.IsDir():
			kept.Folders = append(kept.Folders, name)
		case entry.Type() == fs.ModeSymlink && leadsToFolder(files, name):
			kept.Links[name], err = fs.ReadLink(files, name)
		case module.IsKept(entry.Name()):
			var read int
			read, err = kept.addFile(files, name)
			if size += read; size > maxConfigBytes {
				err = fmt.Errorf("its configuration files are larger than the limit of %d MiB", maxConfigBytes>>20)
			}
		}
		return err
	})
	return kept, err
}

// addFile keeps a file, or the reason why it can never be read. It returns the file's size before trimming.
func (c contents) addFile(files fs.FS, name string) (int, error) {
	resolved, err := treefs.Resolve(files, name)
	var src []byte
	if err == nil {
		src, err = syntax.ReadFile(files, resolved)
	}
	if err == nil {
		c.Files[name] = module.Trim(path.Base(name), src)
	} else if i := slices.IndexFunc(permanentErrors, func(known error) bool { return errors.Is(err, known) }); i >= 0 {
		c.Files[name+unreadSuffix], err = []byte(permanentErrors[i].Error()), nil
	}
	return len(src), err
}

func leadsToFolder(files fs.FS, name string) bool {
	target, err := treefs.Resolve(files, name)
	if err != nil {
		return false
	}
	info, err := fs.Stat(files, target)
	return err == nil && info.IsDir()
}

// digest identifies a package by its content, for one whose address does not.
func (c contents) digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(c.Files[name]))
	}
	fmt.Fprintf(hash, "%q %q", c.Folders, c.Links)
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}

// bundle is a package ready to be read.
type bundle struct {
	contents
	files fs.FS
}

func newBundle(c contents) *bundle {
	index := treefs.NewIndex()
	for _, name := range c.Folders {
		index.Add(name, treefs.FolderItem(nil))
	}
	for name, cause := range c.MissingSubmodules {
		index.Add(name, treefs.FolderItem(errors.New("it is in a git submodule that was not fetched: "+cause)))
	}
	for name, target := range c.Links {
		link := treefs.FileItem([]byte(target))
		link.Mode = fs.ModeSymlink | 0o777
		index.Add(name, link)
	}
	for name, content := range c.Files {
		if original, unread := strings.CutSuffix(name, unreadSuffix); unread {
			index.Add(original, unreadItem(string(content)))
		} else {
			index.Add(name, treefs.FileItem(content))
		}
	}
	return &bundle{c, treefs.New(index)}
}

// unreadItem returns a file whose reading fails with the error that has this text.
func unreadItem(cause string) treefs.Item {
	err := errors.New("it was left out of the cached package")
	if i := slices.IndexFunc(permanentErrors, func(known error) bool { return known.Error() == cause }); i >= 0 {
		err = permanentErrors[i]
	}
	return treefs.Item{Content: func() ([]byte, error) { return nil, err }}
}

// pick returns the package with the folder that a call's subdirectory names.
func (b *bundle) pick(subdir string) (module.Package, error) {
	dir := path.Join(".", b.Subdir, subdir)
	if strings.ContainsAny(dir, "*?[") {
		matches := slices.DeleteFunc(slices.Clone(b.Folders), func(folder string) bool {
			matched, _ := path.Match(dir, folder)
			return !matched || folder == "."
		})
		if len(matches) > 1 {
			return module.Package{}, invalid(fmt.Sprintf("the subdirectory %q matches %d folders of %s", dir, len(matches), b.ID), "name one of them, such as "+matches[0])
		}
		if len(matches) == 1 {
			dir = matches[0]
		}
	}
	actual, err := treefs.Resolve(b.files, dir)
	if err == nil {
		_, err = fs.ReadDir(b.files, actual)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, treefs.ErrNotFolder):
		return module.Package{}, invalid(fmt.Sprintf("%s has no folder %q", b.ID, dir), "check the part of the source after //")
	case err != nil:
		return module.Package{}, withOutage(fmt.Errorf("cannot read %q of %s: %w", dir, b.ID, errors.Unwrap(err)), b.submoduleOutage)
	}
	return module.Package{ID: b.ID, Version: b.Version, Files: b.files, Dir: actual}, nil
}
