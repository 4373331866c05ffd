package release

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// released holds what the first release wrote and offered; see its README.
const released = "testdata/released/"

// releasedUser has the repository of the test data, and the registry that it was locked from.
type releasedUser struct {
	*gittest.Repo
	t        *testing.T
	registry *registrytest.Server
	env      map[string]string
}

func newReleasedUser(t *testing.T) releasedUser {
	t.Parallel()
	u := releasedUser{Repo: gittest.Init(t), t: t, registry: registrytest.New(t), env: gittest.Env(t)}
	for _, release := range []registrytest.Release{
		{Source: "acme/widget", Version: "2.4.0"},
		{Source: "acme/widget", Version: "3.0.0", Flaw: registrytest.ExpiredKey},
		{Source: "acme/gadget", Version: "1.0.0"},
		{Source: "acme/relic", Version: "1.0.0", Platforms: []string{"linux_amd64"}},
		{Source: "registry.opentofu.org/acme/widget", Version: "2.4.0", Flaw: registrytest.NoKey},
	} {
		u.registry.Publish(release)
	}
	u.registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: map[string]string{
		"main.tf":         "module \"empty\" {\n  source = \"./empty\"\n}\nmodule \"sub\" {\n  source = \"./sub\"\n}\n",
		"empty/README.md": "A module with no configuration.\n",
		"sub/main.tf":     "terraform {\n  required_providers {\n    gadget = { source = \"acme/gadget\", version = \"~> 1.0\" }\n  }\n}\n",
	}})
	maps.Copy(u.env, u.registry.FixedEnv(t))
	u.env["XDG_CACHE_HOME"] = t.TempDir()
	u.copy("repository", u.Dir)
	return u
}

func (u releasedUser) copy(folder, to string) {
	u.t.Helper()
	if err := os.CopyFS(to, os.DirFS(filepath.Join("..", "..", "..", released, folder))); err != nil {
		u.t.Fatal(err)
	}
}

func (u releasedUser) run(args ...string) (code int, stdout string) {
	var out bytes.Buffer
	code = cli.Main(u.t.Context(), cli.Process{Args: args, Env: u.env, Dir: u.Dir, Stdout: &out, Stderr: &bytes.Buffer{}})
	return code, out.String()
}

// prints asserts that a command's JSON still has all that the release printed.
func (u releasedUser) prints(file string, args ...string) {
	u.t.Helper()
	_, stdout := u.run(append(args, "--format", "json")...)
	var want, got any
	if err := json.Unmarshal([]byte(stdout), &got); err != nil {
		u.t.Fatalf("%v: %v\n%s", args, err, stdout)
	}
	decode(u.t, file, &want)
	if diff := cmp.Diff(want, withFieldsOf(want, got)); diff != "" {
		u.t.Errorf("%v differs from %s (-released +now):\n%s", args, file, diff)
	}
}

func decode[T any](t *testing.T, file string, into *T) {
	t.Helper()
	if err := json.Unmarshal([]byte(read(t, released+file)), into); err != nil {
		t.Fatal(err)
	}
}

// withFieldsOf drops from now the fields that were added since old, and takes
// old's wording wherever now still has prose in that place.
func withFieldsOf(old, now any) any {
	switch now := now.(type) {
	case map[string]any:
		fields, _ := old.(map[string]any)
		kept := map[string]any{}
		for name, was := range fields {
			if is, found := now[name]; found && slices.Contains([]string{"message", "details", "reason", "notes"}, name) {
				kept[name] = was
			} else if found {
				kept[name] = withFieldsOf(was, is)
			}
		}
		return kept
	case []any:
		items, _ := old.([]any)
		for i := range min(len(items), len(now)) {
			now[i] = withFieldsOf(items[i], now[i])
		}
	}
	return now
}

