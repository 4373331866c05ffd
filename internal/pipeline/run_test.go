package pipeline_test

import (
	"context"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestARunThatIsCutShortIsUnfinishedWhateverItFinds(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	config := f.config(flags{"fail-on": "never"})
	config.Progress = func(registry.Progress) { interrupt() }
	session := f.open(config)
	// The first run ends at a download, and the second before it has read anything.
	for range 2 {
		result, err := session.Run(ctx, pipeline.Request{Head: session.Working()})
		if err != nil {
			t.Fatal(err)
		}
		outcome := result.Found()
		f.wantCode(outcome, verdict.Unfinished)
		testkit.Contains(t, strings.Join(outcome.Gaps.Lines(), "\n"), "cut short")
	}
}

func TestARunThatLacksItsBaseSaysSo(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	for _, unread := range []bool{false, true} {
		result := f.analyse(nil, pipeline.Request{BaseUnread: unread})
		if complete := result.Found().Gaps.Complete(); result.LacksBase() != unread || complete == unread {
			t.Errorf("with BaseUnread %t, LacksBase is %t and Complete %t", unread, result.LacksBase(), complete)
		}
	}
}

func TestABaseWhoseLockCannotBeReadExcusesNothing(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.StartBranch("topic")
	id := f.Git("rev-parse", "HEAD:"+prodLock)
	f.Commit("Edit", files{prodLock: f.Read(prodLock) + "\n"})
	f.Remove(".git/objects/" + id[:2] + "/" + id[2:])
	result := f.analyse(nil, pipeline.Request{Since: "main"})
	f.wantCode(result.Found(), verdict.Findings)
	if !result.LacksBase() {
		t.Error("the base counts as read")
	}
}

func TestARootThatAChangeOnlyWidensTheCheckToIsNotRepaired(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.StartBranch("topic")
	f.Write(files{".lock-guard.hcl": "\n", "test/main.tf": f.Read("prod/main.tf")})
	result := f.analyse(nil, pipeline.Request{Since: "main", Purpose: pipeline.ToRepair})
	f.wantChanges(result, testkit.LockOf("test"))
	if roots := result.Found().Roots; len(roots) != 2 {
		t.Errorf("checked %+v", roots)
	}
}

func TestUnattendedOldDebtGetsNoEntry(t *testing.T) {
	f := newFixture(t)
	f.Remove(prodLock)
	f.StartBranch("topic")
	f.Write(files{"prod/outputs.tf": "", "test/main.tf": f.Read("prod/main.tf")})
	f.wantChanges(f.analyse(nil, pipeline.Request{Since: "main", Purpose: pipeline.ToRepair}), prodLock, testkit.LockOf("test"))
	f.wantChanges(f.analyse(nil, pipeline.Request{Since: "main", Purpose: pipeline.ToRepair, Old: permit.MendOldHashes}), testkit.LockOf("test"))
}

func TestHashesOnlyMakesNoEntry(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Write(files{"test/main.tf": f.Read("prod/main.tf")})
	f.wantChanges(f.analyse(flags{"hashes-only": "true"}, pipeline.Request{Purpose: pipeline.ToRepair}), prodLock)
}

func TestANamedMoveRepairsNothingElse(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Publish("acme/gadget", "1.0.0")
	f.Write(files{"test/main.tf": testkit.Root("acme/gadget", "~> 1.0")})
	f.StartBranch("topic")
	f.Write(files{"prod/outputs.tf": "", "test/outputs.tf": ""})
	f.wantChanges(f.analyse(flags{"upgrade-provider": "acme/gadget"}, pipeline.Request{Since: "main", Purpose: pipeline.ToRepair}), testkit.LockOf("test"))
}

func TestANamedVersionThatIsNotReachedFails(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	f.Publish("acme/widget", "3.0.0")
	f.wantCode(f.analyse(flags{"upgrade-provider": "acme/widget@3.0.0", "fail-on": "never"}, pipeline.Request{Purpose: pipeline.ToRepair}).Repaired(), verdict.Findings)
}

func TestAChangeCannotLowerTheThresholdForItsOwnPolicy(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	f.Write(files{".lock-guard.hcl": "fail-on = \"warning\"\n"})
	f.StartBranch("topic")
	f.Write(files{".lock-guard.hcl": "fail-on = \"never\"\n"})
	f.wantCode(f.analyse(nil, pipeline.Request{Since: "main"}).Found(), verdict.Findings)
}

func TestABranchIsJudgedByTheSettingsOfItsMerge(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Commit("Base", nil)
	f.Write(files{".lock-guard.hcl": "fail-on = \"never\"\n"})
	session := f.open(f.config(nil))
	merged, err := session.BaseAt(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	result, err := session.Run(t.Context(), pipeline.Request{Head: session.Working(), Merged: merged})
	if err != nil {
		t.Fatal(err)
	}
	f.wantCode(result.Found(), verdict.Findings)
}

func TestAnOutageLeavesItsRootsFilesInDoubt(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Status: 403})
	result := f.analyse(nil, pipeline.Request{Purpose: pipeline.ToRepair})
	f.wantCode(result.Repaired(), verdict.Findings)
	if loss, found := result.WouldLose([]plan.Change{{Path: prodLock, After: []byte("repaired")}}); !found || loss.Path != prodLock {
		t.Errorf("an earlier repair of the lock should be kept, but got %v", loss)
	}
}

func TestNoModuleIsPinnedOffline(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	f.PublishModule("acme/net/aws", "1.0.0", "", "")
	f.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "~> 1.0")})
	f.wantChanges(f.analyse(flags{"pin-modules": "true"}, pipeline.Request{Purpose: pipeline.ToRepair}), "prod/net.tf")
	offline := f.analyse(flags{"pin-modules": "true", "offline": "true"}, pipeline.Request{Purpose: pipeline.ToRepair})
	f.wantChanges(offline)
	testkit.Contains(t, strings.Join(offline.Repaired().Notes, "\n"), "no module was pinned")
}

func TestAUnitWithASourceGetsNoPins(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	f.Remove("prod/main.tf")
	f.Write(files{"prod/terragrunt.hcl": "terraform {\n  source = \"../app\"\n}\n", "app/main.tf": testkit.Child("acme/widget", "")})
	result := f.analyse(flags{"pin": "true"}, pipeline.Request{Purpose: pipeline.ToRepair})
	f.wantChanges(result)
	testkit.Contains(t, strings.Join(result.Repaired().Notes, "\n"), "it is built from a source")
}
