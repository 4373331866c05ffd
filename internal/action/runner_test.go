package action_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

type (
	files  = testkit.Files
	inputs = map[string]string
)

var lockOf, contains, readFile, four = testkit.LockOf, testkit.Contains, testkit.ReadFile, testkit.Platforms()

// world adds the GitHub stand-in. The repository of the World is the clone where people work.
type world struct {
	*testkit.World
	github *githubtest.Server
	null   *registrytest.Published
}

// newWorld publishes null and random, and starts main with a clean root in prod and what seed adds.
func newWorld(t *testing.T, seed func(w *world) files) *world {
	w := &world{World: testkit.NewWorld(t)}
	w.null = w.Publish("hashicorp/null", "3.2.0")
	w.Publish("hashicorp/random", "3.2.0")
	w.Write(w.root("prod", four...))
	if seed != nil {
		w.Write(seed(w))
	}
	w.Commit("Start", files{"README.md": "Infrastructure\n"})
	w.github = githubtest.New(t, w.Repo)
	return w
}

var needsRandom = testkit.Child("hashicorp/random", "~> 3.2")

// root is a root that needs null, locked for the given platforms.
func (w *world) root(dir string, platforms ...string) files {
	return files{dir + "/main.tf": testkit.Root("hashicorp/null", "~> 3.2"), lockOf(dir): w.lock(platforms...)}
}

func (w *world) lock(platforms ...string) string {
	return testkit.Locked(testkit.Entry(testkit.TFHost+"/hashicorp/null", "3.2.0", "~> 3.2", w.null.Hashes(platforms...)...))
}

func withDebt(w *world) files { return w.root("legacy", "darwin_arm64") }

// push commits to a branch as a person. A new branch starts from main.
func (w *world) push(branch string, changed files) string {
	from := branch
	if w.github.Head(branch) == "" {
		from = "main"
	}
	w.Git("fetch", "--quiet", w.github.Repo.Dir, from)
	w.Git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	sha := w.Commit("Change", changed)
	w.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:refs/heads/"+branch)
	return sha
}

// job is a run of a workflow that has yet to reach the action's step.
type job struct {
	*world
	name      string
	event     runner.EventName
	ref, sha  string
	payload   runner.Event
	workspace *gittest.Repo
	// container holds variables that replace the usual ones.
	container map[string]string
}

func (w *world) job(event runner.EventName, ref, sha string) *job {
	j := &job{world: w, name: "locks", event: event, ref: ref, sha: sha}
	j.payload.Repository.DefaultBranch = "main"
	j.checkOut(sha)
	return j
}

// checkOut does what actions/checkout does: one commit, and no history.
func (j *job) checkOut(sha string) {
	j.workspace = gittest.At(j.T, j.T.TempDir())
	j.checkOutAt(".", sha)
}

// checkOutAt is checkOut with the checkout step's path.
func (j *job) checkOutAt(path, sha string) {
	j.workspace.Git("init", "--quiet", "--template=", path)
	j.workspace.Git("-C", path, "fetch", "--quiet", "--depth=1", j.github.Repo.URL(), sha)
	j.workspace.Git("-C", path, "checkout", "--quiet", "--detach", sha)
}

func (w *world) onBranch(event runner.EventName, branch string) *job {
	return w.job(event, "refs/heads/"+branch, w.github.Head(branch))
}

const pullNumber = 7

// pullRequest is a run for branch against main, on GitHub's test merge of the two.
func (w *world) pullRequest(branch string) *job {
	w.Git("fetch", "--quiet", w.github.Repo.Dir, "main", branch)
	base, head := w.github.Head("main"), w.github.Head(branch)
	w.Git("checkout", "--quiet", "--detach", base)
	w.Git("merge", "--quiet", "--no-ff", "--no-edit", head)
	ref := fmt.Sprintf("refs/pull/%d/merge", pullNumber)
	w.Git("push", "--quiet", "--force", w.github.Repo.Dir, "HEAD:"+ref)
	j := w.job(runner.OnPullRequest, ref, w.Git("rev-parse", "HEAD"))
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

// run runs the action as the runner would, with action.yml's defaults. Each run has a new home folder, and so an empty cache.
func (j *job) run(with inputs) step {
	t := j.T
	t.Helper()
	temp, declared := t.TempDir(), readManifest(t)
	payload, _ := json.Marshal(j.payload)
	gittest.At(t, temp).Write(files{"event.json": string(payload), "output": "", "summary": ""})
	container := j.In(t, j.workspace)
	env := container.Env
	delete(env, "XDG_CACHE_HOME")
	maps.Copy(env, map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": j.workspace.Dir, "RUNNER_TEMP": temp, "HOME": t.TempDir(),
		"GITHUB_SERVER_URL": j.github.URL, "GITHUB_API_URL": j.github.APIURL(), "GITHUB_GRAPHQL_URL": j.github.GraphQLURL(),
		"GITHUB_REPOSITORY": githubtest.Repository, "GITHUB_JOB": j.name, "GITHUB_RUN_ID": "99",
		"GITHUB_EVENT_NAME": string(j.event), "GITHUB_REF": j.ref, "GITHUB_SHA": j.sha, "GITHUB_EVENT_PATH": filepath.Join(temp, "event.json"),
		"GITHUB_OUTPUT": filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
	})
	maps.Copy(env, j.container)
	for name, input := range declared.Inputs {
		value, given := with[name]
		if !given {
			value = strings.ReplaceAll(input.Default, "${{ github.token }}", githubtest.Token)
		}
		env["INPUT_"+strings.ToUpper(name)] = value
	}

	result := container.Run(declared.Runs.Args...)
	s := step{t: t, code: result.Code, summary: readFile(t, env["GITHUB_STEP_SUMMARY"]), outputs: map[string]string{}}
	s.readLog(result.Output)
	for line := range strings.Lines(readFile(t, env["GITHUB_OUTPUT"])) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		s.outputs[name] = value
	}

	if got, want := slices.Sorted(maps.Keys(s.outputs)), slices.Sorted(maps.Keys(declared.Outputs)); !slices.Equal(got, want) {
		t.Errorf("the outputs are %q, and action.yml declares %q\n%s", got, want, s.log)
	}
	if strings.Contains(s.log+s.summary, githubtest.Token) {
		t.Errorf("the token is shown:\n%s\n%s", s.log, s.summary)
	}
	for _, request := range j.Registry.Requests() {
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
	contains(s.t, s.summary, parts...)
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

func wantEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
