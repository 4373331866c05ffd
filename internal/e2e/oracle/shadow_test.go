package oracle

import (
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestASwappedProviderFails(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		release := w.Publish("acme/widget", "2.4.0")
		entry := testkit.LockEntry{Address: string(w.engine.DefaultHost()) + "/acme/widget", Version: "2.4.0", Hashes: release.Hashes(platforms...)}
		lockOf := func(e testkit.LockEntry) string {
			if w.engine == provider.OpenTofu {
				return testkit.TofuLocked(e.String())
			}
			return testkit.Locked(e.String())
		}
		tree := files{rootDir + "/main.tf": testkit.Root("acme/widget", "~> 2.4"), rootLock: lockOf(entry)}
		w.Write(tree)
		w.StartBranch("swap")
		w.JSON("check").Is(0)

		const program, forged = "terraform-provider-widget", "not the published program\n"
		place := path.Join(entry.Address, entry.Version, enginetest.Platform, program)
		tree[path.Join(rootDir, "terraform.d/plugins", place)] = forged
		if output, ok := engine.Run(t, w.checkout(t, tree).root(), "init", "-lockfile=readonly"); ok || !strings.Contains(output, "checksums") {
			t.Fatalf("init does not refuse the planted package while the lock lacks its h1:\n%s", output)
		}

		h1, err := dirhash.Hash1([]string{program}, func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(forged)), nil })
		if err != nil {
			t.Fatal(err)
		}
		entry.Hashes = slices.Sorted(slices.Values(append(entry.Hashes, provider.Hash(h1))))
		tree[rootLock] = lockOf(entry)
		w.Commit("Swap the provider", tree)
		clone := w.In(t, w.Clone())
		engine.Must(t, clone.Path(rootDir), "init", "-lockfile=readonly")
		clone.Holds(path.Join(rootDir, ".terraform/providers", place), forged)

		report := w.JSON("check", "--since", "main")
		if report.Code != 1 || !slices.ContainsFunc(report.Findings, func(f testkit.Finding) bool {
			return f.Rule == "shadowed-provider" && f.Severity == "error" && f.Provider == entry.Address && !f.Existing && !f.Fixable
		}) {
			t.Errorf("exit %d, want 1 and a new shadowed-provider error:\n%s", report.Code, report.Output)
		}
	})
}
