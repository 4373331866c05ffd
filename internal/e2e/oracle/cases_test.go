package oracle

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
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
			c := w.checkout(t, nil)
			if err := os.CopyFS(c.root(), os.DirFS(filepath.Join(casesDir, entry.Name()))); err != nil {
				t.Fatal(err)
			}
			test(c.withLock(""), path.Join("testdata", w.engine.Command(), entry.Name()+".golden"))
		})
	}
}

func TestCasesByEngine(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		forEachCase(t, w, func(c checkout, golden string) {
			if failure := c.lockByEngine(engine); failure != "" {
				c.T.Fatal(failure)
			}
			if *update {
				gittest.At(c.T, ".").Write(files{golden: c.lock()})
			}
			c.Holds(rootLock, testkit.ReadFile(c.T, golden))
		})
	})
}

func TestFixWritesTheGoldens(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		forEachCase(t, w, func(c checkout, golden string) {
			if left := c.guard("fix", "--verify", "download"); len(left.Rules("error")) > 0 {
				c.T.Errorf("left: %s", left.Stdout)
			}
			c.Holds(rootLock, testkit.ReadFile(c.T, golden))
		})
	})
}
