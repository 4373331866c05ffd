package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// repairs are the files that fix writes in unpinnedWorld, in order. Each is there beforehand.
var repairs = []string{".lock-guard.sum", "prod/" + lock, "prod/main.tf", "prod/net.tf", "prod/z_override.tf"}

// unpinnedWorld has a root whose two providers are declared in two files, and whose module is called in a third.
func unpinnedWorld(t *testing.T) *world {
	w := newWorld(t)
	w.PublishModule("acme/net/aws", "1.0.0", "", "")
	w.Write(files{
		"prod/main.tf": root("acme/widget", "", "acme/gadget", ""),
		"prod/" + lock: locked(full(w.Publish("acme/gadget", "1.0.0"), ""), full(w.Publish("acme/widget", "1.0.0"), "")),
	})
	w.JSON("fix", "--lock-modules").Changed(".lock-guard.sum")
	w.Publish("acme/widget", "2.0.0")
	w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "~> 1.0"), "prod/z_override.tf": child("acme/gadget", "")})
	return w
}

// fixWhileEditing runs fix, and adds a line to some files after they were read, so that they cannot be written.
func fixWhileEditing(w *world, edited []string, args ...string) (result testkit.Result, written []string) {
	expected := files{}
	for _, name := range repairs {
		expected[name] = w.Read(name)
	}
	for _, name := range edited {
		expected[name] += "\n"
	}
	w.OnStderr = func(text string) {
		if !strings.Contains(text, "check and plan") {
			return
		}
		for _, name := range edited {
			if err := os.WriteFile(w.Path(name), []byte(expected[name]), 0o644); err != nil {
				w.T.Error(err)
			}
		}
	}
	result = w.Run(append([]string{"fix", "--pin", "--pin-modules", "--upgrade", "--verbose"}, args...)...)
	w.OnStderr = nil
	return result, slices.DeleteFunc(slices.Clone(repairs), func(name string) bool { return w.Read(name) == expected[name] })
}

// eachFailure runs a test for each set of files that may fail, the empty one too.
func eachFailure(t *testing.T, test func(w *world, failing []string)) {
	t.Parallel()
	for set := range 1 << len(repairs) {
		var failing []string
		for i, name := range repairs {
			if set&(1<<i) != 0 {
				failing = append(failing, name)
			}
		}
		t.Run(fmt.Sprint(failing), func(t *testing.T) { test(unpinnedWorld(t), failing) })
	}
}

func TestTheReportIsTrueWhicheverFilesFail(t *testing.T) {
	eachFailure(t, func(w *world, failing []string) {
		result, written := fixWhileEditing(w, failing, "--format", "json")
		var fixed testkit.Report
		if err := json.Unmarshal([]byte(result.Stdout), &fixed); err != nil {
			w.T.Fatal(err, result.Output)
		}
		if !slices.Equal(fixed.ChangedFiles, written) || (result.Code == 3) != (len(failing) > 0) {
			w.T.Errorf("exit %d; it reports %q, and wrote %q", result.Code, fixed.ChangedFiles, written)
		}
		for _, name := range repairs {
			if told := strings.Contains(result.Stderr, "cannot write "+name); told == slices.Contains(written, name) {
				w.T.Errorf("it wrote %q, but told of a failure of %s is %t", written, name, told)
			}
		}

		checked := w.JSON("check")
		for i := range checked.Findings {
			checked.Findings[i].Fixable = false
		}
		if diff := cmp.Diff(checked.Findings, fixed.Findings); diff != "" {
			w.T.Errorf("findings (-check +fix):\n%s", diff)
		}
		if slices.Contains(checked.Rules("error"), "version-mismatch") {
			w.T.Errorf("a pin excludes the locked version:\n%s", checked.Stdout)
		}

		moved := strings.Contains(w.Read("prod/"+lock), `"2.0.0"`)
		claimed := strings.Contains(fmt.Sprint(fixed.Dependencies), "2.0.0")
		if held := len(fixed.Held) > 0; claimed != moved || held == moved {
			w.T.Errorf("the lock moved is %t, with the moves %v and held %v", moved, fixed.Dependencies, fixed.Held)
		}
	})
}

func TestEachPinIsToldOfWithItsOwnFile(t *testing.T) {
	for failing, want := range map[string]string{"prod/main.tf": `acme/gadget: pinned to "~> 1.0"`, "prod/z_override.tf": `acme/widget: pinned to "~> 2.0"`} {
		t.Run(failing, func(t *testing.T) {
			result, _ := fixWhileEditing(unpinnedWorld(t), []string{failing})
			contains(t, result.Stdout, want)
			if pins := strings.Count(result.Stdout, `pinned to "`); pins != 1 {
				t.Errorf("%d pins are reported:\n%s", pins, result.Stdout)
			}
		})
	}
}

func TestAReadOnlyInitPassesAfterAFailedWrite(t *testing.T) {
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
		for _, failing := range []string{"prod/" + lock, "prod/main.tf"} {
			t.Run(engine.Command()+" "+failing, func(t *testing.T) {
				w := unpinnedWorld(t)
				program := w.Engine(engine)
				// With the host spelt out, both engines take the same lock.
				for _, name := range []string{"prod/main.tf", "prod/z_override.tf", "prod/net.tf"} {
					w.Write(files{name: strings.ReplaceAll(w.Read(name), `"acme/`, `"`+tfHost+`/acme/`)})
				}
				if result, _ := fixWhileEditing(w, []string{failing}); result.Code != 3 {
					t.Fatalf("%+v", result)
				}
				program.Must(t, w.Path("prod"), "init", "-lockfile=readonly")
			})
		}
	}
}
