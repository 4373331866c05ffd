package action_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

type (
	files  = map[string]string
	inputs = map[string]string
)

// world is a repository on the GitHub stand-in, and a registry with null and random.
type world struct {
	t        *testing.T
	binary   string
	registry *registrytest.Server
	github   *githubtest.Server
	// clone is where people work.
	clone *gittest.Repo
}

var everyPlatform = []string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"}

const providerVersion = "3.2.0"

// newWorld starts main with a sound root in prod, and what seed adds.
func newWorld(t *testing.T, seed func(w *world) files) *world {
	t.Parallel()
	w := &world{t: t, binary: enginetest.Binary(t), registry: registrytest.New(t), clone: gittest.Init(t)}
	for _, name := range []string{"null", "random"} {
		w.registry.Publish(registrytest.Release{Source: "hashicorp/" + name, Version: providerVersion})
	}
	w.clone.Write(w.root("prod", everyPlatform...))
	if seed != nil {
		w.clone.Write(seed(w))
	}
	w.clone.Commit("Start", files{"README.md": "Infrastructure\n"})
	w.github = githubtest.New(t, w.clone)
	return w
}

func requires(name string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = {\n      source  = \"hashicorp/%[1]s\"\n      version = \"~> 3.2\"\n    }\n  }\n}\n", name)
}

// root is a root that needs null, locked for the given platforms.
func (w *world) root(dir string, platforms ...string) files {
	return files{
		dir + "/main.tf":     "terraform {\n  required_version = \"~> 1.9\"\n  backend \"local\" {}\n}\n",
		dir + "/versions.tf": requires("null"),
		lockOf(dir):          w.lock(platforms...),
	}
}

func lockOf(dir string) string { return dir + "/.terraform.lock.hcl" }

// lock has its entry for null on line 4.
func (w *world) lock(platforms ...string) string {
	text := "# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future updates.\n\n" +
		"provider \"registry.terraform.io/hashicorp/null\" {\n  version     = \"" + providerVersion + "\"\n  constraints = \"~> 3.2\"\n  hashes = [\n"
	for _, hash := range w.registry.Lookup("hashicorp/null", providerVersion).Hashes(platforms...) {
		text += fmt.Sprintf("    %q,\n", hash)
	}
	return text + "  ]\n}\n"
}

func withDebt(w *world) files { return w.root("legacy", "darwin_arm64") }

// push commits to a branch as a person. A new branch starts from main.
func (w *world) push(branch string, changed files) string {
	from := branch
	if w.github.Head(branch) == "" {
		from = "main"
	}
	w.clone.Git("fetch", "--quiet", w.github.Repo.Dir, from)
	w.clone.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	sha := w.clone.Commit("Change", changed)
	w.clone.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:refs/heads/"+branch)
	return sha
}

// job is a run of a workflow that has yet to reach the action's step.
type job struct {
	*world
	event     runner.EventName
	ref, sha  string
	payload   runner.Event
	workspace *gittest.Repo
	env       map[string]string
}

func (w *world) job(event runner.EventName, ref, sha string) *job {
	j := &job{world: w, event: event, ref: ref, sha: sha, env: map[string]string{}}
	j.checkOut(sha)
	return j
}

// checkOut does what actions/checkout does: one commit, and no history.
func (j *job) checkOut(sha string) {
	j.workspace = gittest.Init(j.t)
	j.workspace.Git("fetch", "--quiet", "--depth=1", j.github.Repo.URL(), sha)
	j.workspace.Git("checkout", "--quiet", "--detach", sha)
}

func (w *world) onBranch(event runner.EventName, branch string) *job {
	return w.job(event, "refs/heads/"+branch, w.github.Head(branch))
}

const pullNumber = 7

// pullRequest is a run for branch against main, on GitHub's test merge of the two.
func (w *world) pullRequest(branch string) *job {
	w.clone.Git("fetch", "--quiet", w.github.Repo.Dir, "main", branch)
	base, head := w.github.Head("main"), w.github.Head(branch)
	w.clone.Git("checkout", "--quiet", "--detach", base)
	w.clone.Git("merge", "--quiet", "--no-ff", "--no-edit", head)
	ref := fmt.Sprintf("refs/pull/%d/merge", pullNumber)
	w.clone.Git("push", "--quiet", "--force", w.github.Repo.Dir, "HEAD:"+ref)
	j := w.job(runner.OnPullRequest, ref, w.clone.Git("rev-parse", "HEAD"))
	j.payload.PullRequest = &runner.PullRequest{
		Number: pullNumber, State: "open", User: runner.User{Login: "someone"},
		Head: runner.Tip{Ref: branch, SHA: head, Repo: &runner.Repository{ID: githubtest.RepositoryID}},
		Base: runner.Tip{Ref: "main", SHA: base, Repo: &runner.Repository{ID: githubtest.RepositoryID}},
	}
	return j
}

