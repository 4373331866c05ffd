package precommit

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// publish commits what pre-commit needs of this checkout to a new repository.
func publish(t *testing.T) (url, revision string) {
	t.Helper()
	checkout, files := os.DirFS("../../.."), testkit.Files{}
	for _, top := range []string{".pre-commit-hooks.yaml", "go.mod", "go.sum", "main.go", "docs", "internal"} {
		err := fs.WalkDir(checkout, top, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			// pre-commit builds every package, and the product needs none of these.
			case entry.Name() == "testdata", name == "internal/testkit", name == "internal/demo", name == "internal/bench", name == "internal/e2e":
				return fs.SkipDir
			case entry.Type().IsRegular() && !strings.HasSuffix(name, "_test.go"):
				files[name] = testkit.ReadFile(t, path.Join("../../..", name))
			}
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	source := gittest.Init(t)
	return source.URL(), source.Commit("Publish", files)
}

// user runs programs in a world, with pre-commit's store and this machine's Go caches.
type user struct {
	*testkit.World
	env []string
}

func newUser(w *testkit.World) user {
	w.T.Helper()
	env := maps.Clone(w.Env)
	maps.Copy(env, map[string]string{
		// The world leaves out each folder that has an engine, and pre-commit may lie beside one.
		"PATH":            os.Getenv("PATH"),
		"PRE_COMMIT_HOME": w.T.TempDir(), "GOFLAGS": "-mod=mod", "GOPROXY": "off", "GOTOOLCHAIN": "local",
		"GIT_AUTHOR_NAME": "Test", "GIT_AUTHOR_EMAIL": "test@example.test", "GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.test",
	})
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} {
		value, err := exec.CommandContext(w.T.Context(), "go", "env", name).Output()
		if err != nil {
			w.T.Fatal(err)
		}
		env[name] = strings.TrimSpace(string(value))
	}
	u := user{World: w}
	for name, value := range env {
		u.env = append(u.env, name+"="+value)
	}
	return u
}

// types runs a command line, and asserts its exit code and that it prints some texts.
func (u user) types(line string, code int, texts ...string) {
	u.T.Helper()
	shell := exec.CommandContext(u.T.Context(), "sh", "-c", line)
	shell.Dir, shell.Env = u.Dir, u.env
	output, err := shell.CombinedOutput()
	if shell.ProcessState.ExitCode() != code {
		u.T.Fatalf("%s: want exit %d, got %v:\n%s", line, code, err, output)
	}
	testkit.Contains(u.T, string(output), texts...)
}

func TestTheHooksUnderPreCommit(t *testing.T) {
	enginetest.Program(t, "pre-commit")
	w := testkit.NewWorld(t)
	url, revision := publish(t)
	widget := testkit.Root("acme/widget", "~> 2.4")
	w.Widget(testkit.Platforms()...)
	w.Commit("Base", testkit.Files{
		"debt/main.tf":            widget,
		".pre-commit-config.yaml": fmt.Sprintf("repos:\n- repo: %s\n  rev: %q\n  hooks:\n  - id: lock-guard-check\n  - id: lock-guard-fix\n", url, revision),
	})
	// From here on git runs the hooks, so it commits only in the user's environment.
	u := newUser(w)
	u.types("pre-commit install --install-hooks -t pre-commit -t pre-merge-commit -t commit-msg", 0)
	const check, fix = "SKIP=lock-guard-fix ", "SKIP=lock-guard-check "

	w.Write(testkit.Files{"README.md": "unrelated"})
	u.types("git add README.md && git commit -m Unrelated", 0, "Passed")
	w.Requested(0)
	u.types(check+"pre-commit run --all-files", 1, "debt has no lock")

	u.types("git rm -q prod/.terraform.lock.hcl && "+check+"git commit -m Remove", 1, "`git add prod/.terraform.lock.hcl`")
	u.types("git reset -q --hard && rm prod/.terraform.lock.hcl && "+check+"git commit -a -m Remove", 1, "`git add prod/.terraform.lock.hcl`")
	u.types("git reset -q --hard", 0)

	w.Write(testkit.Files{"test/main.tf": widget, testkit.LockOf("test"): w.Read(testkit.LockOf("prod"))})
	u.types("git add test/main.tf && "+check+"git commit -m Untracked", 1, "`git add test/.terraform.lock.hcl`")

	w.Remove(testkit.LockOf("test"))
	u.types(fix+"git commit -m Created", 1, "created test/.terraform.lock.hcl", "`git add test/.terraform.lock.hcl`")
	u.types("git add test/.terraform.lock.hcl && "+check+"git commit -m 'Only one path' test/main.tf", 1, "test has no lock")
	u.types("git commit -m Complete", 0, "Passed")

	w.Write(testkit.Files{"more/main.tf": widget})
	u.types("git checkout -q -b theirs HEAD^ && git add more && git commit --no-verify -m 'More debt'", 0)
	u.types("git checkout -q main && git merge --no-edit theirs", 0, "Passed")
	if status := w.Git("status", "--porcelain"); status != "" {
		t.Errorf("left behind:\n%s", status)
	}
}
