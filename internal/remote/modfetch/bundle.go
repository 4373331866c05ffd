package modfetch

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const (
	// maxEntries bounds the files and folders of one package.
	maxEntries = 100_000
	// maxConfigBytes bounds the configuration that is read of one package.
	maxConfigBytes = 256 << 20
)

// fileFault is a failure to read a file that lies in the package itself, and so may be cached. The cache stores the word.
type fileFault string

var fileFaults = map[fileFault]error{
	"absent": fs.ErrNotExist, "outside": treefs.ErrOutside, "loop": treefs.ErrLoop, "irregular": treefs.ErrNotRegular, "large": syntax.ErrTooLarge,
}

var errTooManyEntries = fmt.Errorf("the package is over the limit of %d files and folders", maxEntries)

// contents is what is kept of a package. The cache holds only its skeleton.
type contents struct {
	// Digest identifies a package by its content, for one whose address does not.
	Digest string
	// Files holds those that module.IsKept names, trimmed, and Faults those of them that cannot be read.
	Files  map[string][]byte
	Faults map[string]fileFault
	// Skeleton and Notes are those of a module.Package.
	Skeleton bool
	Notes    map[string]module.FolderNote
	// Folders lists them all, since one without configuration is still a valid module.
	Folders []string
	// Links maps each link that leads to a folder of the package to its target.
	Links map[string]string
	// MissingSubmodules says, by folder, why a submodule could not be fetched.
	MissingSubmodules map[string]string
	// Subdir is the folder that a registry or a redirection points to.
	Subdir string

	// The rest is not part of the cache entry.

	// id and version are those of a module.Package.
	id, version string
	// sum is set if the package was fetched for its sum and has one. Otherwise noSum may say why.
	sum   sumfile.Content
	noSum error
	// submoduleOutage says that a submodule is missing because of its host's outage.
	submoduleOutage bool
	// pluginHomes are the folders that have a terraform.d.
	pluginHomes []string
	// fileNames lists all that is no folder. It is set only in a package that was fetched whole.
	fileNames []string
}

// readContents reads what is kept of a package: its folders, the links to them, and its trimmed configuration.
func readContents(files fs.FS) (contents, error) {
	kept := contents{Files: map[string][]byte{}, Faults: map[string]fileFault{}, Notes: map[string]module.FolderNote{}, Links: map[string]string{}}
	entries, size := 0, 0
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == pluginHome {
			kept.pluginHomes = append(kept.pluginHomes, path.Dir(name))
		}
		if err == nil && !entry.IsDir() {
			kept.fileNames = append(kept.fileNames, name)
		}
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
	kept.Digest = kept.digest()
	return kept, err
}

// addFile keeps a file, or the reason why it can never be read. It returns the file's size before trimming.
func (c contents) addFile(files fs.FS, name string) (int, error) {
	resolved, err := treefs.Resolve(files, name)
	var src []byte
	if err == nil {
		src, err = syntax.ReadFile(files, resolved)
	}
	for fault, known := range fileFaults {
		if errors.Is(err, known) {
			c.Faults[name] = fault
			return 0, nil
		}
	}
	if err != nil {
		return 0, err
	}
	c.Files[name] = module.Trim(path.Base(name), src)
	if dir := path.Dir(name); sumfile.IsDot(resolved) && module.IsConfigFile(path.Base(name)) && c.Notes[dir].DotFile == "" {
		c.Notes[dir] = module.FolderNote{DotFile: resolved}
	}
	return len(src), nil
}

func leadsToFolder(files fs.FS, name string) bool {
	target, err := treefs.Resolve(files, name)
	if err != nil {
		return false
	}
	info, err := fs.Stat(files, target)
	return err == nil && info.IsDir()
}

func (c contents) digest() string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(c.Files[name]))
	}
	fmt.Fprintf(hash, "%q %q %q", c.Folders, c.Links, c.Faults)
	for _, dir := range c.pluginHomes {
		fmt.Fprintf(hash, "%q %q %q", dir, c.Notes[dir].Plugins, c.Notes[dir].UnreadPlugins)
	}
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
		index.Add(name, missingSubmodule(cause))
	}
	for name, target := range c.Links {
		link := treefs.FileItem([]byte(target))
		link.Mode = fs.ModeSymlink | 0o777
		index.Add(name, link)
	}
	for name, content := range c.Files {
		index.Add(name, treefs.FileItem(content))
	}
	for name, fault := range c.Faults {
		index.Add(name, treefs.Item{Content: func() ([]byte, error) { return nil, cmp.Or(fileFaults[fault], fs.ErrInvalid) }})
	}
	return &bundle{c, treefs.New(index)}
}

func missingSubmodule(cause string) treefs.Item {
	return treefs.FolderItem(errors.New("it is in a git submodule that was not fetched: " + cause))
}

func isGlob(subdir string) bool { return strings.ContainsAny(subdir, "*?[") }

// pickFor is pick by the rules of a call's tool.
func (b *bundle) pickFor(c call) (module.Package, error) {
	if c.literalSubdir && isGlob(c.subdir) && !slices.Contains(b.Folders, path.Join(b.Subdir, c.subdir)) {
		return module.Package{}, invalid(fmt.Sprintf("%s has no folder %q", b.id, c.subdir), "name the folder: a glob is not expanded after a registry address, nor by Terragrunt")
	}
	if _, isClone := c.origin.(gitOrigin); isClone {
		return b.pick(c.subdir, ".git")
	}
	return b.pick(c.subdir)
}

// pick returns the package with the folder that a subdirectory names. A glob must match nothing
// else, neither a file nor one of the names that the tool puts beside the package's own.
func (b *bundle) pick(subdir string, beside ...string) (module.Package, error) {
	dir := path.Join(".", b.Subdir, subdir)
	if isGlob(dir) {
		matches := slices.DeleteFunc(slices.Concat(b.Folders, b.fileNames, beside), func(name string) bool {
			matched, _ := path.Match(dir, name)
			return !matched || name == "."
		})
		if len(matches) > 1 {
			return module.Package{}, invalid(fmt.Sprintf("the subdirectory %q matches %d folders or files of %s", dir, len(matches), b.id), "name one folder, such as "+matches[0])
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
		return module.Package{}, invalid(fmt.Sprintf("%s has no folder %q", b.id, dir), "check the part of the source after //")
	case err != nil:
		return module.Package{}, withOutage(fmt.Errorf("cannot read %q of %s: %w", dir, b.id, errors.Unwrap(err)), b.submoduleOutage)
	}
	return module.Package{ID: b.id, Version: b.version, Files: b.files, Dir: actual, Skeleton: b.Skeleton, Folders: b.Notes}, nil
}
