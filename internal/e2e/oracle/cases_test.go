package oracle

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/provider"
)

var update = flag.Bool("update", false, "have the real engines write the goldens")

const casesDir = "../../../testdata/cases"

// accepts reports whether an engine takes a case's configuration.
func accepts(engine provider.Engine, name string) bool {
	if engine == provider.OpenTofu {
		return name != "implied-by-action" && name != "module-source-const"
	}
	return !strings.HasPrefix(name, "tofu-")
}

// forEachCase gives each case a checkout with an empty lock, and the path of its golden.
func forEachCase(t *testing.T, w world, test func(c checkout, golden string)) {
	entries, err := os.ReadDir(casesDir)
	if err != nil || len(entries) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, entry := range entries {
		if !entry.IsDir() || !accepts(w.engine, entry.Name()) {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			content, source := files{}, os.DirFS(filepath.Join(casesDir, entry.Name()))
			err := fs.WalkDir(source, ".", func(name string, d fs.DirEntry, err error) error {
				if err != nil || d.IsDir() {
					return err
				}
				src, err := fs.ReadFile(source, name)
				content[path.Join(rootDir, name)] = string(src)
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
			test(w.checkout(t, content).withLock(""), filepath.Join("testdata", w.engine.Command(), entry.Name()+".golden"))
		})
	}
}

func (c checkout) equalsGolden(golden string) {
	c.t.Helper()
	want, err := os.ReadFile(golden)
	c.must(err)
	if diff := cmp.Diff(string(want), c.lock()); diff != "" {
		c.t.Errorf("the lock differs from %s (-want +got):\n%s", golden, diff)
	}
}

func TestCasesByEngine(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.realEngine(t)
		forEachCase(t, w, func(c checkout, golden string) {
			if failure := c.lockByEngine(engine); failure != "" {
				c.t.Fatal(failure)
			}
			if *update {
				c.must(os.MkdirAll(filepath.Dir(golden), 0o755))
				c.must(os.WriteFile(golden, []byte(c.lock()), 0o644))
			}
			c.equalsGolden(golden)
		})
	})
}

func TestFixWritesTheGoldens(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		forEachCase(t, w, func(c checkout, golden string) {
			if left := c.guard("fix", "--verify", "download"); len(left.rules("error")) > 0 {
				c.t.Errorf("left: %+v", left.Findings)
			}
			c.equalsGolden(golden)
		})
	})
}