func TestReleasedReportsAndLocksAreUnchanged(t *testing.T) {
	u := newReleasedUser(t)
	u.prints("check.json", "check")
	u.prints("roots.json", "roots", "--all")
	u.prints("status.json", "status")
	u.prints("fix.json", "fix")
	mended := os.DirFS(filepath.Join("..", "..", "..", released, "mended"))
	names, err := fs.Glob(mended, "envs/*/*")
	if err != nil || len(names) == 0 {
		t.Fatalf("%q, %v", names, err)
	}
	for _, name := range names {
		if diff := cmp.Diff(read(t, released+"mended/"+name), u.Read(name)); diff != "" {
			t.Errorf("%s (-released +now):\n%s", name, diff)
		}
	}
}

func TestReleasedCacheCostsNoDownload(t *testing.T) {
	u := newReleasedUser(t)
	u.copy("cache", filepath.Join(u.env["XDG_CACHE_HOME"], "lock-guard"))
	u.prints("check.json", "check", "--offline")
	u.prints("mirror.json", "check", "--offline", "--mirror", "https://example.com/mirror/")
	u.prints("fix.json", "fix")
	if n := u.registry.Count(registrytest.Package, registrytest.File); n > 0 {
		t.Errorf("%d downloads: %v", n, u.registry.Requests())
	}
}

// offer is the public interface of a release.
type offer struct {
	// Commands holds the flags of each command.
	Commands map[string][]string
	// Inputs holds the default of each input.
	Inputs  map[string]string
	Outputs []string
	// Hooks holds the command of each pre-commit hook.
	Hooks     map[string]string
	ExitCodes []struct {
		Args []string
		Code int
	}
}

func TestReleasedCommandsFlagsAndExitCodesAreOffered(t *testing.T) {
	u := newReleasedUser(t)
	var was offer
	decode(t, "interface.json", &was)
	for command, flags := range was.Commands {
		code, help := u.run(command, "--help")
		for _, flag := range flags {
			if code != 0 || !regexp.MustCompile(`(?m)^ +(-\w, )?`+flag+` `).MatchString(help) {
				t.Errorf("%s lacks %s (exit %d)", command, flag, code)
			}
		}
	}
	for _, run := range was.ExitCodes {
		if code, stdout := u.run(run.Args...); code != run.Code {
			t.Errorf("%v: exit %d, released %d\n%s", run.Args, code, run.Code, stdout)
		}
	}
}

func TestReleasedRulesKeepTheirDefaults(t *testing.T) {
	var was, is struct {
		Rules []struct{ ID, Severity, Fix string }
	}
	decode(t, "rules.json", &was)
	_, stdout := newReleasedUser(t).run("rules", "--format", "json")
	if err := json.Unmarshal([]byte(stdout), &is); err != nil {
		t.Fatal(err)
	}
	for _, rule := range was.Rules {
		if !slices.Contains(is.Rules, rule) {
			t.Errorf("%v is not among %v", rule, is.Rules)
		}
	}
}

func TestReleasedInputsOutputsAndHooksAreOffered(t *testing.T) {
	var was offer
	decode(t, "interface.json", &was)
	var action struct {
		Inputs, Outputs map[string]struct{ Default string }
	}
	var hooks []struct{ ID, Entry string }
	for _, err := range []error{yaml.Unmarshal([]byte(read(t, "action.yml")), &action), yaml.Unmarshal([]byte(read(t, ".pre-commit-hooks.yaml")), &hooks)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for name, byDefault := range was.Inputs {
		if input, found := action.Inputs[name]; !found || input.Default != byDefault {
			t.Errorf("the input %s is gone, or its default is no longer %q", name, byDefault)
		}
	}
	for _, name := range was.Outputs {
		if _, found := action.Outputs[name]; !found {
			t.Errorf("the output %s is gone", name)
		}
	}
	for id, entry := range was.Hooks {
		if !slices.Contains(hooks, struct{ ID, Entry string }{id, entry}) {
			t.Errorf("the hook %s no longer runs %q", id, entry)
		}
	}
}
