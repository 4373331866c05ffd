package modfetch

import (
	"context"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// onePackage serves the same files for every source.
type onePackage struct{ files fs.FS }

func (p onePackage) Fetch(context.Context, module.FetchRequest) (module.Package, error) {
	return module.Package{ID: "p", Files: p.files, Dir: "."}, nil
}

// describePackage gives a line for each requirement and problem of a root that calls the package.
func describePackage(t *testing.T, pkg fs.FS) []string {
	root := fstest.MapFS{"main.tf": {Data: []byte(`module "p" { source = "acme/p/aws" }`)}}
	tree := module.NewLoader(module.Config{Files: root, Fetcher: onePackage{pkg}}).Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform})
	var lines []string
	for _, requirement := range tree.Requirements {
		lines = append(lines, fmt.Sprintf("%s at %s", requirement.Address.Short(), requirement.Remote))
	}
	for _, problem := range tree.Problems {
		lines = append(lines, "invalid "+problem.Message)
	}
	for _, problem := range tree.Unread {
		lines = append(lines, "unread "+problem.Message)
	}
	return lines
}

func TestWhatIsKeptOfAPackageGivesTheSameTree(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	whole := fstest.MapFS{
		"main.tf":        {Data: []byte("module \"e\" { source = \"./empty\" }\nmodule \"l\" { source = \"./link\" }\n")},
		"empty/notes.md": {},
		"link":           link("lib/in"),
		"lib/in/main.tf": {Data: []byte("# A comment.\n" + marked("in"))},
		"lib/in/more.tf": link("../more.txt"),
		"lib/more.txt":   {},
		"dangling.tf":    link("absent"),
		"large.tf":       {Data: make([]byte, syntax.MaxFileSize+1)},
		"loop.tf":        link("loop.tf"),
		"outside.tf":     link("../main.tf"),
	}
	want := []string{
		"mark/in at lib/in/main.tf:4 in p",
		"invalid at dangling.tf in p: the file is a link to nothing",
		"invalid at loop.tf in p: the file cannot be read: its symbolic links form a loop",
		"unread at large.tf in p: the file was not read: it is larger than the limit of 16 MiB",
		"unread at outside.tf in p: the file was not read: it links to a place outside its package",
	}
	kept, err := readContents(whole)
	if err != nil {
		t.Fatal(err)
	}
	store := cache.Open(t.TempDir())
	cache.Put(store, contentsKind, "key", kept.skeleton())
	stored, _ := cache.Get[contents](store, contentsKind, "key")
	for name, pkg := range map[string]fs.FS{"whole": whole, "kept": newBundle(kept).files, "stored": newBundle(stored).files} {
		if diff := cmp.Diff(want, describePackage(t, pkg)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
