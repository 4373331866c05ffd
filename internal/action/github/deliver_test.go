package github_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/testkit/githubtest"
)

// grow gives the change count files with the same content.
func (f *fixture) grow(count int, content []byte) {
	f.change.Files = nil
	for i := range count {
		f.change.Files = append(f.change.Files, github.File{Path: fmt.Sprint("locks/", i), Content: content})
	}
}

// isComplete reports whether a branch has every file of the change, beside those of its parent, in signed commits.
func (f *fixture) isComplete(branch string) bool {
	return f.Head(branch) != "" &&
		f.Repo.Git("diff", "--name-status", f.change.Parent, branch) == strings.Join(f.added(), "\n") &&
		!strings.Contains(f.Repo.Git("log", "--format=%cn", f.change.Parent+".."+branch), "Someone")
}

func (f *fixture) added() (lines []string) {
	for _, file := range f.change.Files {
		lines = append(lines, "A\t"+file.Path)
	}
	slices.Sort(lines)
	return lines
}

func withEachToken(t *testing.T, test func(t *testing.T, arrange func(*fixture))) {
	t.Parallel()
	t.Run("an App's token", func(t *testing.T) { test(t, func(*fixture) {}) })
	t.Run("a personal token", func(t *testing.T) { test(t, func(f *fixture) { f.UsePersonalToken() }) })
}

// The stand-in fails any request of more than 200 files or 4 MB.
func TestRequestsAreBoundedAsTheyAreEncodedAndPaced(t *testing.T) {
	withEachToken(t, func(t *testing.T, arrange func(*fixture)) {
		for name, test := range map[string]struct {
			count   int
			content []byte
		}{
			"longer in base64":    {30, bytes.Repeat([]byte("a line with CRLF, and long enough to need few escapes\r\n"), 2000)},
			"longer as a string":  {30, bytes.Repeat([]byte(">"), 40_000)},
			"many, and not UTF-8": {201, nil},
		} {
			t.Run(name, func(t *testing.T) {
				f := setUp(t)
				arrange(f)
				f.grow(test.count, test.content)
				if test.content == nil {
					f.change.Files[0].Content = []byte("# caf\xe9\n")
				}
				made, err := f.client.Deliver(t.Context(), "main", f.change.Parent, f.change)
				must(t, err)
				if made.SHA != f.Head("main") || !f.isComplete("main") || f.Moves("main") != 1 || len(f.Branches()) != 1 {
					t.Errorf("after %d moves of main, the branches are %q:\n%s", f.Moves("main"), f.Branches(), f.Repo.Git("log", "--shortstat", "main"))
				}
				if f.Repo.Git("show", "main:locks/0")+"\n" != strings.TrimSuffix(string(f.change.Files[0].Content), "\n")+"\n" {
					t.Error("the content has changed")
				}
				uploads := f.Count(githubtest.PostBlob, githubtest.PostTree, githubtest.CreateCommit)
				if !slices.Equal(f.pauses, slices.Repeat([]time.Duration{time.Second}, uploads-1)) {
					t.Errorf("%d uploads, with pauses of %v", uploads, f.pauses)
				}
			})
		}
	})
}

func TestWithAFaultAtAnyRequestTheBranchIsAsBeforeOrComplete(t *testing.T) {
	withEachToken(t, func(t *testing.T, arrange func(*fixture)) {
		for _, exists := range []bool{false, true} {
			for _, lands := range []bool{false, true} {
				// One fault is retried away. More are an outage.
				for _, times := range []int{1, 999} {
					t.Run(fmt.Sprintf("existing %t, landing %t, %d times", exists, lands, times), func(t *testing.T) {
						f := setUp(t)
						arrange(f)
						f.grow(201, []byte("lock\n"))
						fault := githubtest.BadGateway("", lands)
						for fault.Times = times; f.survives(t, fault, exists); {
							fault.After++
						}
					})
				}
			}
		}
	})
}

