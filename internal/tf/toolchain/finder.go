package toolchain

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Finder gives the Setup of each folder of a repository. It is not safe for concurrent use.
type Finder struct {
	files fs.FS
	// versionFiles holds the files of version managers by the folder that they govern, and projects Atlantis's by their folder.
	versionFiles map[string][]string
	projects     map[string][]Pin
	// above is the setup from which the top folder starts.
	above *Setup
	// byDir leaves the projects out, since the folders below do not inherit them.
	byDir map[string]*Setup
}

// NewFinder reads the workflows and Atlantis's configuration among the listed files.
func NewFinder(files fs.FS, listed []string) *Finder {
	f := &Finder{files: files, versionFiles: map[string][]string{}, projects: map[string][]Pin{}, above: &Setup{}, byDir: map[string]*Setup{}}
	for _, name := range listed {
		dir, isVersionFile := governedBy(name)
		switch {
		case isVersionFile:
			f.versionFiles[dir] = append(f.versionFiles[dir], name)
		case initscan.IsAtlantisConfig(name), strings.HasPrefix(name, ".github/") && initscan.IsWorkflow(name):
			f.addInstalls(name)
		}
	}
	f.above.withKey()
	return f
}

func (f *Finder) addInstalls(name string) {
	src, problem := f.read(name)
	var installs []initscan.Install
	if problem == nil {
		installs, problem = initscan.Installs(name, src)
	}
	if problem != nil {
		f.above.problems = append(f.above.problems, *problem)
	}
	for _, install := range installs {
		pin := Pin{Place: Workflow, Pos: install.Pos, Engine: install.Engine, Version: exact(install.Version), Computed: install.Computed}
		if install.Dir == "" {
			f.above.workflows = append(f.above.workflows, pin)
			continue
		}
		pin.Place = Atlantis
		f.projects[install.Dir] = append(f.projects[install.Dir], pin)
	}
}

func (f *Finder) read(name string) ([]byte, *syntax.Problem) {
	src, err := syntax.ReadFile(f.files, name)
	if err != nil {
		return nil, &syntax.Problem{Pos: syntax.Pos{File: name}, Message: "the file cannot be read: " + syntax.Cause(err).Error()}
	}
	return src, nil
}

// For returns the setup of a folder.
func (f *Finder) For(dir string) *Setup {
	inherited := f.inherited(dir)
	if len(f.projects[dir]) == 0 {
		return inherited
	}
	own := *inherited
	own.projects, own.dir = f.projects[dir], dir
	return own.withKey()
}

// inherited returns the setup of the nearest folder, from dir upwards, that has version files.
func (f *Finder) inherited(dir string) *Setup {
	for above := range treefs.Upwards(dir) {
		if len(f.versionFiles[above]) == 0 {
			continue
		}
		if f.byDir[above] == nil {
			f.byDir[above] = f.readFolder(above)
		}
		return f.byDir[above]
	}
	return f.above
}

func (f *Finder) readFolder(dir string) *Setup {
	outer := f.above
	if dir != "." {
		outer = f.inherited(path.Dir(dir))
	}
	own := &Setup{workflows: outer.workflows, problems: slices.Clip(outer.problems)}
	named := map[provider.Engine]bool{}
	for _, name := range f.versionFiles[dir] {
		pins, problem := f.readVersionFile(name)
		if problem != nil {
			own.problems = append(own.problems, *problem)
		}
		for _, pin := range pins {
			own.files, named[pin.Engine] = append(own.files, filePin{pin, dir}), true
		}
	}
	for _, pin := range outer.files {
		if !named[pin.Engine] {
			own.files = append(own.files, pin)
		}
	}
	return own.withKey()
}
