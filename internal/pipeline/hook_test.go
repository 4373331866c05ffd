package pipeline_test

import (
	"strings"
	"testing"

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
	analysis, err := session.AnalyseOrHook(t.Context(), pipeline.Request{Head: session.Working(), Repair: true})
	if err != nil {
		t.Fatal(err)
	}
	f.wantChanges(analysis, testkit.LockOf("new"))
	if err := analysis.Write(); err != nil {
		t.Fatal(err)
	}
	outcome := analysis.Repaired()
	f.wantCode(outcome, pipeline.Findings)
	testkit.Contains(t, strings.Join(outcome.Report.Notes, "\n"), "`git add new/.terraform.lock.hcl test/.terraform.lock.hcl`")
}
