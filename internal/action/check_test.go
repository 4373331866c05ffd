package action_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestCheckAnnotatesAndWritesNothing(t *testing.T) {
	w := newWorld(t, withDebt)
	j := w.onBranch("push", "main")
	s := j.run(nil).exits(1).flags(lockOf("legacy")+":4").
		sets("errors", "1").sets("warnings", "0").sets("changed-files", "[]").sets("commit-sha", "").sets("roots", `["legacy","prod"]`).
		says("**1 error** in 1 of 2 roots", "```sh\nlock-guard fix\n```", "| `legacy` | ❌ | ✅ | ❌ | ❌ |", "/blob/"+j.sha+"/"+lockOf("legacy")+"#L4")
	contains(t, s.annotations[0], "missing-platform", "darwin_amd64, linux_amd64, linux_arm64")
	wantEqual(t, "status", j.workspace.Git("status", "--porcelain", "--ignored"), "")
	wantEqual(t, "calls of the API", w.github.Count(), 0)
	j.run(inputs{"fail-on": "never"}).exits(0).sets("errors", "1")
}

func TestTheConfigurationFileSpeaksUnlessAnInputDoes(t *testing.T) {
	j := newWorld(t, func(w *world) files {
		seed := withDebt(w)
		seed[".lock-guard.hcl"] = `platforms = ["darwin_arm64"]`
		return seed
	}).onBranch("push", "main")
	j.run(nil).exits(0)
	j.run(inputs{"platforms": "- Linux/AMD64\n- darwin_arm64\n"}).exits(1).says("lock-guard fix --platforms darwin_arm64,linux_amd64")
}

func TestTheMostImportantFindingsGetTheTenAnnotations(t *testing.T) {
	s := newWorld(t, func(w *world) files {
		seed := w.root("z", four...)
		seed["z/broken.tf"] = "terraform {\n"
		for i := range 12 {
			maps.Copy(seed, w.root(fmt.Sprint("r", i), "darwin_arm64"))
		}
		return seed
	}).onBranch("push", "main").run(nil).exits(1).sets("errors", "13")
	wantEqual(t, "annotated errors", strings.Count(s.log, "::error "), 10)
	contains(t, s.annotations[0], "file=z/broken.tf")
	contains(t, s.log, "concerns 12 roots: r0, r1, r10, r11, r2, r3, r4, r5, r6, r7, r8, r9\n")
	s.says("`r9`")
}

func TestFixRewritesTheWorkspace(t *testing.T) {
	w := newWorld(t, withDebt)
	j := w.onBranch("push", "main")
	j.run(inputs{"mode": "fix"}).exits(0).flags().sets("errors", "0").sets("changed-files", `["`+lockOf("legacy")+`"]`).says("Changed 1 file")
	wantEqual(t, "the lock", j.workspace.Read(lockOf("legacy")), w.lock(four...))
	j.run(inputs{"mode": "fix"}).exits(0).sets("changed-files", "[]")
}

func TestWorkingDirectoryNarrowsTheRun(t *testing.T) {
	j := newWorld(t, withDebt).onBranch("push", "main")
	j.run(inputs{"working-directory": "prod"}).exits(0).sets("roots", `["prod"]`)
	j.run(inputs{"working-directory": "./legacy/"}).exits(1).flags(lockOf("legacy") + ":4").says("cd legacy && lock-guard fix")
	j.workspace.Symlink("away", t.TempDir())
	j.run(inputs{"working-directory": "away"}).exits(2).says("leads out of the workspace")
	j.run(inputs{"working-directory": "absent"}).exits(2).says("is not a folder")
}

func TestARunWithNoVerdictSaysWhyAndSetsTheOutputs(t *testing.T) {
	j := newWorld(t, nil).onBranch("push", "main")
	s := j.run(inputs{"mode": "comit"}).exits(2).says("Nothing was checked", "comit").sets("roots", "[]").sets("errors", "0")
	contains(t, s.log, "::error title=lock-guard::")
	j.workspace = gittest.At(t, t.TempDir())
	j.run(nil).exits(2).says("actions/checkout")
}

func TestARegistryThatRefusesIsNotAPass(t *testing.T) {
	w := newWorld(t, nil)
	w.Registry.Inject(registrytest.Fault{Status: 403})
	w.onBranch("push", "main").run(nil).exits(3).says("unchecked")
}

func TestSARIFFile(t *testing.T) {
	j := newWorld(t, withDebt).onBranch("push", "main")
	outside := t.TempDir()
	j.workspace.Symlink("linked.sarif", filepath.Join(outside, "target"))
	for name, path := range map[string]string{
		"out/deep/a.sarif": j.workspace.Path("out/deep/a.sarif"), "linked.sarif": j.workspace.Path("linked.sarif"),
		filepath.Join(outside, "new", "a.sarif"): filepath.Join(outside, "new", "a.sarif"),
	} {
		j.run(inputs{"sarif-file": name}).exits(1)
		contains(t, readFile(t, path), `"ruleId": "missing-platform"`, `"uri": "`+lockOf("legacy")+`"`)
	}
	j.workspace.Symlink("away", outside)
	j.run(inputs{"sarif-file": "away/target", "fail-on": "never"}).exits(3).says("could not be written")
	if _, err := os.Stat(filepath.Join(outside, "target")); err == nil {
		t.Error("a link in the workspace led a write out of it")
	}
}

