package release

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// released holds what the first release wrote and offered; see its README.
const released = "testdata/released/"

// releasedWorld has the repository of the test data, and the registry that it was locked from.
func releasedWorld(t *testing.T) *testkit.World {
	w := testkit.NewWorld(t)
	for _, release := range []registrytest.Release{
		{Source: "acme/widget", Version: "2.4.0"},
		{Source: "acme/widget", Version: "3.0.0", Flaw: registrytest.ExpiredKey},
		{Source: "acme/gadget", Version: "1.0.0"},
		{Source: "acme/relic", Version: "1.0.0", Platforms: []string{"linux_amd64"}},
		{Source: "registry.opentofu.org/acme/widget", Version: "2.4.0", Flaw: registrytest.NoKey},
	} {
		w.Registry.Publish(release)
	}
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: map[string]string{
		"main.tf":         testkit.Call("empty", "./empty") + testkit.Call("sub", "./sub"),
		"empty/README.md": "A module with no configuration.\n",
		"sub/main.tf":     testkit.Child("acme/gadget", "~> 1.0"),
	}})
	maps.Copy(w.Env, w.Registry.FixedEnv(t))
	copyReleased(t, "repository", w.Dir)
	return w
}

func copyReleased(t *testing.T, folder, to string) {
	t.Helper()
	if err := os.CopyFS(to, os.DirFS(filepath.Join("..", "..", "..", released, folder))); err != nil {
		t.Fatal(err)
	}
}

// prints asserts that a command's JSON still has all that the release printed.
func prints(w *testkit.World, file string, args ...string) {
	w.T.Helper()
	stdout := w.JSON(args...).Stdout
	var want, got any
	if err := json.Unmarshal([]byte(stdout), &got); err != nil {
		w.T.Fatalf("%v: %v\n%s", args, err, stdout)
	}
	decode(w.T, file, &want)
	if diff := cmp.Diff(want, withFieldsOf(want, got)); diff != "" {
		w.T.Errorf("%v differs from %s (-released +now):\n%s", args, file, diff)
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
	w := releasedWorld(t)
	prints(w, "check.json", "check")
	prints(w, "roots.json", "roots", "--all")
	prints(w, "status.json", "status")
	prints(w, "fix.json", "fix")
	mended := os.DirFS(filepath.Join("..", "..", "..", released, "mended"))
	names, err := fs.Glob(mended, "envs/*/*")
	if err != nil || len(names) == 0 {
		t.Fatalf("%q, %v", names, err)
	}
	for _, name := range names {
		w.Holds(name, read(t, released+"mended/"+name))
	}
}

func TestReleasedCacheCostsNoDownload(t *testing.T) {
	w := releasedWorld(t)
	copyReleased(t, "cache", filepath.Join(w.Env["XDG_CACHE_HOME"], "lock-guard"))
	prints(w, "check.json", "check", "--offline")
	prints(w, "mirror.json", "check", "--offline", "--mirror", "https://example.com/mirror/")
	prints(w, "fix.json", "fix")
	w.Requested(0, registrytest.Package, registrytest.File)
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
	w := releasedWorld(t)
	var was offer
	decode(t, "interface.json", &was)
	for command, flags := range was.Commands {
		// A command's help lists only the flags that bear on it. Help comes after the parsing, which refuses an unknown flag.
		accepts := func(flag string) bool { return w.Run(command, flag+"=true", "--help").Code == 0 }
		for _, flag := range flags {
			if !accepts(flag) {
				t.Errorf("%s refuses %s", command, flag)
			}
		}
		if accepts("--made-up") {
			t.Errorf("%s accepts any flag", command)
		}
	}
	for _, run := range was.ExitCodes {
		if got := w.Run(run.Args...); got.Code != run.Code {
			t.Errorf("%v: exit %d, released %d\n%s", run.Args, got.Code, run.Code, got.Output)
		}
	}
}

func TestReleasedRulesKeepTheirDefaults(t *testing.T) {
	var was, is struct {
		Rules []struct{ ID, Severity, Fix string }
	}
	decode(t, "rules.json", &was)
	stdout := releasedWorld(t).JSON("rules").Stdout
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

func TestReleasedCacheLearnsTheSignerWithoutADownload(t *testing.T) {
	w := releasedWorld(t)
	copyReleased(t, "cache", filepath.Join(w.Env["XDG_CACHE_HOME"], "lock-guard"))
	w.StartBranch("topic")
	w.Write(testkit.Files{"envs/prod/main.tf": w.Read("envs/staging/main.tf"), "envs/prod/" + testkit.Lock: w.Read("envs/staging/" + testkit.Lock)})
	if got := w.JSON("check", "--since", "main"); !slices.Contains(got.Rules("warning"), "changed-signer") {
		t.Errorf("3.0.0 has another key than 2.4.0, but the findings are %v", got.Findings)
	}
	w.Requested(0, registrytest.Package, registrytest.File)
}