// step is what the runner sees of the action.
type step struct {
	t            *testing.T
	code         int
	log, summary string
	annotations  []string
	outputs      map[string]string
}

// run starts the binary as the runner starts the container, with action.yml's defaults.
func (j *job) run(with inputs) step {
	t := j.t
	t.Helper()
	temp, declared := t.TempDir(), readManifest(t)
	payload, _ := json.Marshal(j.payload)
	gittest.At(t, temp).Write(files{"event.json": string(payload), "output": "", "summary": "", "tmp/.keep": ""})
	env := gittest.Env(t)
	maps.Copy(env, j.registry.Env())
	maps.Copy(env, map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": j.workspace.Dir, "RUNNER_TEMP": temp, "TMPDIR": filepath.Join(temp, "tmp"),
		"GITHUB_SERVER_URL": j.github.URL, "GITHUB_API_URL": j.github.APIURL(), "GITHUB_GRAPHQL_URL": j.github.GraphQLURL(),
		"GITHUB_REPOSITORY": githubtest.Repository, "GITHUB_JOB": "locks", "GITHUB_RUN_ID": "99",
		"GITHUB_EVENT_NAME": string(j.event), "GITHUB_REF": j.ref, "GITHUB_SHA": j.sha, "GITHUB_EVENT_PATH": filepath.Join(temp, "event.json"),
		"GITHUB_OUTPUT": filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
	})
	for name, input := range declared.Inputs {
		value, given := with[name]
		if !given {
			value = strings.ReplaceAll(input.Default, "${{ github.token }}", githubtest.Token)
		}
		env["INPUT_"+strings.ToUpper(name)] = value
	}
	maps.Copy(env, j.env)

	command := exec.Command(j.binary, "action")
	var log bytes.Buffer
	command.Dir, command.Stdout, command.Stderr = j.workspace.Dir, &log, &log
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	s := step{t: t, code: command.ProcessState.ExitCode(), summary: readFile(t, env["GITHUB_STEP_SUMMARY"]), outputs: map[string]string{}}
	s.readLog(log.String())
	for line := range strings.Lines(readFile(t, env["GITHUB_OUTPUT"])) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		s.outputs[name] = value
	}

	if got, want := slices.Sorted(maps.Keys(s.outputs)), slices.Sorted(maps.Keys(declared.Outputs)); !slices.Equal(got, want) {
		t.Errorf("the outputs are %q, and action.yml declares %q\n%s", got, want, s.log)
	}
	if left, _ := os.ReadDir(env["TMPDIR"]); len(left) > 1 {
		t.Errorf("temporary files are left: %v", left)
	}
	if strings.Contains(s.log+s.summary, githubtest.Token) {
		t.Errorf("the token is shown:\n%s\n%s", s.log, s.summary)
	}
	for _, request := range j.registry.Requests() {
		if strings.Contains(request.Authorization, githubtest.Token) {
			t.Errorf("the registry got GitHub's token with %s", request.Path)
		}
	}
	return s
}

var annotationStart = regexp.MustCompile(`^::(error|warning|notice) `)

// readLog finds commands wherever the runner would.
func (s *step) readLog(log string) {
	for line := range strings.FieldsFuncSeq(log, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch {
		case strings.HasPrefix(line, "::add-mask::"):
			continue
		case annotationStart.MatchString(line):
			s.annotations = append(s.annotations, line)
		case strings.HasPrefix(strings.TrimSpace(line), "::"), strings.Contains(line, "##["), strings.Contains(line, "\x1b"):
			s.t.Errorf("the log has a stray command: %q", line)
		}
		s.log += line + "\n"
	}
}

func (s step) exits(code int) step {
	s.t.Helper()
	if s.code != code {
		s.t.Fatalf("exit code %d, want %d:\n%s", s.code, code, s.log)
	}
	return s
}

// says checks the summary.
func (s step) says(parts ...string) step {
	s.t.Helper()
	wantIn(s.t, s.summary, parts...)
	return s
}

func (s step) sets(name, want string) step {
	s.t.Helper()
	if s.outputs[name] != want {
		s.t.Errorf("the output %s is %q, want %q:\n%s", name, s.outputs[name], want, s.log)
	}
	return s
}

// flags checks the places of the error annotations, each given as FILE:LINE.
func (s step) flags(want ...string) step {
	s.t.Helper()
	var got []string
	place := regexp.MustCompile(`^::error file=([^,]*),line=(\d+)`)
	for _, annotation := range s.annotations {
		if match := place.FindStringSubmatch(annotation); match != nil {
			got = append(got, match[1]+":"+match[2])
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("errors are annotated at %q, want %q:\n%s", got, want, s.log)
	}
	return s
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
