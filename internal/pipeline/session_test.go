package pipeline_test

import (
	"testing"

	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestACacheThatGitTracksIsRefused(t *testing.T) {
	f := newFixture(t)
	f.Commit("Base", files{"cache/entry": ""})
	_, err := pipeline.Open(t.Context(), f.config(flags{"cache-dir": "cache"}))
	f.wantUsageError(err, "git tracks files in")
}

func TestARepairTakesNothingFromADistrustedCache(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.PublishModule("acme/net/aws", "1.0.0", "", "")
	f.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	f.analyse(nil, pipeline.Request{Purpose: pipeline.ToRepair})
	for _, distrusted := range []bool{false, true} {
		f.Registry.ResetRequests()
		config := f.config(nil)
		config.DistrustCache = distrusted
		if _, err := f.try(config, pipeline.Request{Purpose: pipeline.ToRepair}); err != nil {
			t.Fatal(err)
		}
		for _, kind := range []registrytest.Kind{registrytest.Package, registrytest.File} {
			if fetched := f.Registry.Count(kind) > 0; fetched != distrusted {
				t.Errorf("with DistrustCache %t, a request of the kind %s is %t", distrusted, kind, fetched)
			}
		}
	}
}

func TestVersionsAreTakenOnlyFromAValidLockInTheWorkspace(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	outside := f.InFolder(t, files{testkit.Lock: f.Read(prodLock)})
	f.Symlink("staging", outside.Dir)
	config := f.config(flags{"versions-from": "staging"})
	if _, err := f.try(config, pipeline.Request{Purpose: pipeline.ToRepair}); err != nil {
		t.Fatal(err)
	}

	confined := config
	confined.Workspace = f.Dir
	_, err := f.try(confined, pipeline.Request{Purpose: pipeline.ToRepair})
	f.wantUsageError(err, "leads out of the workspace")

	outside.Write(files{testkit.Lock: f.Read(prodLock) + "provider {"})
	_, err = f.try(config, pipeline.Request{Purpose: pipeline.ToRepair})
	f.wantUsageError(err, "no valid lock")
}
