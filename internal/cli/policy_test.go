package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/lockfile"
)

func TestConfigurationFile(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("linux_amd64")
	w.WidgetRoot("windows/a", release.Hashes("linux_amd64")...)
	w.WidgetRoot("legacy/old", release.Hashes("darwin_arm64")...)
	w.WidgetRoot("sandbox", bogusH1)
	w.Write(files{".lock-guard.hcl": `platforms = ["linux_amd64"]
globs     = ["!sandbox"]
rules     = { "missing-platform" = "warning" }

path "windows/**" {
  platforms = ["linux_amd64", "windows_amd64"]
}

ignore {
  rule  = "missing-platform"
  paths = ["legacy"]
}

ignore {
  rule     = "missing-platform"
  provider = "acme/gone"
}
`})
	const idle = "notice unused-ignore .lock-guard.hcl:14"
	w.JSON("check").Is(0, idle, "warning missing-platform windows/a/LOCK:4 windows_amd64 fixable")
	w.JSON("check", "prod").Is(0)
	w.JSON("check", "--platforms", "linux_amd64").Is(0, idle)
	w.JSON("fix").Is(0, idle).Changed("windows/a/" + lock)
}

func TestRuleThatIsOffIsNotRepaired(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	w.Write(files{".lock-guard.hcl": `rules = { "missing-platform" = "off" }`})
	w.JSON("fix").Is(0).Changed()
}

func TestIgnoredLocks(t *testing.T) {
	for _, pattern := range []string{"*.lock.hcl", "*.terraform.lock.*"} {
		t.Run(pattern, func(t *testing.T) {
			w := newWorld(t)
			release := w.Widget(four...)
			w.Write(files{"envs/a/main.tf": root("acme/widget", "~> 2.4"), "envs/.gitignore": "# state\n" + pattern + "\n"})
			w.WidgetRoot("envs/b", release.Hashes(four...)...)
			o := w.JSON("fix").Is(1, "error ignored-lock envs/.gitignore:2").Changed()
			if len(o.Findings[0].Roots) != 2 {
				t.Errorf("it concerns %q", o.Findings[0].Roots)
			}
			w.WidgetRoot("envs/a", release.Hashes(four...)...)
			w.Git("add", "--force", "envs")
			w.JSON("check").Is(0, "notice ignored-lock envs/.gitignore:2").Says("tracks all the same")
		})
	}
}

func TestPersonalIgnoreRuleIsNamedButNotPlaced(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".git/info/exclude": lock + "\n"})
	w.JSON("check").Is(1, "error ignored-lock").Says(".git/info/exclude:1")
	w.Git("add", "--force", ".")
	w.JSON("check").Is(0)
}

func TestProbableRootGetsNoticesAndNoLock(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	w.Write(files{"examples/basic/main.tf": child("acme/widget", ">= 2") + "provider \"widget\" {\n  region = \"a\"\n}\n"})
	w.JSON("fix", "--pin").Changed().Is(0,
		"notice missing-lock examples/basic/main.tf:1", "notice missing-required-version examples/basic/main.tf:1",
		"notice floor-only-provider examples/basic/main.tf:3")
	w.Requested(0)

	w.Write(files{".lock-guard.hcl": "path \"examples/*\" {\n  root = true\n}\n"})
	w.JSON("fix").Changed("examples/basic/" + lock)
	w.Holds("examples/basic/"+lock, locked(full(release, ">= 2.0.0")))
}

func TestBrokenRootStopsNoOtherAndCastsNoFalseBlame(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Write(files{
		"broken/versions.tf": root("acme/widget", "~> 2.4") + "}\n",
		"broken/main.tf":     "resource \"widget_x\" \"a\" {}\n",
		"broken/" + lock:     widgetLock(release.Hashes("darwin_arm64")...),
	})
	w.JSON("fix", "--prune").Is(1, "error invalid-config broken/versions.tf:8").Changed("broken/"+lock, "prod/"+lock)
	w.Holds("broken/"+lock, widgetLock(release.Hashes(four...)...))
}

func TestRootWithAbsurdlyManyProvidersIsRefusedAlone(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	text := root()
	for i := range lockfile.MaxEntries + 1 {
		text += fmt.Sprintf("resource \"p%d_x\" \"a\" {}\n", i)
	}
	w.Write(files{"vast/main.tf": text})
	w.JSON("check").Is(0, "warning unread-module vast/main.tf:1").Says("over 1000 providers")
	w.Requested(1, registrytest.Versions)
}

func TestVariablesFromTheEnvironmentAreNotShown(t *testing.T) {
	w := newWorld(t)
	w.Env["TF_VAR_secret"] = "hunter2"
	variable := "variable \"secret\" {\n  const = true\n}\n"
	w.Write(files{
		"local/main.tf":  root() + variable + "module \"m\" {\n  source = \"./${var.secret}\"\n}\n",
		"remote/main.tf": root() + variable + "module \"m\" {\n  source = \"" + w.Registry.URL() + "/${var.secret}.zip\"\n}\n",
	})
	if o := w.JSON("check"); len(o.Findings) != 2 || strings.Contains(o.Output+fmt.Sprint(w.Registry.Requests()), "hunter2") {
		t.Errorf("%s%s%v", o.Stdout, o.Stderr, w.Registry.Requests())
	}
}

func TestUncheckedCanBeIgnoredForOneOfAHostsProviders(t *testing.T) {
	w := newWorld(t)
	const host = "registry.example.test"
	var entries []string
	for _, name := range []string{"one", "two"} {
		entries = append(entries, entry(host+"/acme/"+name, "1.0.0", "1.0.0", w.Publish(host+"/acme/"+name, "1.0.0").Hashes(four...)...))
	}
	w.Registry.RequireToken(host, "secret")
	ignoring := func(name string) string {
		return "ignore {\n  rule = \"unchecked\"\n  provider = \"" + host + "/acme/" + name + "\"\n}\n"
	}
	w.Write(files{
		"prod/main.tf": root(host+"/acme/one", "1.0.0", host+"/acme/two", "1.0.0"), "prod/" + lock: locked(entries...),
		".lock-guard.hcl": ignoring("one"),
	})
	w.JSON("check").Is(3, "error unchecked").Says("acme/two of " + host)
	w.Write(files{".lock-guard.hcl": ignoring("one") + ignoring("two")})
	w.JSON("check").Is(0)
}
