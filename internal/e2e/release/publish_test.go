//go:build unix

package release

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// githubRules is a pre-receive hook. It holds the job's pushes to GitHub's rule for GITHUB_TOKEN, and
// refuses the ref that the setting test.refuse names.
const githubRules = `#!/bin/sh
[ -n "$GITHUB_ACTIONS" ] || exit 0
while read -r old new ref; do
  [ "$ref" != "$(git config test.refuse)" ] || exit 1
  git for-each-ref --format='%(objectname):.github/workflows' refs/heads | xargs git rev-parse |
    grep -qx "$(git rev-parse "$new:.github/workflows")" || { echo "$ref needs the workflows permission"; exit 1; }
done
`

// compiler stands in for go build, since six platforms take minutes. As with the real one, its output
// depends on the platform, the flags and the source. A file named drift beside it changes the output too.
const compiler = `#!/bin/sh
for word; do [ "$last" != -o ] || out=$word; last=$word; done
{ echo "$GOOS $GOARCH $*"; cat main.go; cat "${0%/*}/drift" 2>/dev/null || true; } >"$out"
`

// docker answers as the image of $RELEASE would.
const docker = `#!/bin/sh
[ "$1" != run ] || echo "lock-guard ${RELEASE#v}"
`

// project is a bare stand-in for the repository on GitHub, and a maintainer's clone of it.
type project struct {
	t             *testing.T
	origin, clone *gittest.Repo
	// tools holds the stand-ins for go and docker.
	tools *gittest.Repo
}

// writePrograms keeps other tests from forking meanwhile: their children would hold a file open, and it could not be run.
func writePrograms(t *testing.T, dir *gittest.Repo, programs testkit.Files) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	dir.Write(programs)
	for name := range programs {
		if err := os.Chmod(dir.Path(name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
}

func newProject(t *testing.T) project {
	t.Parallel()
	origin := gittest.Init(t, "--bare")
	enginetest.Program(t, "bash")
	writePrograms(t, origin, testkit.Files{"hooks/pre-receive": githubRules})
	p := project{t, origin, origin.Clone(), gittest.At(t, t.TempDir())}
	writePrograms(t, p.tools, testkit.Files{"go": compiler, "docker": docker})
	for _, name := range []string{"build-native.sh", "check-release.sh", "promote-release.sh", "tag-release.sh"} {
		writePrograms(t, p.clone, testkit.Files{".github/" + name: read(t, ".github/"+name)})
	}
	p.clone.Write(testkit.Files{"native/.gitignore": read(t, "native/.gitignore")})
	p.clone.Git("symbolic-ref", "HEAD", "refs/heads/main")
	p.clone.Commit("Start", testkit.Files{"action.yml": read(t, "action.yml"), "main.go": read(t, "main.go"), "go.mod": read(t, "go.mod"), ".github/workflows/ci.yml": ""})
	p.clone.Git("push", "--quiet", "origin", "main")
	return p
}

// push commits files on top of one of origin's refs, and pushes that to a branch.
func (p project) push(from, branch string, files testkit.Files) (commit string) {
	p.clone.Git("fetch", "--quiet", "origin", from)
	p.clone.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	commit = p.clone.Commit("For "+branch, files)
	p.clone.Git("push", "--quiet", "origin", "HEAD:refs/heads/"+branch)
	return commit
}

// start pushes a release's branch, and then moves main on with another workflow.
func (p project) start(release, from string) (source string) {
	if from == "main" {
		p.push("main", "main", nil)
	}
	source = p.push(from, "releases/"+release, nil)
	p.push("main", "main", testkit.Files{".github/workflows/ci.yml": "# After " + release})
	return source
}

// shell prepares a step of a job.
func (p project) shell(job *gittest.Repo, script string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), "bash", "-e", "-c", script)
	cmd.Dir = job.Dir
	cmd.Env = slices.Concat(job.Command().Env, []string{"GITHUB_ACTIONS=true", "PATH=" + p.tools.Dir + ":" + os.Getenv("PATH")}, env)
	return cmd
}

// publish runs the two scripts that push, as the workflow's last job does.
func (p project) publish(release, source, image string) (string, error) {
	job := p.origin.Clone()
	job.Git("checkout", "--quiet", source)
	output, err := p.shell(job, `.github/tag-release.sh "$RELEASE" "$IMAGE"; .github/promote-release.sh "$RELEASE"`, "RELEASE="+release, "IMAGE="+image).CombinedOutput()
	return string(output), err
}

func (p project) mustPublish(release, source, image string) string {
	p.t.Helper()
	out, err := p.publish(release, source, image)
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", release, err, out)
	}
	return out
}

func (p project) refs() string { return p.origin.Git("for-each-ref") }

func (p project) same(a, b string) {
	p.t.Helper()
	if p.origin.Git("rev-parse", a) != p.origin.Git("rev-parse", b) {
		p.t.Errorf("%s is not %s:\n%s", a, b, p.refs())
	}
}

func imageOf(digit string) string {
	return "ghcr.io/org/lock-guard@sha256:" + strings.Repeat(digit, 64)
}

