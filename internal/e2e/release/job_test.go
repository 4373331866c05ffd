//go:build unix

package release

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// site stands in for the page of the release v1.0.0, in a repository whose releases are immutable.
type site struct {
	project
	url, source string
	steps       []jobStep
	attested    string

	mu     sync.Mutex
	assets map[string]string
	// refusal, unless it is 0, is the answer to every request.
	refusal int
}

type jobStep struct {
	ID, Name, If, Uses, Run string
	Env, With               map[string]string
}

func newSite(t *testing.T) *site {
	s := &site{project: newProject(t)}
	enginetest.Program(t, "curl")
	enginetest.Program(t, "shasum")
	var workflow struct {
		Jobs struct{ Publish struct{ Steps []jobStep } }
	}
	if err := yaml.Unmarshal([]byte(read(t, ".github/workflows/release.yml")), &workflow); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url, s.source, s.steps = server.URL, s.start("v1.0.0", "main"), workflow.Jobs.Publish.Steps
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch dir, name := path.Split(r.URL.Path); {
	case s.refusal != 0:
		w.WriteHeader(s.refusal)
	case dir == "/acme/fork/releases/download/v1.0.0/" && s.assets[name] != "":
		http.Redirect(w, r, "/objects/"+name, http.StatusFound)
	case dir == "/objects/":
		_, _ = io.WriteString(w, s.assets[name])
	default:
		http.NotFound(w, r)
	}
}

// goreleaser uploads the extra files to a draft, which nobody sees, and publishes it. It refuses a changed
// checkout and an immutable release.
func (s *site) goreleaser(job *gittest.Repo) error {
	var config struct {
		Release struct {
			ExtraFiles []struct{ Glob string } `yaml:"extra_files"`
		}
	}
	if err := yaml.Unmarshal([]byte(read(s.t, ".goreleaser.yaml")), &config); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if changes := job.Git("status", "--porcelain"); s.assets != nil || changes != "" {
		return errors.New("the release is immutable, or the checkout has changes: " + changes)
	}
	s.assets = map[string]string{"checksums.txt": "the sums of " + job.Dir}
	for _, extra := range config.Release.ExtraFiles {
		names, _ := filepath.Glob(job.Path(extra.Glob))
		for _, name := range names {
			s.assets[filepath.Base(name)] = testkit.ReadFile(s.t, name)
		}
	}
	return nil
}

var (
	stepOutput = regexp.MustCompile(`steps\.(\w+)\.outputs\.(\w+)`)
	condition  = regexp.MustCompile(`^(\S*) == '(\w*)'$`)
)

// runJob runs the first steps of the workflow's last job on a new runner.
func (s *site) runJob(steps int) error {
	job, outputs := s.origin.Clone(), gittest.At(s.t, s.t.TempDir())
	job.Git("checkout", "--quiet", s.source)
	expand := func(text string) string {
		return stepOutput.ReplaceAllStringFunc(strings.Trim(text, "${} "), func(reference string) string {
			names := stepOutput.FindStringSubmatch(reference)
			_, rest, _ := strings.Cut("\n"+outputs.Read(names[1]), "\n"+names[2]+"=")
			value, _, _ := strings.Cut(rest, "\n")
			return value
		})
	}
	for _, step := range s.steps[:steps] {
		if sides := condition.FindStringSubmatch(expand(step.If)); step.If != "" && sides[1] != sides[2] {
			continue
		}
		switch {
		case strings.HasPrefix(step.Uses, "goreleaser/"):
			if err := s.goreleaser(job); err != nil {
				return err
			}
		case strings.HasPrefix(step.Uses, "actions/attest"):
			s.attested = job.Read(step.With["subject-checksums"])
		case step.Run != "":
			cmd := s.shell(job, step.Run, "RELEASE=v1.0.0", "BUILT="+imageOf("a"), "GITHUB_OUTPUT="+outputs.Path(step.ID),
				"GITHUB_SERVER_URL="+s.url, "GITHUB_REPOSITORY=acme/fork")
			for name, value := range step.Env {
				cmd.Env = append(cmd.Env, name+"="+expand(value))
			}
			if output, err := cmd.CombinedOutput(); err != nil {
				return fmt.Errorf("%s: %w\n%s", step.Name, err, output)
			}
		}
	}
	return nil
}

func (s *site) mustRun(steps int) {
	s.t.Helper()
	if err := s.runJob(steps); err != nil {
		s.t.Fatal(err)
	}
}

// through counts the steps up to the first whose action or script has a word.
func (s *site) through(word string) int {
	for i, step := range s.steps {
		if strings.Contains(step.Uses+step.Run, word) {
			return i + 1
		}
	}
	s.t.Fatalf("no step has %q", word)
	return 0
}

