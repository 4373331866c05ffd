package native

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/testkit"
)

var update = flag.Bool("update", false, "write native/action.yml")

const projectTop = "../../../"

func TestTheManifestIsTheContainersWithAnotherStart(t *testing.T) {
	const name = projectTop + "native/action.yml"
	container := testkit.ReadFile(t, projectTop+"action.yml")
	shared, _, _ := strings.Cut(container, "\nruns:\n")
	want := "# Generated from ../action.yml by `go test ./internal/e2e/native -update`.\n" + shared + "\nruns:\n  using: node24\n  main: main.mjs\n"
	if *update {
		if err := os.WriteFile(name, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	native := testkit.ReadFile(t, name)
	if diff := cmp.Diff(want, native); diff != "" {
		t.Errorf("run go test ./internal/e2e/native -update (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(withoutRuns(t, container), withoutRuns(t, native)); diff != "" {
		t.Errorf("runs must be the last key of action.yml (-container +native):\n%s", diff)
	}
}

func withoutRuns(t *testing.T, manifest string) (keys map[string]any) {
	if err := yaml.Unmarshal([]byte(manifest), &keys); err != nil {
		t.Fatal(err)
	}
	delete(keys, "runs")
	return keys
}
