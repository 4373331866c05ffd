// Package surveytest builds the facts that the analysis decides on, from files and a
// registry in memory. It needs no server, disk or git.
package surveytest

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Lock is the path of the lock of the root "prod".
const Lock = "prod/" + lockfile.Name

var systems = []string{"darwin", "linux", "windows"}

// Platforms returns the amd64 platform of each operating system.
func Platforms(systems ...string) (platforms []provider.Platform) {
	for _, system := range systems {
		platforms = append(platforms, provider.Platform{OS: system, Arch: "amd64"})
	}
	return platforms
}

// Files maps slash paths to contents. A content of the form "-> TARGET" is a link.
type Files map[string]string

// Prod returns a root "prod" that needs acme/widget under a constraint, and its lock. Without entries it has none.
func Prod(constraint string, entries ...string) Files {
	files := Files{"prod/main.tf": Root("acme/widget", constraint)}
	if len(entries) > 0 {
		files[Lock] = strings.Join(entries, "")
	}
	return files
}

// With returns the files with one more, or with other content in one.
func (f Files) With(name, content string) Files {
	f = maps.Clone(f)
	f[name] = content
	return f
}

// WithUnreadModule adds to "prod" the call of a module that cannot be read.
func (f Files) WithUnreadModule() Files {
	return f.With("prod/net.tf", "module \"net\" {\n  source = \"acme/net/aws\"\n}\n")
}

// Root returns a root module for pairs of source and constraint.
func Root(pairs ...string) string {
	text := "terraform {\n  required_version = \">= 1\"\n  backend \"local\" {}\n  required_providers {\n"
	for pair := range slices.Chunk(pairs, 2) {
		text += fmt.Sprintf("    %s = { source = %q, version = %q }\n", path.Base(pair[0]), pair[0], pair[1])
	}
	return text + "  }\n}\n"
}

// Entry returns a lock entry on Terraform's registry. Each of hashes is "zh" for the signed
// checksums, an operating system for its h1, or a hash that is taken as it is.
func Entry(source, version string, hashes ...string) string {
	if strings.Count(source, "/") == 1 {
		source = string(provider.TerraformHost) + "/" + source
	}
	text := fmt.Sprintf("provider %q {\n  version = %q\n  hashes = [\n", source, version)
	for _, name := range hashes {
		text += fmt.Sprintf("    %q,\n", hash(version, name))
	}
	return text + "  ]\n}\n"
}

// Widget is Entry for acme/widget.
func Widget(version string, hashes ...string) string { return Entry("acme/widget", version, hashes...) }

// Full is Entry with the checksums and both wanted platforms.
func Full(source, version string) string { return Entry(source, version, "zh", "darwin", "linux") }

func hash(version, name string) provider.Hash {
	switch {
	case strings.Contains(name, ":"):
		return provider.Hash(name)
	case name == "zh":
		return provider.Hash("zh:" + version)
	}
	return provider.Hash("h1:" + version + "/" + name)
}

// FS returns the files as a file system.
func (f Files) FS() fstest.MapFS {
	disk := fstest.MapFS{}
	for name, content := range f {
		disk[name] = &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			disk[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return disk
}

// Read returns the facts that lie in files. Darwin and linux are wanted.
func Read(t testing.TB, files Files) survey.Facts { return Setup{}.read(t, files) }

func (s Setup) read(t testing.TB, files Files) survey.Facts {
	t.Helper()
	disk, listed := files.FS(), slices.Sorted(maps.Keys(files))
	loader := module.NewLoader(module.Config{Files: disk, Fetcher: s.Modules, Identify: modfetch.Identify})
	view := discover.View{Paths: []string{"."}, PathsImplied: true, GlobBase: "."}
	layout, err := must(discover.Read(t.Context(), disk, loader, discover.Request{Files: listed, View: view})).Layout(t.Context(), view)
	if err != nil {
		t.Fatal(err)
	}
	reader := survey.Reader{
		Files: disk, LockFiles: survey.NewLockFiles(disk, listed), Trees: loader,
		Platforms: func(string) []provider.Platform { return Platforms("darwin", "linux") },
		Policy:    func(dir string) survey.RootPolicy { return s.Roots[dir] },
	}
	return survey.Facts{
		Locks:     reader.Locks(t.Context(), slices.DeleteFunc(layout.Folders(), func(f discover.Root) bool { return !f.IsJudged() && !f.HasLock })),
		Libraries: reader.Locks(t.Context(), slices.DeleteFunc(layout.Folders(), func(f discover.Root) bool { return !f.IsLibrary() })),
		Folders:   layout.Others, Offline: s.Offline,
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
