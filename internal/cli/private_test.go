package cli_test

import (
	"fmt"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestWhatTheCacheWithholdsIsFetchedAgain(t *testing.T) {
	for name, outer := range map[string]func(archive string) files{
		"a private address": func(archive string) files { return files{"main.tf": call("leaf", archive)} },
		"a default": func(archive string) files {
			return files{"main.tf": fmt.Sprintf("variable \"a\" {\n  const   = true\n  default = %q\n}\n", archive) + call("leaf", "${var.a}")}
		},
		"an argument for another package": func(archive string) files {
			return files{"main.tf": fmt.Sprintf("module \"inner\" {\n  source  = \"acme/inner/aws\"\n  version = \"1.0.0\"\n  a       = %q\n}\n", archive)}
		},
		"JSON": func(string) files {
			return files{"main.tf.json": `{"terraform": {"required_providers": {"widget": {"source": "acme/widget", "version": "~> 2.4"}}}}`}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Publish("acme/widget", "2.4.0")
			archive := w.Registry.ServeFile("leaf.zip", registrytest.Zip(map[string][]byte{"main.tf": []byte(child("acme/widget", "~> 2.4"))}))
			w.PublishModule("acme/inner/aws", "1.0.0", "variable \"a\" {\n  const   = true\n  default = \"./absent\"\n}\n"+call("leaf", "${var.a}"), "")
			content := outer(archive)
			content["plain/main.tf"] = "variable \"b\" { default = 1 }\n"
			w.Registry.PublishModule(registrytest.Module{Source: "acme/outer/aws", Version: "1.0.0", Files: content})
			w.Write(files{
				"a/main.tf": root() + testkit.CallVersion("outer", "acme/outer/aws", "1.0.0"),
				"b/main.tf": root() + testkit.CallVersion("outer", "acme/outer/aws//plain", "1.0.0"),
			})
			cold := w.JSON("check").Is(1, "error missing-lock a/main.tf:1 fixable").IsComplete(true).Says("acme/widget")
			if warm := w.JSON("check"); warm.Stdout != cold.Stdout {
				t.Errorf("with a warm cache:\n%s\nwith a cold one:\n%s", warm.Stdout, cold.Stdout)
			}
			w.JSON("check", "--offline", "a").IsComplete(false).Says("unread-module", "the cache keeps none of a module's values")
			w.Registry.ResetRequests()
			w.JSON("check", "b").Is(0).IsComplete(true)
			w.Requested(0)
		})
	}
}

func TestAnIgnoredFileGivesOnlyHarmlessValuesAndGetsNoPin(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
	ignored := child("acme/widget", ">= 2.0") + testkit.CallVersion("floats", "acme/net/aws", "~> 1.0")
	w.Write(files{
		".gitignore": "local.*\n", "a/local.auto.tfvars": "v = \"1.0.0\"\n", "a/local.tf": ignored,
		"a/main.tf": "terraform {\n  backend \"local\" {}\n}\nvariable \"v\" {\n  const = true\n}\n" + testkit.CallVersion("net", "acme/net/aws", "${var.v}"),
	})
	w.JSON("fix", "--pin", "--pin-modules").IsComplete(true).Changed("a/"+lock).Says("a was not pinned: git ignores a/local.tf", "acme/net/aws was not pinned")
	w.Holds("a/local.tf", ignored)
	w.Write(files{"a/local.auto.tfvars": "v = \"hunter2\"\n"})
	w.JSON("check").IsComplete(false).Says("git ignores a/local.auto.tfvars, so its value could be a secret")
}
