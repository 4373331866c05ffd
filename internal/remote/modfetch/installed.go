package modfetch

import (
	"encoding/json"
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

const maxManifestBytes = 8 << 20

// installed returns what init installed in a root for a call of this source and version.
func (f *Fetcher) installed(c call, rootDir string) (module.Package, bool) {
	if f.config.Installed == nil {
		return module.Package{}, false
	}
	modulesDir := ".terraform/modules"
	if dataDir := f.config.Env["TF_DATA_DIR"]; dataDir != "" {
		modulesDir = path.Join(slashed(dataDir), "modules")
	}
	manifest := path.Join(rootDir, modulesDir, "modules.json")
	records, _ := f.manifests.Get(manifest, func() ([]installedModule, error) { return readManifest(f.config.Installed, manifest), nil })
	record, ok := c.match(records)
	if !ok {
		return module.Package{}, false
	}
	top := path.Join(modulesDir, record.Key)
	subdir, inside := strings.CutPrefix(path.Clean(slashed(record.Dir))+"/", top+"/")
	if !inside || path.Dir(top) != modulesDir {
		return module.Package{}, false
	}
	top = path.Join(rootDir, top)
	found, err := f.packages.Get("installed "+top, func() (*bundle, error) {
		kept, err := f.readInstalled(top)
		kept.ID, kept.Version = strings.TrimSpace(c.origin.String()+" "+record.Version)+" (installed, content "+kept.digest()+")", record.Version
		return newBundle(kept), err
	})
	if err != nil {
		return module.Package{}, false
	}
	pkg, err := found.pick(subdir)
	return pkg, err == nil
}

func (f *Fetcher) readInstalled(dir string) (contents, error) {
	dir, err := treefs.Resolve(f.config.Installed, dir)
	if err != nil {
		return contents{}, err
	}
	files, err := fs.Sub(f.config.Installed, dir)
	if err != nil {
		return contents{}, err
	}
	return readContents(files)
}

// readManifest returns nothing for a manifest that is absent or damaged.
func readManifest(files fs.FS, name string) []installedModule {
	if info, err := fs.Stat(files, name); err != nil || info.Size() > maxManifestBytes {
		return nil
	}
	content, err := fs.ReadFile(files, name)
	var manifest struct{ Modules []installedModule }
	if err != nil || json.Unmarshal(content, &manifest) != nil {
		return nil
	}
	return manifest.Modules
}

// match finds the record of the call's source, of the newest version that fits if there are several.
func (c call) match(records []installedModule) (best installedModule, found bool) {
	var newest *version.Version
	for _, record := range records {
		installed, err := parseSource(record.Source, c.engine)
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
