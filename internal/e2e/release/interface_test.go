package release

import (
	"encoding/json"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/testkit"
)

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

// withdrawn holds the flags that a command took and ignored. The changelog names them.
var withdrawn = map[string][]string{
	"roots":  {"--platforms", "--fail-on", "--verify", "--offline", "--cache-dir", "--mirror", "--upgrade", "--prune", "--pin"},
	"status": {"--fail-on", "--upgrade", "--prune", "--pin"},
}

func TestReleasedCommandsFlagsAndExitCodesAreOffered(t *testing.T) {
	t.Run("first", func(t *testing.T) { offersCommands(t, releasedWorld(t), "") })
	t.Run("second", func(t *testing.T) {
		w := newModuleWorld(t)
		bump(w)
		offersCommands(t, w.World, second)
	})
}

func offersCommands(t *testing.T, w *testkit.World, release string) {
	var was offer
	decode(t, release+"interface.json", &was)
	for command, flags := range was.Commands {
		// Help comes after the parsing, which refuses an unknown flag.
		accepts := func(flag string) bool { return w.Run(command, flag+"=true", "--help").Code == 0 }
		for _, flag := range flags {
			if want := !slices.Contains(withdrawn[command], flag); accepts(flag) != want {
				t.Errorf("%s accepts %s: want %t", command, flag, want)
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
	stdout := releasedWorld(t).JSON("rules").Stdout
	if err := json.Unmarshal([]byte(stdout), &is); err != nil {
		t.Fatal(err)
	}
	for _, release := range []string{"", second} {
		decode(t, release+"rules.json", &was)
		for _, rule := range was.Rules {
			if !slices.Contains(is.Rules, rule) {
				t.Errorf("%v is not among %v", rule, is.Rules)
			}
		}
	}
}

func TestReleasedInputsOutputsAndHooksAreOffered(t *testing.T) {
	offersAction(t, "")
	offersAction(t, second)
}

func offersAction(t *testing.T, release string) {
	var was offer
	decode(t, release+"interface.json", &was)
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
