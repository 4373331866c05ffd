package cli_test

import (
	"path"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// Each change in this file breaks or weakens a folder, though it may not touch the folder's own files.

// failsWith asserts that a run exits with 1, and which rules have errors.
func failsWith(t *testing.T, got testkit.Report, rules string) {
	t.Helper()
	if got.Code != 1 || strings.Join(got.Rules("error"), " ") != rules {
		t.Errorf("exit %d with %v, want errors of %s", got.Code, got.Findings, rules)
	}
}

func TestAFolderIsReachedByWhatItReadAtTheBase(t *testing.T) {
	linked := files{"shared/v.tf": child("acme/widget", "~> 2.4"), "prod/v.tf": "-> ../shared/cur.tf", "shared/cur.tf": "-> v.tf"}
	for name, change := range map[string]func(w *world){
		"a link's target is deleted": func(w *world) { w.Remove("shared/v.tf") },
		"a link's target is renamed": func(w *world) { w.Git("mv", "shared/v.tf", "shared/w.tf") },
		"a middle link is deleted":   func(w *world) { w.Remove("shared/cur.tf") },
		"their folder is renamed":    func(w *world) { w.Git("mv", "shared", "common") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Write(linked)
			w.Write(files{"prod/main.tf": root()})
			w.StartBranch("topic")
			change(w)
			failsWith(t, pull(w).Says(`"file": "prod/v.tf"`), "invalid-config")
		})
	}
}

func TestRepointingAMiddleLinkReachesAUnit(t *testing.T) {
	w := newWorld(t)
	pins := func(constraint string) string {
		return "generate \"pins\" {\n  path = \"pins.tf\"\n  if_exists = \"overwrite\"\n  contents = <<E\n" + child("acme/widget", constraint) + "E\n}\n"
	}
	w.Widget(four...)
	w.Publish("acme/widget", "3.0.0")
	w.Write(files{
		"prod/main.tf": terraformBlock(`required_version = ">= 1.5"`), "prod/terragrunt.hcl": `include { path = find_in_parent_folders("root.hcl") }`,
		"root.hcl": "-> cur.hcl", "cur.hcl": "-> v1.hcl", "v1.hcl": pins("~> 2.4"), "v2.hcl": pins("~> 3.0"),
	})
	w.StartBranch("topic")
	w.Remove("cur.hcl")
	w.Write(files{"cur.hcl": "-> v2.hcl"})
	pull(w).Is(1, "error version-mismatch root.hcl:7 fixable")
}

func TestDeletingTheTestsOfARootReachesIt(t *testing.T) {
	w := newWorld(t)
	widget, gadget := w.Widget(four...), w.Publish("acme/gadget", "1.0.0")
	w.Write(files{
		"prod/tests/a.tftest.hcl":  "run \"a\" {\n  module {\n    source = \"./tests/setup\"\n  }\n}\n",
		"prod/tests/setup/main.tf": child("acme/gadget", "1.0.0"), "prod/" + lock: locked(full(gadget, "1.0.0"), full(widget, "~> 2.4")),
	})
	w.StartBranch("topic")
	w.Remove("prod/tests")
	pull(w).Is(0, "warning unused-provider prod/LOCK:4").Checked("prod")
}

func TestPackagesInAUnitsRemoteSourceCountAsItsOwn(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	clean := files{"app/main.tf": root("acme/widget", "~> 2.4")}
	planted := files{"app/main.tf": clean["app/main.tf"]}
	planted[path.Join("app/terraform.d/plugins", tfHost, "acme/widget/2.4.0/linux_amd64/terraform-provider-widget_v2.4.0")] = "forged"
	unit := func(source files) files {
		return files{"live/terragrunt.hcl": terraformBlock(`source = "` + taggedRepository(t, source)("app") + `"`)}
	}
	w.Write(unit(clean))
	w.Write(files{"live/" + lock: widgetLock(widget.Hashes(four...)...)})
	w.StartBranch("topic")
	w.Write(unit(planted))
	failsWith(t, pull(w, "--platforms", "linux_amd64"), "shadowed-provider")
}

func TestAChangeCannotSilenceItsOwnAlarm(t *testing.T) {
	for name, settings := range map[string]string{
		"fail-on":         `fail-on = "never"`,
		"rules":           `rules = { unknown-hash = "off", shadowed-provider = "notice" }`,
		"ignore":          "ignore {\n  rule = \"unknown-hash\"\n  reason = \"r\"\n}\nignore {\n  rule = \"shadowed-provider\"\n  reason = \"r\"\n}\n",
		"globs":           `globs = ["other"]`,
		"no root":         "path \"prod\" {\n  root = false\n}\n",
		"assume-complete": "assume-complete = true",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			widget := w.Widget(four...)
			addRoot(w, "other", widget)
			w.StartBranch("topic")
			plant(w, widget, four...)
			w.Write(files{".lock-guard.hcl": settings + "\n"})
			failsWith(t, pull(w), "shadowed-provider unknown-hash")
		})
	}
}

func TestAMovedTagIsFoundThoughTheChangeDeletesTheSumFile(t *testing.T) {
	w := lockedModules(t)
	w.leaf.Git("tag", "--force", "v1.0.0", "v1.1.0")
	w.Remove(sums)
	failsWith(t, pull(w.world), "changed-module")
}

