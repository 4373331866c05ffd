package release

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func worldWithReleasedCache(t *testing.T) *testkit.World {
	w := releasedWorld(t)
	copyReleased(t, "cache", filepath.Join(w.Env["XDG_CACHE_HOME"], "lock-guard"))
	return w
}

func TestAnEarlierCacheCostsNoPackage(t *testing.T) {
	w := worldWithReleasedCache(t)
	prints(w, "check.json", "check")
	prints(w, "mirror.json", "check", "--mirror", "https://example.com/mirror/")
	prints(w, "fix.json", "fix")
	w.Requested(0, registrytest.Package)
}

func TestAnEarlierCacheServesOfflineAfterOneRun(t *testing.T) {
	w := worldWithReleasedCache(t)
	w.JSON("check", "--offline").IsComplete(false).Says("could not be verified offline")
	w.Requested(0)
	prints(w, "check.json", "check")
	prints(w, "check.json", "check", "--offline")
}

func TestAnEarlierCacheHidesNoChangeOfSigner(t *testing.T) {
	w := worldWithReleasedCache(t)
	w.StartBranch("topic")
	w.Write(testkit.Files{"envs/prod/main.tf": w.Read("envs/staging/main.tf"), "envs/prod/" + testkit.Lock: w.Read("envs/staging/" + testkit.Lock)})
	got := w.JSON("check", "--since", "main")
	if !slices.Contains(got.Rules("warning"), "changed-signer") {
		t.Errorf("3.0.0 has another key than 2.4.0, but the findings are %v", got.Findings)
	}
	w.Requested(0, registrytest.Package)
}
