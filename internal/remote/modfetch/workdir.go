package modfetch

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// ErrNoManifest says that init has not run in a root, or had no module to install.
var ErrNoManifest = errors.New("there is no " + manifestName)

// NoManifestError is an ErrNoManifest with what more is known.
type NoManifestError struct {
	// Cause is set if init may have run where it cannot be seen.
	Cause string
	// HasCopy says that Terragrunt has copied the unit's source, and InitRan that an init there has installed no module.
	HasCopy, InitRan bool
}

func (e *NoManifestError) Error() string { return cmp.Or(e.Cause, ErrNoManifest.Error()) }
func (e *NoManifestError) Unwrap() error { return ErrNoManifest }

// downloadDir returns the folder that holds Terragrunt's copies of the unit's source.
// Unless it is absolute, it starts at the unit. An error says why it is not known.
func (root InstalledRoot) downloadDir() (dir string, isDefault bool, err error) {
	dir = cmp.Or(root.Env["TG_DOWNLOAD_DIR"], root.Env["TERRAGRUNT_DOWNLOAD"])
	switch {
	case dir != "":
	case root.DownloadDir.IsUnknown:
		return "", false, &NoManifestError{Cause: "the unit's download_dir is not known, or is outside the repository; set TG_DOWNLOAD_DIR for init and for this check"}
	case root.DownloadDir.Dir == "":
		return ".terragrunt-cache", true, nil
	default:
		dir = root.DownloadDir.Dir
	}
	if dir = path.Clean(slashed(dir)); filepath.IsLocal(dir) {
		return dir, false, nil
	}
	// Units may share such a folder. Each has its own in it, named by a hash of its absolute path.
	sum := sha1.Sum([]byte(filepath.ToSlash(root.Dir)))
	return path.Join(dir, base64.RawURLEncoding.EncodeToString(sum[:])), false, nil
}

// terragruntWorkDir returns the folder of the unit's copies with the newest manifest. Terragrunt keeps those of earlier sources.
func (in installation) terragruntWorkDir(root InstalledRoot) (newest string, err error) {
	downloads, isDefault, err := root.downloadDir()
	if err != nil {
		return "", err
	}
	var written time.Time
	none := &NoManifestError{}
	// A folder that cannot be listed holds no manifest that could be read.
	_ = fs.WalkDir(in.open(downloads), ".", func(dir string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || dir == ".":
			return err
		case !entry.IsDir():
			none.HasCopy = none.HasCopy || entry.Name() == ".terragrunt-source-version"
			return nil
		case strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		here := installation{top: in.top, workDir: path.Join(downloads, dir), modulesDir: in.modulesDir}
		info, err := fs.Stat(here.open(in.modulesDir), manifestName)
		if err == nil && info.ModTime().After(written) {
			newest, written = here.workDir, info.ModTime()
		}
		none.InitRan = none.InitRan || here.installedNone()
		return nil
	})
	if newest != "" {
		return newest, nil
	}
	if !isDefault && !in.has(downloads) {
		none.Cause = "Terragrunt has no copy of the unit in " + downloads + "; run init first, with the checkout at the same absolute path"
	}
	return "", none
}

// installedNone reports whether an init has run that had no module to install.
func (in installation) installedNone() bool {
	return in.has(path.Dir(in.modulesDir)) && !in.has(in.modulesDir)
}

// has takes a folder's path as the engine has it.
func (in installation) has(dir string) bool {
	_, err := fs.Stat(in.open(dir), ".")
	return err == nil
}

// relocate returns a record with the path that it has here, and whether the engine knew the absolute
// folder of the modules by another one, as it does outside a container.
func (in installation) relocate(record installedModule) (installedModule, bool) {
	there, rest, found := strings.Cut(path.Clean(slashed(record.Dir))+"/", "/modules/"+record.Key+"/")
	if !found || !filepath.IsAbs(in.modulesDir) || !filepath.IsAbs(there) {
		return record, false
	}
	if _, err := os.Stat(there); !errors.Is(err, fs.ErrNotExist) {
		return record, false
	}
	record.Dir = path.Join(in.modulesDir, record.Key, rest)
	return record, true
}

// isInCheckout reports whether a change could have committed files in an absolute folder.
func (root InstalledRoot) isInCheckout(dir string) bool {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return true
	}
	inside, err := filepath.Rel(root.Checkout, resolved)
	return err != nil || filepath.IsLocal(inside)
}
