package discover_test

import (
	"bytes"
	"maps"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestTerraspaceLockStartsFromTheIgnoredBuild(t *testing.T) {
	server := registrytest.New(t)
	built := server.Publish(registrytest.Release{Source: "acme/widget", Version: "2.1.0"})
	server.Publish(registrytest.Release{Source: "acme/widget", Version: "2.5.0"})
	server.PublishAny("1.0.0")
	env := gittest.Env(t)
	maps.Copy(env, server.Env())

	const buildLock = ".terraspace-cache/us-east-1/dev/stacks/web/.terraform.lock.hcl"
	onePlatform := "provider \"registry.terraform.io/acme/widget\" {\n  version = \"2.1.0\"\n  hashes = [\"" + string(built.H1("darwin_arm64")) + "\"]\n}\n"
	for flag, version := range map[string]string{"--upgrade=false": "2.1.0", "--upgrade": "2.5.0"} {
		repo := gittest.Init(t)
		repo.Commit("Add a project", map[string]string{
			".gitignore":                   ".terraspace-cache\n",
			"config/app.rb":                "Terraspace.configure do |config|\nend\n",
			"config/terraform/backend.tf":  "terraform {\n  backend \"s3\" {\n    key = \"<%= expansion(\":ENV/:BUILD_DIR\") %>\"\n  }\n}\n",
			"config/terraform/provider.tf": "terraform {\n  required_providers {\n    widget = { source = \"acme/widget\", version = \"~> 2.0\" }\n  }\n}\n",
			"app/stacks/web/main.tf":       "module \"net\" {\n  source = \"../../modules/net\"\n}\n",
			"vendor/modules/net/main.tf":   "resource \"vendored_a\" \"a\" {}\n",
			buildLock:                      onePlatform,
		})
		var output bytes.Buffer
		process := cli.Process{Args: []string{"fix", flag, "--cache-dir", t.TempDir()}, Env: env, Dir: repo.Dir, Stdout: &output, Stderr: &output}
		if code := cli.Main(t.Context(), process); code != 0 {
			t.Fatalf("fix %s exited with %d:\n%s", flag, code, &output)
		}
		lock := repo.Read("app/stacks/web/.terraform.lock.hcl")
		for _, want := range []string{`"` + version + `"`, string(server.Lookup("acme/widget", version).H1("linux_amd64")), "hashicorp/vendored"} {
			if !strings.Contains(lock, want) {
				t.Errorf("after fix %s, the lock lacks %s:\n%s", flag, want, lock)
			}
		}
		if repo.Read(buildLock) != onePlatform {
			t.Error("the build's lock was changed")
		}
	}
}
