package pipeline_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit"
)

func TestNothingIsWrittenWithoutRepair(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	before := f.Read(prodLock)
	analysis := f.analyse(nil, pipeline.Request{})
	f.wantChanges(analysis)
	if err := analysis.Write(); err != nil {
		t.Fatal(err)
	}
	f.Holds(prodLock, before)
	f.wantCode(analysis.Repaired(), pipeline.Findings)
}

func TestAFailedWriteIsUnfinishedAndKeepsItsFinding(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Write(files{"test/main.tf": f.Read("prod/main.tf")})
	analysis := f.analyse(flags{"fail-on": "never"}, pipeline.Request{Repair: true})
	f.Write(files{prodLock: "# mine\n"})
	if err := analysis.Write(); !errors.Is(err, repo.ErrChanged) {
		t.Errorf("got %v", err)
	}
	f.wantChanges(analysis, testkit.LockOf("test"))
	outcome := analysis.Repaired()
	f.wantCode(outcome, pipeline.Unfinished)
	if left := outcome.Report.Findings; len(left) != 1 || left[0].Pos.File != prodLock {
		t.Errorf("the findings are %+v", left)
	}
}

func TestNoPinIsWrittenBeforeItsLock(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	f.Publish("acme/widget", "3.0.0")
	unpinned := testkit.Root("acme/widget", "")
	f.Write(files{"prod/main.tf": unpinned})
	analysis := f.analyse(flags{"pin": "true", "upgrade": "true"}, pipeline.Request{Repair: true})
	f.wantChanges(analysis, prodLock, "prod/main.tf")
	f.Write(files{prodLock: f.Read(prodLock) + "\n"})
	if err := analysis.Write(); err == nil {
		t.Error("the write succeeded")
	}
	f.Holds("prod/main.tf", unpinned)
}

func TestASumFileThatWasNotWrittenHasNoNote(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	config := f.config(flags{"lock-modules": "true"})
	config.Paths = []string{"prod"}
	analysis, err := f.try(config, pipeline.Request{Repair: true})
	if err != nil {
		t.Fatal(err)
	}
	const claim = "has the modules of the checked roots"
	testkit.Contains(t, strings.Join(analysis.Repaired().Report.Notes, "\n"), claim)
	f.Write(files{".lock-guard.sum": ""})
	err = analysis.Write()
	if notes := strings.Join(analysis.Repaired().Report.Notes, "\n"); err == nil || strings.Contains(notes, claim) {
		t.Errorf("after the error %v, the notes are %q", err, notes)
	}
}
