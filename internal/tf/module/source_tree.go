package module

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// sourceTree is the repository or a remote package, with all that was read of it.
type sourceTree struct {
	// id is the package's ID; empty for the repository.
	id    string
	files fs.FS
	// skeleton and notes are the package's Skeleton and Folders.
	skeleton bool
	notes    map[string]FolderNote
	// ignored is Config.Ignored for the repository, and otherwise nil.
	ignored func(name string) bool

	targets   memo.Map[string, target]
	folders   memo.Map[string, *folder]
	documents memo.Map[documentKey, *document]
	modules   memo.Map[moduleKey, *module]
	skims     memo.Map[string, *Skim]

	// twin has parsed, or will parse, the files of which same is true. It may be nil.
	twin *sourceTree
	same func(name string) bool
}

type documentKey struct {
	path            string
	kind            fileKind
	json, templated bool
}

type moduleKey struct {
	dir    string
	engine provider.Engine
	// stack asks for the folder's stack files, and templated for its ERB tags to be blanked.
	stack, templated bool
}

// target is where a path leads.
type target struct {
	path string
	// links are those that were followed.
	links []string
	err   error
}

// folder lists the files of a folder that an engine may read, sorted by name.
type folder struct {
	files                []file
	hasTests, hasPlugins bool
	// ruby is the name of a file from which Terraspace would build configuration, if there is one.
	ruby string
	err  error
}

// file is a name in a module, and the document under it.
type file struct {
	name string
	// links lead to the document, if it is elsewhere.
	links []string
	doc   *document
}

func (p *sourceTree) resolve(name string) target {
	resolved, links, err := treefs.Trace(p.files, name)
	return target{path: resolved, links: links, err: syntax.Cause(err)}
}

// resolveFolder returns the link-free path of a folder, whose name may hold ".." elements.
func (p *sourceTree) resolveFolder(name string) target {
	return p.targets.Get(name, func() target {
		found := p.resolve(name)
		if found.err == nil {
			found.err = p.folder(found.path).err
		}
		return found
	})
}

// folder lists a link-free folder.
func (p *sourceTree) folder(dir string) *folder {
	return p.folders.Get(dir, func() *folder {
		// Opening a named pipe would block, so look first.
		if info, err := fs.Stat(p.files, dir); err == nil && !info.IsDir() {
			return &folder{err: treefs.ErrNotFolder}
		}
		entries, err := fs.ReadDir(p.files, dir)
		listing := &folder{err: syntax.Cause(err)}
		for _, entry := range entries {
			listing.hasTests = listing.hasTests || entry.Name() == testsFolder
			listing.hasPlugins = listing.hasPlugins || entry.Name() == path.Dir(mirror.PluginDir)
			if IsRubyConfig(entry.Name()) {
				listing.ruby = entry.Name()
			}
			if f, ok := p.file(dir, entry); ok {
				listing.files = append(listing.files, f)
			}
		}
		slices.SortFunc(listing.files, func(a, b file) int { return strings.Compare(a.name, b.name) })
		return listing
	})
}

func (p *sourceTree) file(dir string, entry fs.DirEntry) (file, bool) {
	f := file{name: entry.Name()}
	name := parseFileName(f.name)
	if name.kind == otherFile || entry.IsDir() {
		return file{}, false
	}
	key := documentKey{path: path.Join(dir, f.name), kind: name.kind, json: name.json}
	found := target{path: key.path}
	if entry.Type()&fs.ModeSymlink != 0 {
		if found = p.resolve(key.path); p.linksToIgnored(found) {
			found.err = errIgnoredTarget
		}
	}
	if f.links = found.links; found.err != nil {
		f.doc = &document{documentKey: key, sourceTree: p, err: found.err}
	} else {
		key.path = found.path
		f.doc = p.document(key)
	}
	return f, true
}

func (p *sourceTree) document(key documentKey) *document {
	if p.twin != nil && p.same(key.path) {
		return p.twin.document(key)
	}
	return p.documents.Get(key, func() *document { return &document{documentKey: key, sourceTree: p} })
}

// module returns the module in a link-free folder.
func (p *sourceTree) module(key moduleKey) *module {
	return p.modules.Get(key, func() *module {
		files := p.folder(key.dir).files
		if key.stack {
			return mergeStack(files, key.engine)
		}
		if key.templated {
			files = p.templates(files)
		}
		return merge(files, key.engine, false)
	})
}

// templates returns the files as ones that may hold ERB tags.
func (p *sourceTree) templates(files []file) []file {
	files = slices.Clone(files)
	for i, f := range files {
		if key := f.doc.documentKey; f.doc.err == nil {
			key.templated = true
			files[i].doc = p.document(key)
		}
	}
	return files
}

// linksAndTarget returns the paths through which a linked file is read; nil for any other.
func (f file) linksAndTarget() []string {
	if len(f.links) == 0 {
		return nil
	}
	return slices.Concat(f.links, []string{f.doc.path})
}
