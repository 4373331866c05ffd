package modfetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// InstalledRoot says where to look for what an engine installed.
type InstalledRoot struct {
	// Dir is the operating system's path of the root's folder, and Checkout that of the repository's top.
	Dir, Checkout string
	Engine        provider.Engine
	// Terragrunt says that the engine ran in a copy that Terragrunt made.
	Terragrunt  bool
	DownloadDir module.DownloadDir
	// Env is the environment, of which TF_DATA_DIR and TG_DOWNLOAD_DIR count.
	Env map[string]string
	// SpelledOut reports whether the repository's own files spell out the source of a call, by its key in the manifest. It may be nil.
	SpelledOut func(call string) bool
}

// InstalledPackage is the package of one remote call, as it is on the disk.
type InstalledPackage struct {
	// Call is the manifest's key: the names of the calls that lead to the package, joined by dots.
	Call string
	// Dir is the package's folder, as a slash path that starts at the root unless TF_DATA_DIR or TG_DOWNLOAD_DIR is absolute.
	Dir    string
	Origin module.Origin
	// Lock has a Sum or a NoSum if it has a Key. Its Ref is RefExact for every registry
	// module, and RefUnknown for a git ref of which the engine has kept no clone.
	module.Lock
}

// ReadInstalled hashes the remote packages that a root's manifest lists, sorted by call. It asks no host.
// The source of a Terragrunt unit is not among them: Terragrunt writes the unit's files into its copy.
func ReadInstalled(ctx context.Context, root InstalledRoot) ([]InstalledPackage, error) {
	in := installation{top: root.Dir, workDir: ".", modulesDir: modulesDirOf(root.Env)}
	switch isAbsolute := filepath.IsAbs(in.modulesDir); {
	case isAbsolute && !in.has(path.Dir(in.modulesDir)):
		return nil, &NoManifestError{Cause: "TF_DATA_DIR names a folder that does not exist here; run init first, and for a container set a relative one"}
	case root.Terragrunt && !isAbsolute:
		workDir, err := in.terragruntWorkDir(root)
		if err != nil {
			return nil, err
		}
		in.workDir = workDir
	}
	records, err := readManifest(in.open(in.modulesDir), manifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &NoManifestError{InitRan: in.installedNone()}
	} else if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path.Join(in.fromRoot(in.modulesDir), manifestName), syntax.Cause(err))
	}
	slices.SortFunc(records, func(a, b installedModule) int { return cmp.Compare(a.Key, b.Key) })
	records = slices.DeleteFunc(records, installedModule.isLocal)
	for i, record := range records {
		here, isMoved := in.relocate(record)
		if isMoved && root.isInCheckout(in.modulesDir) {
			// A committed manifest could send the engine to any folder of the checkout.
			return nil, errors.New("init knew TF_DATA_DIR by another path, as outside a container; set a relative TF_DATA_DIR, or one outside the checkout")
		}
		records[i] = here
	}
	kinds := in.refKinds(records, root.Engine)
	var packages []InstalledPackage
	for _, record := range records {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		packages = append(packages, in.read(record, root, kinds))
	}
	return packages, nil
}

func (m installedModule) isLocal() bool {
	first, _, _ := strings.Cut(slashed(m.Source), "/")
	return m.Source == "" || first == "." || first == ".."
}

// installation is where an engine has installed the modules of one root.
type installation struct {
	// top is the root's folder, and workDir the slash path from it to where the engine ran.
	top, workDir string
	modulesDir   string
}

// fromRoot takes a path as the engine has it.
func (in installation) fromRoot(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	return path.Join(in.workDir, dir)
}

// open takes a path as the engine has it.
func (in installation) open(dir string) fs.FS {
	if dir = in.fromRoot(dir); filepath.IsAbs(dir) {
		return os.DirFS(dir)
	}
	return os.DirFS(filepath.Join(in.top, filepath.FromSlash(dir)))
}

// refKinds tells tags from branches by the clones that the engine has kept. A package
// that is called twice is cloned once, so the result is by package.
func (in installation) refKinds(records []installedModule, engine provider.Engine) map[string]module.RefKind {
	kinds := map[string]module.RefKind{}
	for _, record := range records {
		parsed, _ := dialect{}.parseSource(record.Source, engine) // A malformed source has no origin.
		g, isGit := parsed.origin.(gitOrigin)
		top, _, ok := record.locate(in.modulesDir)
		if isGit && ok {
			if kind := g.kindAmong(clonedRefs(in.open(top))); kind != module.RefUnknown {
				kinds[g.key()] = kind
			}
		}
	}
	return kinds
}

// clonedRefs returns the references of a clone's remote under the remote's own names, or nil if they cannot be read.
func clonedRefs(clone fs.FS) map[string]git.ObjectID {
	content, err := readSmallFile(clone, ".git/packed-refs")
	if err != nil {
		return nil
	}
	refs := map[string]git.ObjectID{}
	for line := range strings.Lines(string(content)) {
		if fields := strings.Fields(line); len(fields) == 2 {
			refs[strings.Replace(fields[1], "refs/remotes/origin/", "refs/heads/", 1)] = git.ObjectID(fields[0])
		}
	}
	return refs
}

func (in installation) read(record installedModule, root InstalledRoot, kinds map[string]module.RefKind) InstalledPackage {
	top, subdir, inPlace := record.locate(in.modulesDir)
	source := module.RemoteSource{Text: record.Source, Version: record.Version, Foreign: root.SpelledOut == nil || !root.SpelledOut(record.Key)}
	pkg := InstalledPackage{Call: record.Key, Dir: in.fromRoot(top), Origin: Identify(source, root.Engine)}
	source.Version = ""
	c, err := parseCall(source, root.Engine)
	if err != nil {
		pkg.NoSum = "the manifest's source cannot be read: " + asFetchError(err).Cause
		return pkg
	}
	ref := cmp.Or(kinds[c.origin.key()], module.RefUnknown)
	if _, isRegistry := c.origin.(registryOrigin); isRegistry {
		installed, err := version.NewVersion(record.Version)
		if err != nil {
			pkg.NoSum = "the manifest gives no version for it"
			return pkg
		}
		ref, record.Version = module.RefExact, installed.String()
	}
	pkg.Lock = c.lock(ref, record.Version)
	switch {
	case pkg.Key.IsZero():
	case !inPlace:
		pkg.NoSum = "the manifest makes the engine read it from another folder than init would"
	default:
		pkg.Content, pkg.NoSum = in.hash(top, subdir, c.subdir)
	}
	return pkg
}

// hash returns the content of a package whose module lies in subdir, or why there is none. Of
// subdir, the call names the end, and a registry the rest.
func (in installation) hash(top, subdir, called string) (sumfile.Content, string) {
	content, err := sumfile.ContentOf(in.open(top))
	if err != nil {
		return content, "its folder cannot be hashed: " + syntax.Cause(err).Error()
	}
	subdir = path.Clean(subdir)
	content.Dir = path.Join(strings.Split(subdir, "/")[:max(0, depth(subdir)-depth(called))]...)
	return content, ""
}
