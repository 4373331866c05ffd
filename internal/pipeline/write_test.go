package pipeline_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit"
)

func TestNothingIsWrittenWithoutRepair(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	before := f.Read(prodLock)
	result := f.analyse(nil, pipeline.Request{})
	f.wantChanges(result)
	if _, err := result.Write(); err != nil {
		t.Fatal(err)
	}
	f.Holds(prodLock, before)
	f.wantCode(result.Repaired(), verdict.Findings)
}

func TestAFailedWriteIsUnfinishedAndKeepsItsFinding(t *testing.T) {
	f := newFixture(t, "darwin_arm64")
	f.Write(files{"test/main.tf": f.Read("prod/main.tf")})
	result := f.analyse(flags{"fail-on": "never"}, pipeline.Request{Purpose: pipeline.ToRepair})
	f.Write(files{prodLock: "# mine\n"})
	outcome, err := result.Write()
	if !errors.Is(err, repo.ErrChanged) {
		t.Errorf("got %v", err)
	}
	if len(outcome.Changes) != 1 || outcome.Changes[0].Path != testkit.LockOf("test") {
		t.Errorf("the changes are %+v", outcome.Changes)
	}
	f.wantCode(outcome, verdict.Unfinished)
	if left := outcome.Findings; len(left) != 1 || left[0].Pos.File != prodLock {
		t.Errorf("the findings are %+v", left)
	}
}

func TestNoPinIsWrittenBeforeItsLock(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	f.Publish("acme/widget", "3.0.0")
	unpinned := testkit.Root("acme/widget", "")
	f.Write(files{"prod/main.tf": unpinned})
	result := f.analyse(flags{"pin": "true", "upgrade": "true"}, pipeline.Request{Purpose: pipeline.ToRepair})
	f.wantChanges(result, prodLock, "prod/main.tf")
	f.Write(files{prodLock: f.Read(prodLock) + "\n"})
	if _, err := result.Write(); err == nil {
		t.Error("the write succeeded")
	}
	f.Holds("prod/main.tf", unpinned)
}

func TestASumFileThatWasNotWrittenHasNoNote(t *testing.T) {
	f := newFixture(t, testkit.Platforms()...)
	config := f.config(flags{"lock-modules": "true"})
	config.Paths = []string{"prod"}
	result, err := f.try(config, pipeline.Request{Purpose: pipeline.ToRepair})
	if err != nil {
		t.Fatal(err)
	}
	const claim = "has the modules of the checked roots"
	testkit.Contains(t, strings.Join(result.Repaired().Notes, "\n"), claim)
	f.Write(files{".lock-guard.sum": ""})
	written, err := result.Write()
	if notes := strings.Join(written.Notes, "\n"); err == nil || strings.Contains(notes, claim) {
		t.Errorf("after the error %v, the notes are %q", err, notes)
	}
}
