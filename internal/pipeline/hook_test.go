package pipeline_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/testkit"
)

func TestAHookRepairsNeitherOldDebtNorUnstagedWork(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Commit("Base", nil)
	f.Write(files{"prod/outputs.tf": "", "new/main.tf": f.Read("prod/main.tf"), "test/main.tf": f.Read("prod/main.tf")})
	f.Git("add", ".")
	f.Write(files{testkit.LockOf("test"): "# mine\n"})
	f.Env["PRE_COMMIT"], f.Env["GIT_INDEX_FILE"] = "1", ".git/index"
	session := f.open(f.config(nil))
	result, err := session.RunOrHook(t.Context(), pipeline.Request{Head: session.Working(), Purpose: pipeline.ToRepair})
	if err != nil {
		t.Fatal(err)
	}
	f.wantChanges(result, testkit.LockOf("new"))
	outcome, err := result.Write()
	if err != nil {
		t.Fatal(err)
	}
	f.wantCode(outcome, verdict.Findings)
	testkit.Contains(t, strings.Join(outcome.Notes, "\n"), "`git add new/.terraform.lock.hcl test/.terraform.lock.hcl`")
}