func (w *world) onlyComment() string {
	w.T.Helper()
	comments := w.github.CommentsBy(githubtest.Bot)
	if len(comments) != 1 || comments[0].Pull != pullNumber {
		w.T.Fatalf("want one comment, got %+v", comments)
	}
	return comments[0].Body
}

func TestTwoRunsLeaveOneComment(t *testing.T) {
	w := newWorld(t, nil)
	with := inputs{"comment": "true"}
	w.push("topic", files{"prod/extra.tf": "\n"})
	w.pullRequest("topic").run(with).exits(0)
	wantEqual(t, "comments on a clean run", len(w.github.CommentsBy(githubtest.Bot)), 0)

	for range 120 {
		w.github.AddComment(pullNumber, "someone", "Looks good")
	}
	w.push("topic", w.root("new", "darwin_arm64"))
	j := w.pullRequest("topic")
	w.github.Inject(githubtest.BadGateway(githubtest.CreateComment, true))
	j.run(with).exits(1)
	j.run(with).exits(1)
	contains(t, w.onlyComment(), "**1 error**", lockOf("new"), "/actions/runs/99")

	w.push("topic", w.root("new", four...))
	j = w.pullRequest("topic")
	j.run(with).exits(0)
	contains(t, w.onlyComment(), "**No findings**")

	j.name = "another"
	w.github.Revoke(githubtest.PullRequests)
	j.run(inputs{"comment": "true", "platforms": "windows_amd64"}).exits(1).says("No comment was made", "`pull-requests: write`")
}

func TestALongReportFitsInAComment(t *testing.T) {
	w := newWorld(t, nil)
	many := files{}
	for i := range 150 {
		dir := fmt.Sprintf("environments/%s/%d", strings.Repeat("é", 30), i)
		maps.Copy(many, w.root(dir, four...))
		many[dir+"/net.tf"] = testkit.Call("net", fmt.Sprint("./absent-", i))
	}
	w.push("topic", many)
	w.pullRequest("topic").run(inputs{"comment": "true"}).exits(1)
	contains(t, w.onlyComment(), "**150 errors**", "more left out")
}

// The tests of tokens start the binary, so that the tokens are in the environment that a child process could inherit.
func TestPrivateModulesGetTheTokenOnlyOnTheSameHost(t *testing.T) {
	w := newWorld(t, nil)
	w.Binary = enginetest.Binary(t)
	module := gittest.Init(t)
	module.Commit("Start", files{"versions.tf": needsRandom})
	w.github.Git.Add("acme/private", module)
	other := gittest.NewServer(t)
	other.Add("acme/public", module)
	w.push("main", files{"prod/modules.tf": testkit.Call("a", "git::"+w.github.URL+"/acme/private.git") + testkit.Call("b", "git::"+other.URL+"/acme/public.git")})
	s := w.onBranch("push", "main").run(nil).exits(1).says("missing-provider", "hashicorp/random")
	if strings.Contains(s.summary, "unread-module") || len(other.Requests()) == 0 {
		t.Errorf("a module was not read:\n%s", s.log)
	}
	for _, request := range other.Requests() {
		wantEqual(t, "credentials sent to the other host", len(request.Authorization), 0)
	}
}

func TestATokenThatTheRepositoryQuotesIsNotPublished(t *testing.T) {
	w := newWorld(t, nil)
	w.Binary = enginetest.Binary(t)
	const registryToken = "registry-token-for_-this-test"
	w.push("topic", files{
		"a/terragrunt.hcl": `terraform { source = "../${get_env("TF_TOKEN_example_test")}" }`,
		"b/terragrunt.hcl": `terraform { source = "../${get_env("INPUT_GITHUB-TOKEN", "unset")}" }`,
		"prod/pasted.tf":   `module "m" { source = "./` + registryToken + `" }`,
	})
	j := w.pullRequest("topic")
	j.Env["TF_TOKEN_example_test"] = registryToken
	s := j.run(inputs{"comment": "true", "sarif-file": "a.sarif", "fail-on": "warning"}).exits(1).says("(hidden)")
	published := s.log + s.summary + w.onlyComment() + j.workspace.Read("a.sarif")
	if strings.Contains(published, "registry-token") || strings.Contains(published, "stand.in") {
		t.Errorf("a token was published:\n%s", published)
	}
}

func TestTheRunnersDebugLoggingTurnsOnTheLog(t *testing.T) {
	j := newWorld(t, nil).onBranch("push", "main")
	j.Env["RUNNER_DEBUG"] = "1"
	contains(t, j.run(nil).exits(0).log, "msg=discover", "msg=http method=GET")
}
