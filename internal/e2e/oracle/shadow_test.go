package oracle

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
)

func TestASwappedProviderFails(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		w.publishDependencies()
		entry := w.entry(w.address(widget), "2.4.0", platforms)
		lockOf := func(e testkit.LockEntry) string { return w.renderLock(lockFile{entries: []testkit.LockEntry{e}}) }
		tree := files{rootDir + "/main.tf": testkit.Root(widget, "~> 2.4"), rootLock: lockOf(entry)}
		w.Write(tree)
		w.StartBranch("swap")
		w.JSON("check").Is(0)

		forged := forgedProgram(entry.Address)
		maps.Copy(tree, w.renderVendored(rootDir, vendored{entry.Address, entry.Version, []string{enginetest.Platform}, true}))
		if output, ok := engine.Run(t, w.checkout(t, tree).root(), "init", "-lockfile=readonly"); ok || !strings.Contains(output, "checksums") {
			t.Fatalf("init does not refuse the planted package while the lock lacks its h1:\n%s", output)
		}

		entry.Hashes = slices.Sorted(slices.Values(append(entry.Hashes, h1Of(forged))))
		tree[rootLock] = lockOf(entry)
		w.Commit("Swap the provider", tree)
		clone := w.In(t, w.Clone())
		engine.Must(t, clone.Path(rootDir), "init", "-lockfile=readonly")
		for name, content := range forged {
			clone.Holds(path.Join(rootDir, ".terraform/providers", entry.Address, entry.Version, enginetest.Platform, name), string(content))
		}

		report := w.JSON("check", "--since", "main")
		if report.Code != 1 || !slices.ContainsFunc(report.Findings, func(f testkit.Finding) bool {
			return f.Rule == "shadowed-provider" && f.Severity == "error" && f.Provider == entry.Address && !f.Existing && !f.Fixable
		}) {
			t.Errorf("exit %d, want 1 and a new shadowed-provider error:\n%s", report.Code, report.Output)
		}
	})
}
