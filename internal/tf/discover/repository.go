package discover

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

// repository is what is known of all folders, selected or not.
type repository struct {
	files fs.FS
	// listed is sorted.
	listed []string
	// folders hold configuration or a lock, and are sorted by path.
	folders []*folder
	byPath  map[string]*folder
	// projectFiles are the files that mark a tool's project, such as atmos.yaml.
	projectFiles           []string
	stackFiles, cdktfFiles []string
	// private is Request.Private.
	private func(name string) bool
	// named are the folders that the user named.
	named      []string
	units      *terragrunt.Reader
	terraspace map[string]terraspaceProject
	atmos      map[string]atmosProject
	notes      []string
	hasUnits   bool
	// libraries are the folders whose subfolders are mostly reusable modules.
	libraries map[string]bool
	// hasUnreadStacks says that not all users of a template may be known.
	hasUnreadStacks bool
	// linked holds the files that are targets of links to configuration.
	linked map[string]bool
}

// folder gathers the facts about one folder, stage by stage.
type folder struct {
	path string
	// configs are the names of the files that an engine reads.
	configs   []string
	terramate []string
	unitFile  string
	hasLock   bool
	hasTfvars bool
	hasRuby   bool
	// output is the tool's folder that this one lies in, if only its lock counts.
	output string
	// generated is set for a unit of a Terragrunt stack.
	generated *stackUnit

	selection
	engineFacts
	wrapperFacts
	policy Policy

	linkTargets []string
	lockEngine  provider.Engine
	unit        *terragrunt.Unit
	isTerramate bool
	seedLock    string
	seedServes  bool
	seedUsers   []string
	engine      provider.Engine
	summary     module.Summary
	reads       []string
	// skimmed says that the summary is empty since the folder was not parsed. mayCall then includes all that it calls.
	skimmed bool
	mayCall []string

	relations
	stackTemplate
	classification classification
	deadPins       syntax.Pos
}

func newRepository(ctx context.Context, files fs.FS, listed []string, request Request) *repository {
	r := &repository{files: files, listed: listed, private: request.Private, byPath: map[string]*folder{}, linked: map[string]bool{}}
	if !slices.IsSorted(listed) {
		r.listed = slices.Sorted(slices.Values(listed))
	}
	r.named, r.units = namedFolders(files, request.View), terragrunt.NewReader(files, r.listed, request.Env)
	for _, name := range r.listed {
		r.add(name)
	}
	r.findWrappers()
	r.units.Ignored, r.units.Done = request.Ignored, ctx.Done()
	r.addStackUnits(ctx, request)
	for dir, f := range r.byPath {
		if output := r.outputAbove(dir); output != "" && f.generated == nil {
			*f = folder{path: dir, hasLock: f.hasLock, output: output}
		}
		if len(f.configs)+len(f.missingFiles) > 0 || f.generated != nil || f.hasLock || f.unitFile != "" || f.hasRuby && r.isStackPath(dir) {
			r.folders = append(r.folders, f)
		} else {
			delete(r.byPath, dir)
		}
	}
	slices.SortFunc(r.folders, func(a, b *folder) int { return strings.Compare(a.path, b.path) })
	return r
}

func (r *repository) add(name string) {
	dir, base := path.Split(name)
	var note func(*folder)
	switch {
	case isConfig(base):
		note = func(f *folder) { f.configs = append(f.configs, base) }
	case base == lockfile.Name:
		note = func(f *folder) { f.hasLock = true }
	case base == terragrunt.FileName || base == terragrunt.JSONFileName:
		// The JSON file sorts last, and so wins.
		note = func(f *folder) { f.unitFile = name }
	case strings.HasSuffix(base, ".tfvars") || strings.HasSuffix(base, ".tfvars.json"):
		note = func(f *folder) { f.hasTfvars = true }
	case isTerramateFile(base):
		note = func(f *folder) { f.terramate = append(f.terramate, base) }
	case isAtmosFile(base) || base == "app.rb" && path.Base(dir) == "config":
		r.addProjectFile(&r.projectFiles, name)
	case base == terragrunt.StackFileName:
		r.addProjectFile(&r.stackFiles, name)
	case base == cdktfFile:
		r.addProjectFile(&r.cdktfFiles, name)
	case strings.HasSuffix(base, ".rb"):
		note = func(f *folder) { f.hasRuby = true }
	}
	if note != nil {
		note(r.folderAt(path.Clean(dir)))
	}
}

// isConfig reports whether a file of this name is configuration, of a module or of a Terraform Stack.
func isConfig(base string) bool { return module.IsConfigFile(base) || module.IsStackFile(base) }

func (r *repository) addProjectFile(to *[]string, name string) {
	if toolOutput(path.Dir(name)) == "" {
		*to = append(*to, name)
	}
}

func (r *repository) folderAt(dir string) *folder {
	if r.byPath[dir] == nil {
		r.byPath[dir] = &folder{path: dir}
	}
	return r.byPath[dir]
}

// has reports whether the repository lists the file.
func (r *repository) has(name string) bool {
	_, found := slices.BinarySearch(r.listed, name)
	return found
}

// below lists the files at any depth in dir.
func (r *repository) below(dir string) []string { return treefs.Below(r.listed, dir) }

// content is a file's bytes, or nil if it cannot be read within the repository.
func (r *repository) content(name string) []byte {
	resolved, err := treefs.Resolve(r.files, name)
	if err != nil {
		return nil
	}
	src, _ := syntax.ReadFile(r.files, resolved)
	return src
}

// relative is dir's path from base, and whether it lies there. For base itself it is empty.
func relative(base, dir string) (string, bool) {
	switch base {
	case dir:
		return "", true
	case ".":
		return dir, true
	}
	return strings.CutPrefix(dir, base+"/")
}