func TestReleasesCanBePinned(t *testing.T) {
	p := newProject(t)
	published := map[string]string{}
	for i, step := range []struct{ release, from, previous, v1, latest string }{
		{"v1.9.0", "main", "", "v1.9.0", "v1.9.0"},
		{"v1.10.0-rc.1", "main", "v1.9.0", "v1.9.0", "v1.9.0"},
		{"v1.10.0", "main", "v1.9.0", "v1.10.0", "v1.10.0"},
		{"v1.9.1", "v1.9.0", "v1.9.0", "v1.10.0", "v1.10.0"},
		{"v2.0.0", "next", "v1.10.0", "v1.10.0", "v2.0.0"},
		{"v1.10.1", "v1.10.0", "v1.10.0", "v1.10.1", "v2.0.0"},
	} {
		if step.from == "next" {
			p.push("main", "next", testkit.Files{"go.mod": "module github.com/org/lock-guard/v2\n"})
		}
		source, image, files := p.start(step.release, step.from), imageOf(strconv.Itoa(i)), p.origin.Git("rev-parse", "main^{tree}")
		testkit.Contains(t, p.mustPublish(step.release, source, image),
			"image="+image+"\nprevious="+step.previous+"\nlatest="+strconv.FormatBool(step.latest == step.release)+"\n")
		published[step.release] = p.origin.Git("rev-parse", step.release)

		p.same("v1", step.v1)
		p.same(step.release+"^", source)
		p.same("main^{tree}", files)
		testkit.Contains(t, p.origin.Git("show", step.release+":action.yml")+"\n", "\n  image: docker://"+image+"\n")
		testkit.Contains(t, p.origin.Git("show", step.release+":main.go"), "\nvar version = \""+step.release+"\"\n")
		testkit.Contains(t, p.origin.Git("show", step.release+":native/release.json"), `"version": "`+step.release+`"`)
		if got := p.origin.Git("diff", "--numstat", source, step.release, "--", ":!native/release.json"); got != "1\t1\taction.yml\n1\t1\tmain.go" {
			t.Errorf("%s changes %s", step.release, got)
		}
		// This is how pre-commit autoupdate finds a release.
		p.same(p.origin.Git("describe", "--tags", "--abbrev=0", "main"), step.latest)
	}
	p.same("v2", "v2.0.0")
	for release, commit := range published {
		p.same("refs/tags/"+release, commit)
		p.same("refs/heads/releases/"+release, commit)
	}
}

func TestAReleaseThatFailsCanRunAgain(t *testing.T) {
	for refused, keptImage := range map[string]string{
		"refs/heads/releases/v1.1.0": imageOf("c"), "refs/tags/v1.1.0": imageOf("c"), "refs/tags/v1": imageOf("b"), "refs/heads/main": imageOf("b"),
	} {
		t.Run(refused, func(t *testing.T) {
			p := newProject(t)
			first := p.start("v1.0.0", "main")
			p.mustPublish("v1.0.0", first, imageOf("a"))
			source := p.start("v1.1.0", "main")
			p.origin.Git("config", "test.refuse", refused)
			if out, err := p.publish("v1.1.0", source, imageOf("b")); err == nil {
				t.Fatalf("the refusal went unseen:\n%s", out)
			}
			p.origin.Git("config", "--unset", "test.refuse")
			testkit.Contains(t, p.mustPublish("v1.1.0", source, imageOf("c")), "image="+keptImage)
			p.same("v1", "v1.1.0")
			p.same("releases/v1.1.0", "v1.1.0")
			p.same("main^2", "v1.1.0")

			done := p.refs()
			p.mustPublish("v1.1.0", source, imageOf("d"))
			p.mustPublish("v1.0.0", first, imageOf("e"))
			if p.refs() != done {
				t.Errorf("running finished releases again turned\n%s\ninto\n%s", done, p.refs())
			}
		})
	}
}

func TestAWrongReleaseChangesNoRef(t *testing.T) {
	p := newProject(t)
	p.mustPublish("v1.0.0", p.start("v1.0.0", "main"), imageOf("a"))
	again := p.push("main", "main", nil)
	outrun := p.start("v1.1.0", "main")
	p.push("releases/v1.1.0", "releases/v1.1.0", nil)
	composite := p.push("main", "releases/v1.2.0", testkit.Files{"action.yml": "runs:\n  using: composite\n"})
	before := p.refs()
	for _, tc := range []struct{ release, source, image, want string }{
		{"v1.0.0", again, imageOf("b"), "its tag never moves"},
		{"v1.1.0", outrun, imageOf("b"), "if its branch has moved"},
		{"v1.2.0", composite, imageOf("b"), "action.yml must have one line"},
		{"v1.3", again, imageOf("b"), "is not a version"},
		{"v1.03.0", again, imageOf("b"), "is not a version"},
		{"v1.3.0", again, "ghcr.io/org/lock-guard@", "by digest"},
		{"v2.0.0", again, imageOf("b"), "go install would refuse"},
	} {
		if out, err := p.publish(tc.release, tc.source, tc.image); err == nil || !strings.Contains(out, tc.want) || p.refs() != before {
			t.Errorf("%s: want %q and no change; got %v\n%s\n%s", tc.release, tc.want, err, out, p.refs())
		}
	}
}

func TestTheStandInHoldsTheWorkflowsRule(t *testing.T) {
	p := newProject(t)
	outdated := p.origin.Git("rev-parse", "main")
	p.push("main", "main", testkit.Files{".github/workflows/ci.yml": "# Newer"})
	if out, err := p.publish("v1.0.0", outdated, imageOf("a")); err == nil || !strings.Contains(out, "needs the workflows permission") {
		t.Errorf("a release with no branch of its own: %v\n%s", err, out)
	}
}
