package modfetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
)

// installedModule is a record of the manifest that init writes.
type installedModule struct {
	Key, Source, Version string
	// Dir is the module's folder from the root, its subdirectory included.
	Dir string
}

const (
	manifestName     = "modules.json"
	maxManifestBytes = 8 << 20
)

// modulesDirOf returns the folder into which init installs modules. Unless it is absolute, it starts at the root.
func modulesDirOf(env map[string]string) string {
	return path.Join(slashed(cmp.Or(env["TF_DATA_DIR"], ".terraform")), "modules")
}

// locate returns the folder of the record's package, and the module's folder in it.
// It fails for a record that points elsewhere than to where init would have installed it.
func (m installedModule) locate(modulesDir string) (top, subdir string, ok bool) {
	top = path.Join(modulesDir, m.Key)
	subdir, inside := strings.CutPrefix(path.Clean(slashed(m.Dir))+"/", top+"/")
	return top, subdir, inside && path.Dir(top) == modulesDir
}

// installed returns what init installed in a root for a call of this source and version.
func (f *Fetcher) installed(ctx context.Context, c call, rootDir string) (module.Package, bool) {
	if f.config.Installed == nil {
		return module.Package{}, false
	}
	modulesDir := modulesDirOf(f.config.Env)
	manifest := path.Join(rootDir, modulesDir, manifestName)
	// A manifest that is absent or damaged has no records.
	records, _ := f.manifests.Get(manifest, func() ([]installedModule, error) { return readManifest(f.config.Installed, manifest) })
	record, ok := c.match(records)
	if !ok {
		return module.Package{}, false
	}
	top, subdir, ok := record.locate(modulesDir)
	if !ok {
		return module.Package{}, false
	}
	top = path.Join(rootDir, top)
	name := strings.TrimSpace(c.name() + " " + record.Version)
	found, err := f.packages.Get("installed "+top+" "+name, func() (*bundle, error) {
		kept, err := f.readInstalled(ctx, top)
		kept.id, kept.version = name+" (installed, content "+kept.Digest+")", record.Version
		return newBundle(kept), err
	})
	if err != nil {
		return module.Package{}, false
	}
	pkg, err := found.pick(subdir)
	return pkg, err == nil
}

func (f *Fetcher) readInstalled(ctx context.Context, dir string) (contents, error) {
	dir, err := treefs.Resolve(f.config.Installed, dir)
	if err != nil {
		return contents{}, err
	}
	files, err := fs.Sub(f.config.Installed, dir)
	if err != nil {
		return contents{}, err
	}
	kept, err := readContents(files)
	if err != nil {
		return contents{}, err
	}
	err = kept.addPlugins(ctx, files, f.config.TempDir)
	return kept, err
}

func readManifest(files fs.FS, name string) ([]installedModule, error) {
	content, err := readSmallFile(files, name)
	if err != nil {
		return nil, err
	}
	var manifest struct{ Modules []installedModule }
	if json.Unmarshal(content, &manifest) != nil {
		return nil, errors.New("it is not the JSON that init writes")
	}
	return manifest.Modules, nil
}

// readSmallFile reads one of the lists that init and git keep. It opens nothing that could block.
func readSmallFile(files fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(files, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, treefs.ErrNotRegular
	case info.Size() > maxManifestBytes:
		return nil, fmt.Errorf("it is over the limit of %d MiB", maxManifestBytes>>20)
	}
	return fs.ReadFile(files, name)
}

// match finds the record of the call's source, of the newest version that fits if there are several.
func (c call) match(records []installedModule) (best installedModule, found bool) {
	var newest *version.Version
	for _, record := range records {
		installed, err := dialect{}.parseSource(record.Source, c.engine)
		if err != nil || installed.subdir != c.subdir || installed.origin.key() != c.origin.key() {
			continue
		}
		if _, versioned := c.origin.(registryOrigin); !versioned {
			record.Version = ""
			return record, true
		}
		if v, err := version.NewVersion(record.Version); err == nil && c.versions.allows(v) && (newest == nil || v.GreaterThan(newest)) {
			best, newest = record, v
		}
	}
	return best, newest != nil
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }
