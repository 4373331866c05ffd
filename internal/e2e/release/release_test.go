package release

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func read(t *testing.T, name string) string {
	t.Helper()
	return testkit.ReadFile(t, "../../../"+name)
}

func TestMoveMajorTag(t *testing.T) {
	bash, script, action := enginetest.Program(t, "bash"), read(t, ".github/move-major-tag.sh"), read(t, "action.yml")
	origin := gittest.Init(t)
	image := "ghcr.io/org/lock-guard@sha256:" + strings.Repeat("ab", 32)
	publish := func(tag, action, image string) (string, error) {
		origin.Commit(tag, map[string]string{"action.yml": action, "version": tag})
		origin.Git("tag", "--annotate", "--message="+tag, tag)
		cmd := exec.CommandContext(t.Context(), bash, "-c", script, "move-major-tag.sh", tag, image)
		cmd.Dir, cmd.Env = origin.Clone("--depth=1", "--branch="+tag).Dir, origin.Command().Env
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	for _, step := range []struct{ tag, wantV1 string }{
		{"v1.9.0", "v1.9.0"}, {"v1.10.0", "v1.10.0"}, {"v1.9.1", "v1.10.0"}, {"v1.11.0-rc1", "v1.10.0"}, {"v10.0.0", "v1.10.0"},
	} {
		if out, err := publish(step.tag, action, image); err != nil {
			t.Fatalf("%s: %v\n%s", step.tag, err, out)
		}
		if got, want := origin.Git("rev-parse", "v1^"), origin.Git("rev-parse", step.wantV1+"^{commit}"); got != want {
			t.Errorf("after %s, v1 is on top of %s", step.tag, origin.Git("show", "v1:version"))
		}
	}
	want := strings.Replace(action, "image: Dockerfile", "image: docker://"+image, 1)
	if got := origin.Git("show", "v1:action.yml") + "\n"; got != want || got == action {
		t.Errorf("action.yml of v1:\n%s", got)
	}

	before := origin.Git("rev-parse", "v1")
	if out, err := publish("v1.12.0", action, "ghcr.io/org/lock-guard@"); err == nil || !strings.Contains(out, "by digest") {
		t.Errorf("without a digest: %v\n%s", err, out)
	}
	if out, err := publish("v1.13.0", "runs:\n  using: composite\n", image); err == nil || !strings.Contains(out, "must have one line") {
		t.Errorf("without the line: %v\n%s", err, out)
	}
	if origin.Git("rev-parse", "v1") != before {
		t.Error("a failed run moved v1")
	}
}

func TestHooksSeeEveryFileThatBearsOnALock(t *testing.T) {
	var hooks []struct{ ID, Files string }
	if err := yaml.Unmarshal([]byte(read(t, ".pre-commit-hooks.yaml")), &hooks); err != nil || len(hooks) != 2 {
		t.Fatalf("%v: %v", hooks, err)
	}
	for _, hook := range hooks {
		for name, want := range map[string]bool{
			"a/main.tf": true, "main.tf.json": true, "main.tofu": true, "a.auto.tfvars": true, "tests/a.tftest.hcl": true, "a.tofutest.json": true,
			"a/.terraform.lock.hcl": true, "terragrunt.hcl": true, ".lock-guard.hcl": true, "a/.gitignore": true,
			"a/terraform.d/plugins/h/n/t/1.0.0/linux_amd64/p": true, "atlantis.yaml": true,
			"README.md": false, "package.json": false, "main.tf.bak": false,
		} {
			if regexp.MustCompile(hook.Files).MatchString(name) != want {
				t.Errorf("%s, %s: want %t", hook.ID, name, want)
			}
		}
	}
}
