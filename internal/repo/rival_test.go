package repo_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

var rivalries = flag.Int("rivalries", 5, "how often TestRivalFixes starts two runs at once")

func TestOfRivalWritesExactlyOneSucceeds(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	rivals := make([]*repo.Repo, 6)
	for i := range rivals {
		rivals[i] = open(t, source.Dir)
	}
	for round := range 100 {
		// Every other round makes the file.
		var before []byte
		if round%2 == 1 {
			before = []byte(source.Read(lock))
		} else {
			must(t, os.RemoveAll(source.Path(lock)))
		}
		errs := make([]error, len(rivals))
		var writers sync.WaitGroup
		for i, rival := range rivals {
			writers.Go(func() { errs[i] = rival.Write(lock, before, fmt.Append(nil, round, i)) })
		}
		writers.Wait()
		var written []string
		for i, err := range errs {
			if err == nil {
				written = append(written, fmt.Sprint(round, i))
			} else {
				wantError(t, "a loser", err, repo.ErrChanged)
			}
		}
		equal(t, "the writes that succeeded", written, []string{source.Read(lock)})
		equal(t, "what is left", names(t, source.Dir), []string{".git", lock})
	}
}

// TestRivalFixes starts two runs of the built binary, which move different providers of the same locks.
func TestRivalFixes(t *testing.T) {
	w := testkit.NewWorld(t)
	binary := enginetest.Binary(t)
	sources := []string{"acme/gadget", "acme/widget"}
	old := ""
	for _, source := range sources {
		old += testkit.Full(w.Publish(source, "1.0.0"), "~> 1.0")
		w.Publish(source, "1.1.0")
	}
	roots := files{}
	for i := range 20 {
		roots[strconv.Itoa(i)+"/main.tf"] = testkit.Root(sources[0], "~> 1.0", sources[1], "~> 1.0")
		roots[strconv.Itoa(i)+"/"+lock] = testkit.Locked(old)
	}
	w.Commit("Base", roots)
	gitDir := fingerprint(t, w.Path(".git"))

	for round := range *rivalries {
		w.Write(roots)
		runs, outputs := make([]*exec.Cmd, len(sources)), make([]strings.Builder, len(sources))
		for i, source := range sources {
			runs[i] = exec.CommandContext(t.Context(), binary, "fix", "--upgrade-provider", source)
			runs[i].Dir, runs[i].Stdout = w.Dir, &outputs[i]
			for name, value := range w.Env {
				runs[i].Env = append(runs[i].Env, name+"="+value)
			}
			must(t, runs[i].Start())
		}
		for _, run := range runs {
			_ = run.Wait() // The loser of a lock exits with 3.
		}
		for dir := range 20 {
			name := strconv.Itoa(dir) + "/" + lock
			_, entries := testkit.SplitLock(w.Read(name))
			for i, run := range runs {
				code, moved := run.ProcessState.ExitCode(), entries[i].Version == "1.1.0"
				claimed := code == 0 || strings.Contains(outputs[i].String(), "updated "+name)
				if claimed != moved {
					t.Fatalf("round %d: %s has %s at %s, after exit %d and:\n%s", round, name, sources[i], entries[i].Version, code, &outputs[i])
				}
			}
			equal(t, "what is left", names(t, w.Path(strconv.Itoa(dir))), []string{lock, "main.tf"})
		}
	}
	equal(t, ".git", fingerprint(t, w.Path(".git")), gitDir)
}
