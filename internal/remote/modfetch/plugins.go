package modfetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// pluginHome is the first element of mirror.PluginDir.
const pluginHome = "terraform.d"

// The limits on the provider packages in one package of modules.
const (
	maxPlugins     = 100
	maxPluginBytes = 1 << 30
)

var (
	errTooManyPlugins  = fmt.Errorf("they are over the limit of %d packages", maxPlugins)
	errPluginsTooLarge = fmt.Errorf("they are over the limit of %d MiB", maxPluginBytes>>20)
)

// addPlugins notes the hashes of the provider packages in the folders that readContents found to
// have a terraform.d. It fails only with ctx: any other failure concerns just the roots that run there.
func (c *contents) addPlugins(ctx context.Context, files fs.FS, tempDir string) error {
	if len(c.pluginHomes) == 0 {
		return nil
	}
	reader := pluginReader{files: &meteredFS{FS: files}, tempDir: tempDir}
	for _, dir := range c.pluginHomes {
		note := c.Notes[dir]
		var err error
		note.Plugins, err = reader.read(ctx, path.Join(dir, mirror.PluginDir))
		if err != nil {
			note.UnreadPlugins = syntax.Shorten(err.Error())
		}
		c.Notes[dir] = note
	}
	c.Digest = c.digest()
	return context.Cause(ctx)
}

// pluginReader hashes the provider packages of one package of modules.
type pluginReader struct {
	files   *meteredFS
	tempDir string
	count   int
}

// read returns the packages that it could hash, and the first failure.
func (r *pluginReader) read(ctx context.Context, top string) ([]module.PluginNote, error) {
	r.files.failure = nil
	packages := mirror.ScanAll(r.files, top)
	failure := r.files.failure
	var plugins []module.PluginNote
	for _, pkg := range packages {
		r.count++
		if r.count > maxPlugins {
			return plugins, errTooManyPlugins
		}
		h1, err := r.hash(ctx, pkg.Package)
		if err != nil {
			failure = cmp.Or(failure, fmt.Errorf("%s: %w", path.Base(pkg.Path), syntax.Cause(err)))
			continue
		}
		plugins = append(plugins, module.PluginNote{Address: pkg.Address, Version: pkg.Version.String(), Platform: pkg.Platform, H1: h1, Path: pkg.Path})
	}
	return plugins, failure
}

func (r *pluginReader) hash(ctx context.Context, pkg mirror.Package) (provider.Hash, error) {
	if pkg.Unpacked {
		return mirror.HashUnpacked(ctx, r.files, pkg.Path)
	}
	file, err := mirror.Open(r.files, pkg.Path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sums, err := ziphash.Read(ctx, file, ziphash.Options{TempDir: r.tempDir, MaxUnpackedBytes: maxPluginBytes})
	return sums.H1, err
}

// meteredFS bounds what is listed and opened, since links can make much of a small package.
type meteredFS struct {
	fs.FS
	entries int
	bytes   int64
	// failure is the first error that left it unknown what a path holds.
	failure error
}

func (m *meteredFS) note(err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		m.failure = cmp.Or(m.failure, syntax.Cause(err))
	}
	return err
}

func (m *meteredFS) Stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(m.FS, name)
	return info, m.note(err)
}

func (m *meteredFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if m.entries > maxEntries {
		return nil, m.note(errTooManyEntries)
	}
	entries, err := fs.ReadDir(m.FS, name)
	m.entries += len(entries)
	return entries, m.note(err)
}

func (m *meteredFS) Open(name string) (fs.File, error) {
	info, err := m.Stat(name)
	if err != nil {
		return nil, err
	}
	m.bytes += info.Size()
	if m.bytes > maxPluginBytes {
		return nil, errPluginsTooLarge
	}
	return m.FS.Open(name)
}
