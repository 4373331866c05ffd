package discover

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

const (
	cdktfFile   = "cdktf.json"
	cdktfOutput = "cdktf.out"
)

// toolOutput returns the first element of dir that a tool fills with copies, or "".
func toolOutput(dir string) string {
	// CDKTF's stacks are roots. What lies beside and below them is copied.
	if path.Base(path.Dir(dir)) == "stacks" && path.Base(path.Join(dir, "../..")) == cdktfOutput {
		dir = path.Join(dir, "../../..")
	}
	for element := range strings.SplitSeq(dir, "/") {
		switch element {
		case ".git", ".terraform", ".terragrunt-cache", terragrunt.StackFolder, ".terraspace-cache", ".terramate-cache",
			".external_modules", ".infracost", ".workdir", ".venv", cdktfOutput, "node_modules":
			return element
		}
	}
	return ""
}

// outputAbove is toolOutput for the part of dir below the folders that the user named.
// CDKTF's assets stay copies unless they are named themselves.
func (r *repository) outputAbove(dir string) string {
	output := toolOutput(dir)
	for _, named := range r.named {
		if rest, isBelow := relative(named, dir); isBelow && toolOutput(rest) == "" && (output != cdktfOutput || rest == "") {
			return ""
		}
	}
	return output
}

// namedFolders returns the link-free folders that a view names without wildcards.
func namedFolders(files fs.FS, view View) (dirs []string) {
	for _, name := range view.Paths {
		if dir, err := treefs.Resolve(files, name); err == nil && !view.PathsImplied && dir != "." {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// unlisted finds the configuration in the named folders of which git lists at most locks, such as ignored ones.
func (r *repository) unlisted() (names []string) {
	for _, named := range r.named {
		isListed := slices.ContainsFunc(r.below(named), func(name string) bool { return path.Base(name) != lockfile.Name })
		if isListed || slices.ContainsFunc(r.folders, func(f *folder) bool {
			_, isBelow := relative(named, f.path)
			return isBelow && f.generated != nil
		}) {
			continue
		}
		// What cannot be read holds nothing to add.
		_ = fs.WalkDir(r.files, named, func(name string, entry fs.DirEntry, err error) error {
			switch base := path.Base(name); {
			case err != nil, entry.IsDir() && name != named && base != cdktfOutput && toolOutput(base) != "":
				return fs.SkipDir
			case !entry.IsDir() && !r.has(name) && (isConfig(base) || slices.Contains([]string{lockfile.Name, terragrunt.FileName, terragrunt.JSONFileName}, base)):
				names = append(names, name)
			}
			return nil
		})
	}
	return names
}

// cdktfNotes names the CDKTF projects within the paths that have no output to check.
func (r *repository) cdktfNotes(paths scope) (notes []string) {
	for _, name := range r.cdktfFiles {
		if _, inScope := paths.base(path.Dir(name), nil); !inScope {
			continue
		}
		var project struct {
			Output string `json:"output"`
		}
		_ = json.Unmarshal(r.content(name), &project) // One that does not parse is taken to use the default.
		stacks := path.Join(path.Dir(name), cmp.Or(project.Output, cdktfOutput), "stacks")
		if !slices.ContainsFunc(r.below(stacks), func(file string) bool { return module.IsConfigFile(path.Base(file)) }) {
			notes = append(notes, name+": the CDKTF project is not checked, since git tracks no configuration in "+stacks+"; commit it, or name that folder after `cdktf synth`")
		}
	}
	return notes
}
