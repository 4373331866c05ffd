package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// keepOnlyPackageHashes leaves the cache as it is once every other record has a new kind.
func keepOnlyPackageHashes(w *world) {
	kinds, err := os.ReadDir(filepath.Join(w.Env["XDG_CACHE_HOME"], "lock-guard", "v1"))
	if err != nil {
		w.T.Fatal(err)
	}
	for _, kind := range kinds {
		if !slices.Contains([]string{"package-1", "archive-1", "layout-1", "mirrored-1"}, kind.Name()) {
			forgetKinds(w, kind.Name())
		}
	}
}

func TestTheHashesOfPackagesAloneSpareEveryDownload(t *testing.T) {
	withFolder := map[string][]byte{"docs/": nil, "docs/a": nil}
	for name, c := range map[string]struct {
		release  registrytest.Release
		engine   string
		mirrored bool
	}{
		"Terraform":                     {engine: "terraform"},
		"a zip that lists a folder":     {engine: "opentofu", release: registrytest.Release{Files: withFolder}},
		"a mirror":                      {engine: "terraform", mirrored: true},
		"a mirror that lists no hashes": {engine: "terraform", mirrored: true, release: registrytest.Release{NoPackages: true}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c.release.Source, c.release.Version = "acme/widget", "2.4.0"
			w.Registry.Publish(c.release)
			w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
			flags := []string{"--engine", c.engine}
			if c.mirrored {
				flags = append(flags, "--mirror", w.Registry.MirrorURL())
			}
			w.JSON(append([]string{"fix"}, flags...)...).Is(0)
			w.Requested(4, registrytest.Package)

			keepOnlyPackageHashes(w)
			w.JSON(append([]string{"check"}, flags...)...).Is(0).IsComplete(true)
			w.Requested(0, registrytest.Package)
		})
	}
}
