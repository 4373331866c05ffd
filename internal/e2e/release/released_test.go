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

	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// released holds what the releases wrote and offered; see its README.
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

func TestTheSecondReleasesSettingsGiveItsReports(t *testing.T) {
	w := newModuleWorld(t)
	// The sum file is of format 1, which misses what two of the modules load.
	w.Write(testkit.Files{options.FileName: w.Read(options.FileName) + "ignore {\n  rule = \"unlocked-module\"\n}\n"})
	prints(w.World, second+"check.json", "check")
	prints(w.World, second+"status.json", "status", "--outdated")
	prints(w.World, second+"why.json", "why", "acme/widget")
	bump(w)
	prints(w.World, second+"diff.json", "diff")
	prints(w.World, second+"since.json", "check", "--since", "main")
}

func TestTheSecondReleasesCacheCostsNoPackageAndLosesItsModules(t *testing.T) {
	w := newModuleWorld(t)
	dir := filepath.Join(w.Env["XDG_CACHE_HOME"], "lock-guard")
	copyReleased(t, second+"cache", dir)
	const secret = "hunter2-of-the-module"
	if len(testkit.FilesWith(t, dir, secret)) == 0 || len(testkit.FilesWith(t, dir, pathToken)) == 0 {
		t.Fatal("the released cache holds no secret")
	}
	w.JSON("check", "--verify", "all").IsComplete(true)
	w.JSON("fix").IsComplete(true)
	w.Requested(0, registrytest.Package)
	// That release hashed only the mirror's wanted packages, and a full run matches three more.
	w.JSON("check", "--mirror", "https://example.com/mirror/")
	w.Requested(3, registrytest.Package)
	if left := slices.Concat(testkit.FilesWith(t, dir, secret), testkit.FilesWith(t, dir, pathToken)); len(left) > 0 {
		t.Errorf("%q still hold a secret", left)
	}
}
