package pulls

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// fixRun is what one run printed, and the working tree that it left.
type fixRun struct {
	report
	files tree
}

// repair is a request on the head of a pull request, and all that came of it.
type repair struct {
	pull
	request request
	// found is the working tree before any run.
	found              tree
	dry, first, second fixRun
}

// repair delivers a pull request, and runs a dry run and two fixes in its network.
func (c *checkout) repair(t *testing.T, p pull, q request) repair {
	p.platforms = q.platforms()
	cache, args := c.prepare(t, p), q.args(t)
	r := repair{pull: p, request: q, found: readTree(t, c.dir)}
	fix := func(cache string, more ...string) fixRun {
		return fixRun{c.run(t, cache, slices.Concat(args, more)...), readTree(t, c.dir)}
	}
	defer c.hosts.suffer(p.network.outage)()
	// The dry run must not warm the cache, or no fix would meet a cold one.
	r.dry = fix(copyOfCache(t, cache), "--dry-run")
	r.first = fix(cache, "--format", "json")
	r.second = fix(cache, "--format", "json")
	return r
}

// changed returns the files that the first fix wrote or deleted.
func (r repair) changed() []string { return r.first.files.changesFrom(r.found).names() }

// sides returns the trees before and after the first fix, with the locks that a sparse checkout leaves out.
func (r repair) sides() (before, after tree) {
	before, after = maps.Clone(r.head), maps.Clone(r.head)
	maps.Copy(before, r.found)
	for name := range r.found {
		delete(after, name)
	}
	maps.Copy(after, r.first.files)
	return before, after
}

// committed returns the tree of git's HEAD.
func (p pull) committed() tree {
	if p.delivery == uncommitted {
		return p.base
	}
	return p.head
}

// readTree undoes onDisk.
func readTree(t *testing.T, dir string) tree {
	content := tree{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".git":
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(filepath.Join(dir, name))
			content[name] = linkMark + filepath.ToSlash(target)
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		content[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return content
}
