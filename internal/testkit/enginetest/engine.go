package enginetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/semver"

	"github.com/org/lock-guard/internal/memo"
)

// Platform is the running platform, as the engines name it.
const Platform = runtime.GOOS + "_" + runtime.GOARCH

// Engine is a real terraform or tofu that sees none of this machine's settings.
type Engine struct {
	path, version string
	env           []string
}

// versions holds the version of each program, by its path.
var versions memo.Map[string, string]

// NewEngine finds terraform or tofu as Program does; one too old for the tests'
// syntax counts as missing. It runs with a home folder of its own, PATH, and env.
func NewEngine(t testing.TB, name string, env map[string]string) Engine {
	t.Helper()
	engine := engineAt(t, Program(t, name), env)
	oldest := map[string]string{"terraform": "v1.15.0", "tofu": "v1.11.0"}[name]
	if !engine.IsAtLeast(oldest) {
		missing(t, fmt.Sprintf("%s is %s, and the tests need %s or later", engine.path, engine.version, oldest))
	}
	return engine
}

// NewRelease is NewEngine for exactly one version, such as "1.9.8". On PATH it may be named as terraform-1.9.8 is.
func NewRelease(t testing.TB, name, version string, env map[string]string) Engine {
	t.Helper()
	for _, command := range []string{name + "-" + version, name} {
		path, err := exec.LookPath(command)
		if err != nil {
			continue
		}
		engine := engineAt(t, path, env)
		if engine.version == "v"+version {
			return engine
		}
	}
	missing(t, fmt.Sprintf("%[1]s %[2]s is not on PATH, as %[1]s or as %[1]s-%[2]s", name, version))
	return Engine{}
}

func engineAt(t testing.TB, path string, env map[string]string) Engine {
	t.Helper()
	engine := Engine{path: path}
	all := map[string]string{
		"PATH": os.Getenv("PATH"), "HOME": t.TempDir(), "CHECKPOINT_DISABLE": "1", "TF_INPUT": "0", "TF_CLI_ARGS": "-no-color",
		// The engines run briefly here, and would spend much of that collecting garbage.
		"GOGC": "1000",
	}
	maps.Copy(all, env)
	for variable, value := range all {
		engine.env = append(engine.env, variable+"="+value)
	}
	engine.version = versions.Get(path, func() string { return engine.askVersion(t) })
	return engine
}

// Path returns where the program lies, for a wrapper that is to run it.
func (e Engine) Path() string { return e.path }

// IsAtLeast compares the engine's version with one such as "v1.12.0".
func (e Engine) IsAtLeast(version string) bool { return semver.Compare(e.version, version) >= 0 }

// askVersion reads a first line such as "Terraform v1.15.5".
func (e Engine) askVersion(t testing.TB) string {
	t.Helper()
	output, _ := e.Run(t, t.TempDir(), "version")
	return regexp.MustCompile(`v\d+\.\d+\.\d+`).FindString(output)
}

// patience ends an engine that will never finish, as OpenTofu's init does not on some module cycles.
const patience = 2 * time.Minute

// Run runs the engine in dir, and returns all that it printed and whether it succeeded.
func (e Engine) Run(t testing.TB, dir string, args ...string) (output string, ok bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	command := exec.CommandContext(ctx, e.path, args...)
	command.Dir, command.Env = dir, e.env
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	if err != nil && ctx.Err() != nil {
		t.Logf("%s %q was stopped after %s, which counts as its failure", filepath.Base(e.path), args, patience)
		return string(printed) + "\nit did not end", false
	}
	return string(printed), err == nil
}

// Must is Run for a command that has to succeed.
func (e Engine) Must(t testing.TB, dir string, args ...string) string {
	t.Helper()
	output, ok := e.Run(t, dir, args...)
	if !ok {
		t.Fatalf("%s %q failed:\n%s", filepath.Base(e.path), args, output)
	}
	return output
}

// Provider returns the version of a real hashicorp provider, such as null, and an executable that
// starts it. That is quicker to pack and hash, yet larger than a probe of its zip reads. The provider is sought
// where conda installs it: in the folder "plugins" of a prefix whose "bin" is on PATH. Without it, the test ends as for Program.
func Provider(t testing.TB, name string) (version string, executable []byte) {
	t.Helper()
	for _, bin := range filepath.SplitList(os.Getenv("PATH")) {
		pattern := filepath.Join(bin, "..", "plugins", "registry.terraform.io", "hashicorp", name, "*", Platform, "terraform-provider-"+name+"*")
		if found, _ := filepath.Glob(pattern); len(found) > 0 {
			executable = fmt.Appendf(nil, "#!/bin/sh\nexec %q \"$@\"\n%s", found[0], strings.Repeat("#", 64<<10))
			return filepath.Base(filepath.Dir(filepath.Dir(found[0]))), executable
		}
	}
	missing(t, "terraform-provider-"+name+" is not installed beside any folder on PATH")
	return "", nil
}