// stops asserts that the job fails, and gives users of v1 nothing.
func (s *site) stops(cause string) {
	s.t.Helper()
	if err := s.runJob(len(s.steps)); err == nil || !strings.Contains(err.Error(), cause) || s.origin.Git("tag", "--list", "v1") != "" {
		s.t.Errorf("want %q and no v1; got %v\n%s", cause, err, s.refs())
	}
}

func (s *site) isReleased() {
	s.t.Helper()
	s.same("v1", "v1.0.0")
	var release struct{ SHA256 map[string]string }
	if err := json.Unmarshal([]byte(s.origin.Git("show", "v1:native/release.json")), &release); err != nil {
		s.t.Fatal(err)
	}
	for _, platform := range strings.Fields("darwin_amd64 darwin_arm64 linux_amd64 linux_arm64 windows_amd64 windows_arm64") {
		packed, err := gzip.NewReader(strings.NewReader(s.assets["lock-guard_1.0.0_"+platform+".gz"]))
		if err != nil {
			s.t.Fatalf("%s: %v", platform, err)
		}
		binary, _ := io.ReadAll(packed)
		if fmt.Sprintf("%x", sha256.Sum256(binary)) != release.SHA256[platform] || !bytes.HasPrefix(binary, []byte(strings.Replace(platform, "_", " ", 1))) {
			s.t.Errorf("the tag has %v, and %s is:\n%s", release.SHA256, platform, binary)
		}
	}
	if s.attested != s.assets["checksums.txt"] {
		s.t.Errorf("%q is attested, and %q published", s.attested, s.assets["checksums.txt"])
	}
}

// The other steps leave nothing that outlives the runner.
func TestTheJobCanRunAgainAfterEachStepThatLasts(t *testing.T) {
	for _, last := range []string{"tag-release.sh", "goreleaser/", "promote-release.sh"} {
		t.Run(last, func(t *testing.T) {
			s := newSite(t)
			s.mustRun(s.through(last))
			tagged := s.origin.Git("rev-parse", "v1.0.0")
			s.mustRun(len(s.steps))
			s.same("v1.0.0", tagged)
			s.isReleased()
		})
	}
}

func TestOnlyTheBinariesThatTheTagNamesArePublished(t *testing.T) {
	s := newSite(t)
	s.mustRun(s.through("tag-release.sh"))
	s.tools.Write(testkit.Files{"drift": "other bytes"})
	s.stops("Build the binaries that the tag names")
	s.tools.Remove("drift")
	s.mustRun(s.through("goreleaser/"))
	// What is published needs no compiler.
	s.tools.Write(testkit.Files{"drift": "other bytes"})
	s.mustRun(len(s.steps))
	s.isReleased()
}

func TestTheMajorTagWaitsForBinariesThatUsersCanRun(t *testing.T) {
	const name = "lock-guard_1.0.0_windows_arm64.gz"
	s := newSite(t)
	s.mustRun(s.through("goreleaser/"))
	for cause, harm := range map[string]func(){
		name + " is not the one":          func() { s.assets[name] = s.assets["lock-guard_1.0.0_linux_arm64.gz"] },
		name + " could not be downloaded": func() { delete(s.assets, name) },
		"the answer was 403":              func() { s.refusal = http.StatusForbidden },
	} {
		s.mu.Lock()
		s.refusal = 0
		harm()
		s.mu.Unlock()
		s.stops(cause)
	}
}

func TestAReleaseThatUsersCannotSeeDoesNotMoveTheMajorTag(t *testing.T) {
	s := newSite(t)
	s.mu.Lock()
	s.refusal = http.StatusNotFound
	s.mu.Unlock()
	s.stops("as a user's job will")
}

// This uses the real compiler, on a small program and for one platform.
func TestABuildIsTheSameAnywhereAndTheNativeActionRunsIt(t *testing.T) {
	p := newProject(t)
	p.tools.Remove("go")
	const program = "package main\n\nvar version string\n\nfunc main() { println(\"this is\", version) }\n"
	build := func(commit string, env ...string) *gittest.Repo {
		job := p.origin.Clone()
		job.Commit(commit, testkit.Files{"go.mod": "module example.test/small\n", "main.go": program})
		cmd := p.shell(job, ".github/build-native.sh v1.0.0 "+enginetest.Platform+" >native/release.json")
		cmd.Env = append(os.Environ(), env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return job
	}
	one, other := build("One"), build("Another", "GOFLAGS=-tags=local", "GOAMD64=v2")
	other.Write(testkit.Files{"native/main.mjs": read(t, "native/main.mjs"), "native/download.mjs": read(t, "native/download.mjs")})
	if a, b := one.Read("native/release.json"), other.Read("native/release.json"); a != b {
		t.Errorf("two builds differ:\n%s%s", a, b)
	}
	enginetest.Program(t, "node")
	output, _ := p.shell(other, "node native/main.mjs", "RUNNER_TEMP="+t.TempDir(), "LOCK_GUARD_DOWNLOAD_URL="+one.URL()+"/native/dist").CombinedOutput()
	testkit.Contains(t, string(output), "this is v1.0.0")
}