func TestAModuleThatAChangeBringsInMustBeRead(t *testing.T) {
	const private = "tf.acme.example/acme/net/aws"
	calls := func(version string) files { return files{"prod/net.tf": testkit.CallVersion("net", private, version)} }
	for name, c := range map[string]struct {
		refuse func(w *world)
		says   string
	}{
		"an outage": {func(w *world) {
			w.Registry.Inject(registrytest.Fault{Kind: registrytest.ModuleVersions, Status: 503, RetryAfter: "0"})
		}, "503"},
		"no token": {func(w *world) { w.Registry.RequireToken("tf.acme.example", "secret") }, "TF_TOKEN_tf_acme_example"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			widget, gadget := w.Widget(four...), w.Publish("acme/gadget", "1.0.0")
			for _, version := range []string{"1.0.0", "1.0.1"} {
				w.PublishModule(private, version, child("acme/gadget", "1.0.0"), "")
			}
			w.Configure("")
			w.Write(calls("1.0.0"))
			w.Write(files{"prod/" + lock: locked(full(gadget, "1.0.0"), full(widget, "~> 2.4"))})
			w.StartBranch("topic")
			c.refuse(w)

			w.Write(calls("1.0.1"))
			pull(w).Is(3, "error unchecked prod/net.tf:2").IsComplete(false).Says(c.says, "assume-complete")
			pull(w, "--offline").Is(0, "warning unread-module prod/net.tf:2").IsComplete(false)
			pull(w, "--assume-complete").Is(0).NeedsReview("was not read")

			w.Write(calls("1.0.0"))
			w.Write(files{"prod/" + lock: widgetLock(widget.Hashes(four...)...)})
			pull(w).Is(3, "error unchecked prod/net.tf:2")
		})
	}
}

func TestASyntaxErrorInTheOnlyRootIsAnError(t *testing.T) {
	w := newWorld(t)
	w.Write(files{"main.tf": "resource \"terraform_data\" \"a\" {}\n"})
	w.StartBranch("topic")
	w.Write(files{"main.tf": "resource \"terraform_data\" \"a\" {\n"})
	pull(w).Is(1, "error invalid-config main.tf:1")
}

func TestTheLockOfAModuleIsHeldToItsConstraintsAndRepaired(t *testing.T) {
	w := newWorld(t)
	older, newer := w.Publish("acme/widget", "2.4.0"), w.Publish("acme/widget", "2.6.0")
	w.Write(files{
		"prod/main.tf": root("acme/widget", "~> 2.4") + call("m", "../modules/m"), "prod/" + lock: locked(full(newer, "~> 2.4")),
		"modules/m/main.tf": child("acme/widget", "~> 2.4"), "modules/m/tests/a.tftest.hcl": "run \"a\" {}\n", "modules/m/" + lock: locked(full(older, "~> 2.4")),
	})
	w.StartBranch("topic")
	w.Write(files{"modules/m/main.tf": child("acme/widget", "~> 2.6")})
	pull(w).Is(1, "error version-mismatch modules/m/main.tf:3 fixable").Checked("prod")
	w.Fixes("modules/m/"+lock, locked(full(newer, "~> 2.6")), "--since", "main")
}

func TestABumpToAReleaseWithoutAWantedPlatformIsAnError(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.StartBranch("topic")
	others := []string{"darwin_amd64", "darwin_arm64", "linux_arm64"}
	addRoot(w, "prod", w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.5.0", Platforms: others}), others...)
	pull(w).Is(1, "error unavailable-platform prod/LOCK:4 linux_amd64")
}

func TestAModuleThatNoRootCallsIsHeldToThePolicyOnSources(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".lock-guard.hcl": "sources {\n  providers = [\"acme/*\"]\n}\n", "modules/lib/main.tf": child("acme/widget", ">= 2")})
	w.StartBranch("topic")
	w.Write(files{"modules/lib/more.tf": child("other/thing", ">= 1")})
	failsWith(t, pull(w), "forbidden-source")
}

func TestAWorkflowThatStartsToUpgradeIsAWarning(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	runs := func(flag string) files {
		return files{".github/workflows/plan.yml": "jobs:\n  plan:\n    steps:\n      - run: terraform init " + flag + "\n"}
	}
	w.Write(runs("-lockfile=readonly"))
	w.StartBranch("topic")
	w.Write(runs("-upgrade"))
	pull(w).Is(0, "warning writable-init .github/workflows/plan.yml:4")
}

func TestAGlobalOfTerramateReachesAStackWhoseOutputIsIgnored(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{
		".gitignore": "pins.tf\n", "prod/stack.tm.hcl": "stack {}\n", "globals.tm.hcl": "globals {\n  v = \"~> 2.4\"\n}\n",
		"pins.tm.hcl": "generate_hcl \"pins.tf\" {\n  content {\n    terraform {\n      required_providers {\n" +
			"        widget = { source = \"acme/widget\", version = global.v }\n      }\n    }\n  }\n}\n",
		"prod/main.tf": root(),
	})
	w.StartBranch("topic")
	w.Write(files{"globals.tm.hcl": "globals {\n  v = \"~> 3.0\"\n}\n"})
	pull(w).Checked("prod").IsComplete(false)
}
