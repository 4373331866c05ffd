package action_test

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// A runner's home may be a repository, and only a container hides it.
func TestARepositoryAboveTheWorkspaceIsNotTheCheckout(t *testing.T) {
	w := newWorld(t, nil)
	j := w.onBranch("push", "main")
	home := gittest.Init(t)
	home.Commit("Settings", files{".gitignore": "/work/\n", ".lock-guard.hcl": "fail-on = \"never\"\n"})
	home.Write(w.root("work/infra/legacy", "darwin_arm64"))
	j.workspace = gittest.At(t, home.Path("work/infra"))
	j.run(nil).exits(1).sets("roots", `["legacy"]`).flags(lockOf("legacy") + ":4")
}

func TestAWorkspaceBehindALinkAndATMPDIRThatIsGone(t *testing.T) {
	w := newWorld(t, nil)
	j := w.bump(botBranch)
	links := gittest.At(t, t.TempDir())
	links.Symlink("work", j.workspace.Dir)
	j.container = map[string]string{"GITHUB_WORKSPACE": links.Path("work"), "TMPDIR": links.Path("gone")}
	j.run(inputs{"mode": "fix", "working-directory": links.Path("work/prod"), "sarif-file": filepath.Join("reports", "locks.sarif")}).
		exits(0).sets("complete", "true").sets("changed-files", `["`+lockOf("prod")+`"]`)
	contains(t, j.workspace.Read("reports/locks.sarif"), "lock-guard")
}

// withCRLF checks out again as Git for Windows does by default.
func (j *job) withCRLF() *job {
	j.workspace.Git("config", "core.autocrlf", "true")
	j.workspace.Remove(strings.Split(j.workspace.Git("ls-files"), "\n")...)
	j.workspace.Git("reset", "--quiet", "--hard")
	contains(j.T, j.workspace.Read("prod/main.tf"), "\r\n")
	return j
}

func TestConvertedLineEndsChangeNoResult(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		w.PublishModule("acme/net/aws", "1.0.0", "\n", "one\n")
		w.PublishModule("acme/net/aws", "1.0.1", "\n", "two\n")
		return files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0"), ".lock-guard.hcl": "fail-on = \"error\"\n"}
	})
	w.JSON("fix", "--lock-modules").Is(0)
	w.Commit("Lock the modules", nil)
	w.Git("push", "--quiet", w.github.Repo.Dir, "main")
	bumped := testkit.CallVersion("net", "acme/net/aws", "1.0.1")
	w.Write(files{lockOf("prod"): testkit.Locked(testkit.Full(w.Publish("hashicorp/null", "3.2.1"), "~> 3.2")), "prod/net.tf": bumped})
	w.JSON("fix").Is(0)
	w.Commit("Bump", nil)
	w.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:refs/heads/topic")
	want := w.pullRequest("topic").run(nil).exits(0).sets("safe-to-merge", "true")
	if got := w.pullRequest("topic").withCRLF().run(nil).exits(0); !maps.Equal(got.outputs, want.outputs) {
		t.Errorf("the outputs are %v, want %v\n%s", got.outputs, want.outputs, got.summary)
	}

	// Line ends that are committed can change a heredoc's value.
	w.push("topic", files{"prod/net.tf": strings.ReplaceAll(bumped, "\n", "\r\n")})
	w.pullRequest("topic").withCRLF().run(nil).exits(0).sets("safe-to-merge", "false")
}

func TestConvertedLineEndsLeaveARenamedRootItsOldFaults(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		debt := withDebt(w)
		debt["legacy/terragrunt.hcl"] = "terraform {\n  source = run_cmd(\"where\")\n}\n"
		return debt
	})
	w.Git("mv", "legacy", "older")
	w.Commit("Rename", nil)
	w.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:refs/heads/topic")
	want := w.pullRequest("topic").run(nil).exits(0)
	wantEqual(t, "the summary", w.pullRequest("topic").withCRLF().run(nil).summary, want.summary)
}

func TestConvertedLineEndsAreNotCommitted(t *testing.T) {
	w := newWorld(t, withDebt)
	w.bump(botBranch).withCRLF().run(committing()).exits(0)
	wantEqual(t, "the commit's lock", w.github.Repo.Git("show", botBranch+":"+lockOf("prod"))+"\n", w.lock(four...))
	w.push("renovate/a", files{lockOf("prod"): w.lock("linux_amd64")})
	w.onBranch("push", "renovate/a").withCRLF().run(committing()).exits(0)
	wantEqual(t, "the push's lock", w.github.Repo.Git("show", "renovate/a:"+lockOf("prod"))+"\n", w.lock(four...))
	w.onBranch("schedule", "main").withCRLF().run(inputs{"mode": "pull-request"}).exits(0)
	wantEqual(t, "the pull request's lock", w.github.Repo.Git("show", "lock-guard/fix-main:"+lockOf("legacy"))+"\n", w.lock(four...))
}
