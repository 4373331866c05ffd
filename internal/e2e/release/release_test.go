package release

import (
	"go/version"
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/mod/modfile"

	"github.com/org/lock-guard/internal/testkit"
)

func read(t *testing.T, name string) string {
	t.Helper()
	return testkit.ReadFile(t, "../../../"+name)
}

// A runner builds the Dockerfile on whatever image it has under that tag, and Go's image fetches no other toolchain.
func TestEveryGoImageOfTheDockerfilesTagBuildsTheModule(t *testing.T) {
	module, err := modfile.Parse("go.mod", []byte(read(t, "go.mod")), nil)
	tag := regexp.MustCompile(`/golang:(\d+\.\d+)-`).FindStringSubmatch(read(t, "Dockerfile"))
	if err != nil || tag == nil {
		t.Fatalf("tag %q: %v", tag, err)
	}
	if oldest := tag[1] + ".0"; version.Compare("go"+oldest, "go"+module.Go.Version) < 0 {
		t.Errorf("go.mod demands Go %s, but a cached image may have %s; ask for a patch release in the toolchain line", module.Go.Version, oldest)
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
