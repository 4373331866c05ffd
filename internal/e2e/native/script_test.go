package native

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// started is what testdata/echo prints.
const started = "started with [action]"

var echo = sync.OnceValues(func() ([]byte, error) { return enginetest.Build("-buildvcs=false", "./testdata/echo") })

// step is the script in a release whose binary is testdata/echo.
type step struct {
	*host
	t      *testing.T
	node   string
	binary []byte
	action *gittest.Repo
	env    map[string]string
}

// newStep makes the test parallel. The handlers answer the host's first requests.
func newStep(t *testing.T, first ...http.HandlerFunc) *step {
	t.Parallel()
	s := &step{t: t, node: enginetest.Program(t, "node"), action: gittest.At(t, t.TempDir()), env: gittest.Env(t)}
	var err error
	if s.binary, err = echo(); err != nil {
		t.Fatal(err)
	}
	s.host = newHost(t, pack(s.binary), first...)
	s.action.Write(released(t, s.url, enginetest.Platform, s.asset.digest))
	s.env["RUNNER_TOOL_CACHE"], s.env["RUNNER_TEMP"], s.env["SSL_CERT_FILE"] = t.TempDir(), t.TempDir(), s.certFile
	return s
}

func (s *step) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), s.node, args...)
	cmd.Dir, cmd.Env = s.action.Dir, environ(s.env)
	return cmd
}

func (s *step) exits(code int, says ...string) string {
	s.t.Helper()
	cmd := s.command("main.mjs")
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		s.t.Fatalf("%v, want exit code %d:\n%s", err, code, output)
	}
	testkit.Contains(s.t, string(output), says...)
	return string(output)
}

func (s *step) runs() string {
	s.t.Helper()
	return s.exits(0, started)
}

// fails asserts an annotation, and that nothing was started or kept.
func (s *step) fails(code int, says ...string) string {
	s.t.Helper()
	output := s.exits(code, append(says, "::error title=lock-guard::")...)
	if kept := filesBelow(s.t, s.env["RUNNER_TOOL_CACHE"]); strings.Contains(output, started) || len(kept) > 0 {
		s.t.Errorf("the cache holds %q, and the log:\n%s", kept, output)
	}
	return output
}

func (s *step) cached() string {
	s.t.Helper()
	names := filesBelow(s.t, s.env["RUNNER_TOOL_CACHE"])
	if len(names) != 1 {
		s.t.Fatalf("the cache holds %q", names)
	}
	return names[0]
}

func TestTheBinaryGetsTheInputsAndGivesTheExitCode(t *testing.T) {
	s := newStep(t)
	s.env["INPUT_GITHUB-TOKEN"] = "a hyphen's value"
	for _, code := range []int{0, 1, 3} {
		s.env["CODE"] = fmt.Sprint(code)
		s.exits(code, started+" a hyphen's value\n")
	}
	s.wasAsked(t, 1)
}

func TestACommitThatIsNoReleaseSaysSo(t *testing.T) {
	s := newStep(t)
	s.action.Remove("release.json")
	s.fails(2, "is not a release", "@v1")
}

func TestAPlatformWithoutABinarySaysSo(t *testing.T) {
	s := newStep(t)
	s.action.Write(released(t, s.url, "plan9_386", s.asset.digest))
	s.fails(2, "no binary for "+enginetest.Platform, "plan9_386")
	s.wasAsked(t, 0)
}

func TestABinaryWithAnotherDigestIsNeitherRunNorKept(t *testing.T) {
	s := newStep(t)
	other := pack([]byte("another")).digest
	s.action.Write(released(t, s.url, enginetest.Platform, other))
	s.fails(3, "was not run", s.asset.digest, other)
	s.wasAsked(t, 1)
}

func TestACachedBinaryThatHasChangedIsReplaced(t *testing.T) {
	s := newStep(t)
	s.runs()
	// With a byte more, it would still run.
	if err := os.WriteFile(s.cached(), append(s.binary[:len(s.binary):len(s.binary)], 0), 0o755); err != nil {
		t.Fatal(err)
	}
	s.runs()
	s.runs()
	s.wasAsked(t, 2)
	if testkit.ReadFile(t, s.cached()) != string(s.binary) {
		t.Error("the changed binary is still there")
	}
}

func TestAToolCacheThatCannotBeWrittenGivesWayToTheJobsFolder(t *testing.T) {
	s := newStep(t)
	s.env["RUNNER_TOOL_CACHE"] = s.action.Path("main.mjs")
	s.runs()
	s.runs()
	s.wasAsked(t, 1)
	s.env["RUNNER_TEMP"] = s.action.Path("main.mjs")
	s.exits(3, "Cannot keep the binary")
}

func TestJobsCanFillOneCacheAtOnce(t *testing.T) {
	s := newStep(t)
	var jobs sync.WaitGroup
	for range 3 {
		jobs.Go(func() {
			if output, err := s.command("main.mjs").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
			}
		})
	}
	jobs.Wait()
	s.cached()
}

func TestTheAddressCanBeReplaced(t *testing.T) {
	s := newStep(t)
	for _, wrong := range []string{"mirror/download", "ftp://127.0.0.1/", "https://"} {
		s.env["LOCK_GUARD_DOWNLOAD_URL"] = wrong
		s.fails(2, "LOCK_GUARD_DOWNLOAD_URL must be")
	}
	mirror, folder := newHost(t, s.asset), gittest.At(t, t.TempDir())
	folder.Write(testkit.Files{assetName: string(s.asset.packed)})
	for _, address := range []string{mirror.url + "/download/", folder.URL()} {
		s.env["LOCK_GUARD_DOWNLOAD_URL"], s.env["RUNNER_TOOL_CACHE"] = address, t.TempDir()
		s.runs()
	}
	mirror.wasAsked(t, 1)
	s.wasAsked(t, 0)
}