// survives delivers to a branch of its own. It reports whether that came as far as the fault.
func (f *fixture) survives(t *testing.T, fault githubtest.Fault, exists bool) bool {
	branch, from := fmt.Sprint("fix-", fault.After), ""
	if exists {
		from = f.change.Parent
		f.Repo.Git("branch", branch, from)
	}
	calls := f.Count()
	f.Inject(fault)
	_, err := f.client.Deliver(t.Context(), branch, from, f.change)
	met := f.Count()-calls > fault.After
	f.Recover()
	isStaging := func(name string) bool { return strings.HasPrefix(name, github.StagingPrefix) }
	// Only an outage that meets the clean-up may leave a temporary branch for a later run.
	if fault.Times == 1 && (err != nil || slices.ContainsFunc(f.Branches(), isStaging)) || err != nil && !github.Is(err, github.Unavailable) {
		t.Errorf("request %d: got %v, and the branches %q", fault.After, err, f.Branches())
	}
	if err != nil && f.Head(branch) == from {
		_, err = f.client.Deliver(t.Context(), branch, from, f.change)
		must(t, err)
	}
	if !f.isComplete(branch) || f.Moves(branch) != 1 {
		t.Fatalf("request %d: after %d moves, the branch is at %q and lacks files", fault.After, f.Moves(branch), f.Head(branch))
	}
	return met
}

func TestAPartThatNeverArrivesLeavesNoBranch(t *testing.T) {
	withEachToken(t, func(t *testing.T, arrange func(*fixture)) {
		f := setUp(t)
		arrange(f)
		f.grow(201, []byte("lock\n"))
		for _, operation := range []githubtest.Operation{githubtest.PostTree, githubtest.CreateCommit} {
			f.Inject(githubtest.Fault{Operation: operation, After: 1, Times: 99, Status: 502})
		}
		if _, err := f.client.Deliver(t.Context(), "fix", "", f.change); !github.Is(err, github.Unavailable) || len(f.Branches()) != 1 {
			t.Errorf("got %v, and the branches %q", err, f.Branches())
		}
	})
}

func TestANewBranchIsWaitedFor(t *testing.T) {
	withEachToken(t, func(t *testing.T, arrange func(*fixture)) {
		f := setUp(t)
		arrange(f)
		f.Lag(3)
		_, err := f.client.Deliver(t.Context(), "fix", "", f.change)
		must(t, err)
		_, err = f.client.OpenPull(t.Context(), "fix", "main", "Title", "Body")
		must(t, err)
		if got := f.Branches(); !slices.Equal(got, []string{"fix", "main"}) || len(f.Pulls()) != 1 {
			t.Errorf("the branches are %q, and the pull requests %+v", got, f.Pulls())
		}
	})
}

func TestALargeCommitYieldsToAPushAndToAProtection(t *testing.T) {
	withEachToken(t, func(t *testing.T, arrange func(*fixture)) {
		f := setUp(t)
		arrange(f)
		f.grow(201, []byte("lock\n"))
		f.Repo.Git("branch", "guarded", "main")
		f.Protect("guarded")
		f.pushAsAPerson("main")
		refs := f.Repo.Git("for-each-ref")
		for branch, want := range map[string]github.Kind{"main": github.Moved, "guarded": github.Protected} {
			if _, err := f.client.Deliver(t.Context(), branch, f.change.Parent, f.change); !github.Is(err, want) || f.Repo.Git("for-each-ref") != refs {
				t.Errorf("%s: got %v, and the branches %q", branch, err, f.Branches())
			}
		}
	})
}

func TestAnAnswerWithoutATreeNeverBecomesTheBase(t *testing.T) {
	f := setUp(t)
	f.grow(201, []byte("lock\n"))
	f.Inject(githubtest.Fault{Operation: githubtest.GetCommit, Status: 200, Body: "{}"})
	f.Inject(githubtest.Fault{Operation: githubtest.PostTree, Status: 201, Body: "{}"})
	_, err := f.client.Deliver(t.Context(), "main", f.change.Parent, f.change)
	if must(t, err); !f.isComplete("main") {
		t.Errorf("the commit is\n%s", f.Repo.Git("log", "-1", "--shortstat", "main"))
	}
}
