//go:build unix

package native

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const botBranch = "dependabot/terraform/prod/widget"

// workflow takes the action's inputs. act copies the current folder for the checkout step, and fetches nothing.
const workflow = `on: pull_request
jobs:
  locks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: locks
        uses: org/lock-guard/native@v1
        with: {%s}
      - if: always()
        run: echo "errors=${{ steps.locks.outputs.errors }} commit=${{ steps.locks.outputs.commit-sha }}."
`

// pull is a bot's pull request that leaves prod locked for one platform, and a release of the real binary.
type pull struct {
	*testkit.World
	act      string
	github   *githubtest.Server
	release  *host
	action   *gittest.Repo
	runner   *gittest.Repo
	repaired string
}

func newPull(t *testing.T) *pull {
	p := &pull{World: testkit.NewWorld(t), act: enginetest.Program(t, "act"), action: gittest.At(t, t.TempDir()), runner: gittest.At(t, t.TempDir())}
	enginetest.Program(t, "node")
	widget := p.Widget(testkit.Platforms()...)
	p.repaired = p.Read(testkit.LockOf("prod"))
	p.StartBranch(botBranch)
	p.WidgetRoot("prod", widget.Hashes("linux_amd64")...)
	p.Commit("Bump", nil)
	p.github = githubtest.New(t, p.Repo)
	p.Git("remote", "add", "origin", p.github.URL+"/"+githubtest.Repository)
	p.release = newHost(t, pack([]byte(testkit.ReadFile(t, enginetest.Binary(t)))))
	p.commitDigest(p.release.asset.digest)
	return p
}

func (p *pull) commitDigest(digest string) {
	for name, content := range released(p.T, p.release.url, enginetest.Platform, digest) {
		p.action.Write(testkit.Files{"native/" + name: content})
	}
}

// run has act run the workflow on this machine, without Docker.
func (p *pull) run(inputs string, passes bool) string {
	t := p.T
	t.Helper()
	tip := func(branch string) runner.Tip {
		return runner.Tip{Ref: branch, SHA: p.github.Head(branch), Repo: &runner.Repository{ID: githubtest.RepositoryID}}
	}
	event, _ := json.Marshal(map[string]any{"number": 7, "pull_request": runner.PullRequest{Number: 7, State: "open", Head: tip(botBranch), Base: tip("main")}})
	p.runner.Write(testkit.Files{"event.json": string(event), "locks.yml": fmt.Sprintf(workflow, inputs)})
	cmd := exec.CommandContext(t.Context(), p.act, "pull_request", "--workflows", p.runner.Path("locks.yml"), "--eventpath", p.runner.Path("event.json"),
		"--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--no-cache-server", "--action-offline-mode",
		"--local-repository", "org/lock-guard@v1="+p.action.Dir, "--secret", "GITHUB_TOKEN="+githubtest.Token,
		"--env", "GITHUB_REPOSITORY="+githubtest.Repository, "--env", "GITHUB_SERVER_URL="+p.github.URL,
		"--env", "GITHUB_API_URL="+p.github.APIURL(), "--env", "GITHUB_GRAPHQL_URL="+p.github.GraphQLURL())
	env := maps.Clone(p.Env)
	// The world's PATH lacks any folder that holds an engine, and Node may lie in one.
	env["PATH"], env["ACT_DISABLE_VERSION_CHECK"] = gittest.Env(t)["PATH"], "1"
	cmd.Dir, cmd.Env = p.Dir, environ(env)
	output, err := cmd.CombinedOutput()
	if (err == nil) != passes || strings.Contains(string(output), githubtest.Token) {
		t.Fatalf("%v, want it to pass: %t\n%s", err, passes, output)
	}
	return string(output)
}

func TestUnderActTheActionChecksCommentsAndCommits(t *testing.T) {
	p := newPull(t)
	lock, bump := testkit.LockOf("prod"), p.github.Head(botBranch)
	testkit.Contains(t, p.run("comment: true", false), "::error file="+lock+",line=4", "errors=1 commit=.")
	comments := p.github.CommentsBy(githubtest.Bot)
	if len(comments) != 1 || !strings.Contains(comments[0].Body, "missing-platform") || p.github.Head(botBranch) != bump {
		t.Fatalf("check left the comments %v, and the branch at %s", comments, p.github.Head(botBranch))
	}

	output := p.run("mode: commit", true)
	testkit.Contains(t, output, "errors=0 commit="+p.github.Head(botBranch)+".")
	if got := p.github.Repo.Git("show", botBranch+":"+lock) + "\n"; got != p.repaired {
		t.Errorf("the branch has the lock:\n%s\n%s", got, output)
	}
	p.release.wasAsked(t, 1)
}

func TestUnderActAWrongDigestFailsTheJobAndRunsNothing(t *testing.T) {
	p := newPull(t)
	p.commitDigest(pack(nil).digest)
	testkit.Contains(t, p.run("mode: commit", false), "was not run", "errors= commit=.")
	p.Requested(0)
	if calls := p.github.Count(); calls > 0 {
		t.Errorf("GitHub got %d calls", calls)
	}
}
