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
	release := w.widget("linux_amd64")
	w.widgetRoot("windows/a", release.Hashes("linux_amd64")...)
	w.widgetRoot("legacy/old", release.Hashes("darwin_arm64")...)
	w.widgetRoot("sandbox", bogusH1)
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
	w.json("check").is(0, idle, "warning missing-platform windows/a/LOCK:4 windows_amd64 fixable")
	w.json("check", "prod").is(0)
	w.json("check", "--platforms", "linux_amd64").is(0, idle)
	w.json("fix").is(0, idle).changed("windows/a/" + lock)
}

func TestRuleThatIsOffIsNotRepaired(t *testing.T) {
	w := newWorld(t)
	w.widget("darwin_arm64")
	w.Write(files{".lock-guard.hcl": `rules = { "missing-platform" = "off" }`})
	w.json("fix").is(0).changed()
}

func TestIgnoredLocks(t *testing.T) {
	for _, pattern := range []string{"*.lock.hcl", "*.terraform.lock.*"} {
		t.Run(pattern, func(t *testing.T) {
			w := newWorld(t)
			release := w.widget(four...)
			w.Write(files{"envs/a/main.tf": root("acme/widget", "~> 2.4"), "envs/.gitignore": "# state\n" + pattern + "\n"})
			w.widgetRoot("envs/b", release.Hashes(four...)...)
			o := w.json("fix").is(1, "error ignored-lock envs/.gitignore:2").changed()
			if len(o.Findings[0].Roots) != 2 {
				t.Errorf("it concerns %q", o.Findings[0].Roots)
			}
			w.widgetRoot("envs/a", release.Hashes(four...)...)
			w.Git("add", "--force", "envs")
			w.json("check").is(0, "notice ignored-lock envs/.gitignore:2").says("tracks all the same")
		})
	}
}

func TestPersonalIgnoreRuleIsNamedButNotPlaced(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	w.Write(files{".git/info/exclude": lock + "\n"})
	w.json("check").is(1, "error ignored-lock").says(".git/info/exclude:1")
	w.Git("add", "--force", ".")
	w.json("check").is(0)
}

func TestProbableRootGetsNoticesAndNoLock(t *testing.T) {
	w := newWorld(t)
	release := w.publish("acme/widget", "2.4.0")
	w.Write(files{"examples/basic/main.tf": child("acme/widget", ">= 2") + "provider \"widget\" {\n  region = \"a\"\n}\n"})
	w.json("fix", "--pin").changed().is(0,
		"notice missing-lock examples/basic/main.tf:1", "notice missing-required-version examples/basic/main.tf:1",
		"notice floor-only-provider examples/basic/main.tf:3")
	w.requested(0)

	w.Write(files{".lock-guard.hcl": "path \"examples/*\" {\n  root = true\n}\n"})
	w.json("fix").changed("examples/basic/" + lock)
	w.holds("examples/basic/"+lock, locked(full(release, ">= 2.0.0")))
}

func TestBrokenRootStopsNoOtherAndCastsNoFalseBlame(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.Write(files{
		"broken/versions.tf": root("acme/widget", "~> 2.4") + "}\n",
		"broken/main.tf":     "resource \"widget_x\" \"a\" {}\n",
		"broken/" + lock:     widgetLock(release.Hashes("darwin_arm64")...),
	})
	w.json("fix", "--prune").is(1, "error invalid-config broken/versions.tf:8").changed("broken/"+lock, "prod/"+lock)
	w.holds("broken/"+lock, widgetLock(release.Hashes(four...)...))
}

func TestRootWithAbsurdlyManyProvidersIsRefusedAlone(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	text := root()
	for i := range lockfile.MaxEntries + 1 {
		text += fmt.Sprintf("resource \"p%d_x\" \"a\" {}\n", i)
	}
	w.Write(files{"vast/main.tf": text})
	w.json("check").is(0, "warning unread-module vast/main.tf:1").says("over 1000 providers")
	w.requested(1, registrytest.Versions)
}

func TestVariablesFromTheEnvironmentAreNotShown(t *testing.T) {
	w := newWorld(t)
	w.env["TF_VAR_secret"] = "hunter2"
	variable := "variable \"secret\" {\n  const = true\n}\n"
	w.Write(files{
		"local/main.tf":  root() + variable + "module \"m\" {\n  source = \"./${var.secret}\"\n}\n",
		"remote/main.tf": root() + variable + "module \"m\" {\n  source = \"" + w.registry.URL() + "/${var.secret}.zip\"\n}\n",
	})
	if o := w.json("check"); len(o.Findings) != 2 || strings.Contains(o.stdout+o.stderr+fmt.Sprint(w.registry.Requests()), "hunter2") {
		t.Errorf("%s%s%v", o.stdout, o.stderr, w.registry.Requests())
	}
}

func TestUncheckedCanBeIgnoredForOneOfAHostsProviders(t *testing.T) {
	w := newWorld(t)
	const host = "registry.example.test"
	var entries []string
	for _, name := range []string{"one", "two"} {
		entries = append(entries, entry(host+"/acme/"+name, "1.0.0", "1.0.0", w.publish(host+"/acme/"+name, "1.0.0").Hashes(four...)...))
	}
	w.registry.RequireToken(host, "secret")
	ignoring := func(name string) string {
		return "ignore {\n  rule = \"unchecked\"\n  provider = \"" + host + "/acme/" + name + "\"\n}\n"
	}
	w.Write(files{
		"prod/main.tf": root(host+"/acme/one", "1.0.0", host+"/acme/two", "1.0.0"), "prod/" + lock: locked(entries...),
		".lock-guard.hcl": ignoring("one"),
	})
	w.json("check").is(3, "error unchecked").says("acme/two of " + host)
	w.Write(files{".lock-guard.hcl": ignoring("one") + ignoring("two")})
	w.json("check").is(0)
}
