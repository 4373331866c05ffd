package terragrunt_test

import (
	"bytes"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Each unit in testdata/repository.txtar is locked by Terragrunt with a real engine, and by fix.
func TestFixWritesWhatTerragruntWrites(t *testing.T) {
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			terragrunt, binary := enginetest.Program(t, "terragrunt"), enginetest.Program(t, engine.Command())
			server := registrytest.New(t)
			server.PublishAny("1.0.0", "1.5.0", "2.0.0")
			host := strings.TrimPrefix(server.URL(), "https://")
			server.PublishModule(registrytest.Module{Source: host + "/acme/net/any", Version: "1.0.0", Files: map[string]string{
				"main.tf": `resource "top_a" "a" {}`, "sub/main.tf": `provider "registered" { version = "< 2.0" }`,
			}})
			remote := gittest.Init(t)
			remote.Commit("Add a module", map[string]string{"m/main.tf": `resource "fetched_a" "a" {}`})
			remote.Git("tag", "v1")

			env := gittest.Env(t)
			maps.Copy(env, server.Env())
			maps.Copy(env, map[string]string{"TG_TF_PATH": binary, "CHECKPOINT_DISABLE": "1", "STAGE": "staging"})
			files, units := readRepository(t, strings.NewReplacer("$REMOTE", remote.URL(), "$REGISTRY", host))
			ours, theirs := gittest.Init(t), gittest.Init(t)
			ours.Commit("Add the units", files)
			theirs.Commit("Add the units", files)

			var output bytes.Buffer
			args := []string{"fix", "--verify", "download", "--platforms", "linux_amd64,darwin_arm64", "--cache-dir", t.TempDir()}
			if code := cli.Main(t.Context(), cli.Process{Args: args, Env: env, Dir: ours.Dir, Stdout: &output, Stderr: &output}); code != 0 {
				t.Fatalf("fix exited with %d:\n%s", code, &output)
			}
			for _, unit := range units {
				command := exec.CommandContext(t.Context(), terragrunt, "run", "--no-auto-init", "--", "providers", "lock", "-platform=linux_amd64", "-platform=darwin_arm64")
				get := exec.CommandContext(t.Context(), terragrunt, "run", "--no-auto-init", "--", "get")
				for _, step := range []*exec.Cmd{get, command} {
					step.Dir = theirs.Path(unit)
					for name, value := range env {
						step.Env = append(step.Env, name+"="+value)
					}
					if log, err := step.CombinedOutput(); err != nil {
						t.Fatalf("%s in %s: %v\n%s", step, unit, err, log)
					}
				}
				lock := unit + "/.terraform.lock.hcl"
				if _, err := os.Stat(ours.Path(lock)); err != nil {
					t.Fatalf("fix wrote no %s:\n%s", lock, &output)
				}
				if diff := cmp.Diff(theirs.Read(lock), ours.Read(lock)); diff != "" {
					t.Errorf("%s (-Terragrunt +fix):\n%s", lock, diff)
				}
			}
		})
	}
}

func readRepository(t *testing.T, addresses *strings.Replacer) (files map[string]string, units []string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/repository.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files = map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = addresses.Replace(string(file.Data))
		if unit, isUnit := strings.CutSuffix(strings.TrimSuffix(file.Name, ".json"), "/terragrunt.hcl"); isUnit {
			units = append(units, unit)
		}
	}
	return files, units
}
