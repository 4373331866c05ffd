package oracle

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// repository describes the base or the head of a generated pull request.
type repository struct {
	folders []*folder
	// shared is what the local module modules/shared requires.
	shared requirement
	ignore ignoreFile
	policy policy
	readme string
}

// folder is a root, or a former root that another one calls. It lies two levels deep, and always needs the widget.
type folder struct {
	// name stays the same when dir changes.
	name, dir string
	backend   bool
	pin       string
	// callsShared, net and callee are its calls: of modules/shared, of a version of netModule, and of a former root.
	callsShared bool
	net, callee string
	lock        lockFile
	// link, if set, is the folder to whose lock this one's is a link.
	link string
	// untracked says that the lock was taken out of git's index.
	untracked bool
	vendored  vendored
	comment   string
}

// requirement is a provider with a constraint. The zero value requires nothing.
type requirement struct{ source, constraint string }

func (r requirement) module() string {
	if r.source == "" {
		return "variable \"name\" {\n  default = \"\"\n}\n"
	}
	return testkit.Child(r.source, r.constraint)
}

// lockFile is a lock, or with the zero value the absence of one.
type lockFile struct {
	exists  bool
	entries []testkit.LockEntry
	// junk follows the entries, and does not parse.
	junk string
}

// vendored is a version of a provider in a root's terraform.d/plugins. The zero value is an absent folder.
type vendored struct {
	address, version string
	platforms        []string
	// forged says that the packages hold forgedProgram, and not the published files.
	forged bool
}

// ignoreFile is the .gitignore at the repository's top.
type ignoreFile struct {
	text      string
	hidesLock bool
}

// policy is a .lock-guard.hcl, with what it means for the promise.
type policy struct {
	text string
	// platforms are the wanted ones, if they are not the default.
	platforms []string
	// silences says that a broken root may pass under it.
	silences bool
	// skips is a folder that is not checked under it.
	skips string
	// forbids and failsOnWarning say that a working root may fail under it.
	forbids, failsOnWarning bool
}

func (p policy) wanted() []string {
	if p.platforms == nil {
		return platforms
	}
	return p.platforms
}

// forgedProgram returns the files of a package that no registry has published.
func forgedProgram(address string) map[string][]byte {
	return map[string][]byte{"terraform-provider-" + path.Base(address): []byte("not the published program\n")}
}

func h1Of(content map[string][]byte) provider.Hash {
	h1, err := dirhash.Hash1(slices.Collect(maps.Keys(content)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(content[name])), nil
	})
	if err != nil {
		panic(err)
	}
	return provider.Hash(h1)
}

func (r *repository) clone() *repository {
	other := *r
	other.folders = nil
	for _, f := range r.folders {
		copied := *f
		copied.lock.entries = slices.Clone(f.lock.entries)
		other.folders = append(other.folders, &copied)
	}
	return &other
}

// find returns nil if no folder matches.
func (r *repository) find(matches func(*folder) bool) *folder {
	if i := slices.IndexFunc(r.folders, matches); i >= 0 {
		return r.folders[i]
	}
	return nil
}

func (r *repository) at(dir string) *folder {
	return r.find(func(f *folder) bool { return f.dir == dir })
}

// roots leaves out the folders that have become called modules.
func (r *repository) roots() []*folder {
	return slices.DeleteFunc(slices.Clone(r.folders), func(f *folder) bool {
		return r.find(func(caller *folder) bool { return caller.callee == f.dir }) != nil
	})
}

// lockOwner returns the folder that holds f's lock, or nil if f's link dangles.
func (r *repository) lockOwner(f *folder) *folder {
	if f.link == "" {
		return f
	}
	return r.at(f.link)
}

func (f *folder) hasLockPath() bool { return f.link != "" || f.lock.exists }

// calls returns the folder's module blocks, with its callee at the given path.
func (f *folder) calls(callee string) string {
	text := ""
	if f.callsShared {
		text += testkit.Call("shared", "../../modules/shared")
	}
	if f.net != "" {
		text += testkit.CallVersion("net", netModule, f.net)
	}
	if f.callee != "" {
		text += testkit.Call("former", "../../"+callee)
	}
	return text
}

// render returns the working tree.
func (w world) render(r *repository) files {
	tree := files{"modules/shared/main.tf": r.shared.module(), "README.md": r.readme, ".gitignore": r.ignore.text, ".lock-guard.hcl": r.policy.text}
	maps.DeleteFunc(tree, func(_, content string) bool { return content == "" })
	for _, f := range r.folders {
		settings := testkit.Root(widget, f.pin)
		if !f.backend {
			settings = strings.Replace(settings, "  backend \"local\" {}\n", "", 1)
		}
		tree[f.dir+"/main.tf"] = f.comment + settings + f.calls(f.callee)
		// As in a real repository, a root has content of its own, by which a rename can be followed.
		tree[f.dir+"/locals.tf"] = fmt.Sprintf("locals {\n  stack  = %[1]q\n  bucket = \"%[1]s-state\"\n  domain = \"%[1]s.example.test\"\n}\n", f.name)
		if f.link != "" {
			tree[testkit.LockOf(f.dir)] = "-> ../../" + testkit.LockOf(f.link)
		} else if f.lock.exists {
			tree[testkit.LockOf(f.dir)] = w.renderLock(f.lock)
		}
		maps.Copy(tree, w.renderVendored(f.dir, f.vendored))
	}
	return tree
}

func (w world) renderLock(lock lockFile) string {
	text := testkit.Locked()
	if w.engine == provider.OpenTofu {
		text = testkit.TofuLocked()
	}
	for _, e := range lock.entries {
		text += e.String()
	}
	return text + lock.junk
}

func (w world) renderVendored(dir string, v vendored) files {
	tree := files{}
	for _, platform := range v.platforms {
		content := forgedProgram(v.address)
		if !v.forged {
			content = w.Registry.Lookup(v.address, v.version).Contents(platform)
		}
		for name, data := range content {
			tree[path.Join(dir, "terraform.d/plugins", v.address, v.version, platform, name)] = string(data)
		}
	}
	return tree
}
