package cli_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// lendBox publishes a package whose folder "names" needs the widget, and makes a root call it where init installs it.
func lendBox(w *world, box string) {
	for _, version := range []string{"1.0.0", "1.0.1"} {
		w.Registry.PublishModule(registrytest.Module{Source: "acme/box/aws", Version: version, Files: files{
			"main.tf": "\n", "names/main.tf": call("inner", "../inner"), "inner/main.tf": child("acme/widget", "~> 2.4"),
		}})
	}
	w.Write(files{
		"prod/main.tf":       root("acme/widget", "< 9") + call("names", "./.terraform/modules/"+box+"/names") + call("local", "./local"),
		"prod/local/main.tf": call("names", "../.terraform/modules/"+box+"/names"), "prod/z.tf": testkit.CallVersion(box, "acme/box/aws", "1.0.0"),
	})
}

func TestAFolderOfAnInstalledPackageIsReadFromThatPackage(t *testing.T) {
	for name, ignored := range map[string]string{"ignored": ".terraform/\n", "not ignored": ""} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			release := w.Publish("acme/widget", "2.4.0")
			w.Publish("acme/widget", "3.0.0")
			lendBox(w, "_box")
			w.Write(files{".gitignore": ignored})
			w.Fixes("prod/"+lock, locked(full(release, "~> 2.4, < 9.0.0"))).IsComplete(true)
			w.JSON("check", "--offline").Is(0).IsComplete(true)

			w.StartBranch("topic")
			w.Write(files{"prod/z.tf": testkit.CallVersion("_box", "acme/box/aws", "1.0.1")})
			pull(w).Is(0).NeedsReview("cannot be checked")

			w.Write(files{"prod/a.tf": call("gone", "./.terraform/modules/_box/gone")})
			pull(w).Is(1, "error invalid-config prod/a.tf:2")
			w.ForgetCache()
			w.JSON("check", "--offline").Is(0, "notice unchecked", "warning unread-module prod/z.tf:2")
		})
	}
}

func TestAPackageThatIsInstalledAfterItsUser(t *testing.T) {
	for box, fails := range map[string]bool{"_box": false, "zbox": true} {
		t.Run(box, func(t *testing.T) {
			w := newWorld(t)
			w.Publish("acme/widget", "2.4.0")
			lendBox(w, box)
			// Terraform has installed in no order since 1.15.
			if got := w.JSON("check").Rules("warning"); slices.Contains(got, "unread-module") != fails {
				t.Errorf("warnings: %q", got)
			}
			if got := w.JSON("check", "--engine", "opentofu").Rules("error"); slices.Contains(got, "invalid-config") != fails {
				t.Errorf("errors: %q", got)
			}
			if output, ok := w.Engine(provider.OpenTofu).Run(t, w.Path("prod"), "get"); ok == fails {
				t.Error(output)
			}
		})
	}
}

func TestAGeneratedCallByTheRepositorysTopIsRead(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	unit := "generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOT\n" + needsEngine(">= 1.5") + call("names", "${get_repo_root()}/parts/names") + "EOT\n}\n"
	w.Write(files{"prod/terragrunt.hcl": unit, "parts/names/main.tf": child("acme/widget", "~> 2.4")})
	w.JSON("fix", "--pin").Is(0).IsComplete(true).Changed("prod/" + lock)
	w.Holds("prod/"+lock, locked(full(release, "~> 2.4")))
	w.StartBranch("topic")
	w.Write(files{"parts/names/main.tf": child("acme/widget", "< 2.4")})
	pull(w).Checked("prod").Says("conflicting-constraints")

	// The engines take an absolute path for a package of its own.
	w.Write(files{"parts/names/main.tf": call("other", "../other"), "parts/other/main.tf": child("acme/widget", "~> 2.4")})
	w.JSON("check").Is(1, "error invalid-config parts/names/main.tf:2")
	w.Write(files{"prod/terragrunt.hcl": strings.Replace(unit, "/parts/", "/parts//", 1)})
	w.JSON("check").Is(0).IsComplete(true)

	w.Remove("prod/terragrunt.hcl")
	w.Write(files{"prod/main.tf": root() + call("names", "/repository/parts/names")})
	w.JSON("check").Says("its source is an absolute path")
}

func TestAUnitThatKeepsItsSourcesLockRepairsThat(t *testing.T) {
	w := newWorld(t)
	w.WidgetRoot("modules/app", w.Publish("acme/widget", "2.4.0").Hashes(four...)...)
	next := w.Publish("acme/widget", "2.6.0")
	w.Write(files{"modules/app/main.tf": root("acme/widget", "~> 2.6"), "live/terragrunt.hcl": terraformBlock(`source = "../modules/app"`, "copy_terraform_lock_file = false")})
	w.JSON("check").Is(1, "error version-mismatch modules/app/main.tf:5 fixable")
	w.Fixes("modules/app/"+lock, locked(full(next, "~> 2.6"))).Changed("modules/app/" + lock)
}

func TestWhichAtmosFoldersAreRoots(t *testing.T) {
	for _, base := range []string{"components/terraform", `components\terraform`} {
		t.Run(base, func(t *testing.T) {
			w := newWorld(t)
			w.Publish("acme/widget", "2.4.0")
			uses := needsEngine(">= 1.5") + child("acme/widget", "~> 2.4") + "resource \"widget_a\" \"a\" {}\n"
			w.Write(files{
				"atmos.yaml": "components:\n  terraform:\n    base_path: " + base + "\n", "stacks/dev.yaml": "components:\n  terraform:\n    app: {}\n    net: {}\n",
				"components/terraform/app/main.tf": uses + call("net", "../net"), "components/terraform/net/main.tf": uses, "components/terraform/library/main.tf": uses,
			})
			w.JSON("fix").Is(0, "notice missing-lock components/terraform/library/main.tf:1").Changed("components/terraform/app/"+lock, "components/terraform/net/"+lock)
		})
	}
}

func TestWhatNobodyRunsIsNoError(t *testing.T) {
	for name, written := range map[string]files{
		"one provider block":  {"snippet/provider.tf": "provider \"aws\" {\n  region = \"eu-west-1\"\n}\n"},
		"a scaffold's source": {"scaffold/terragrunt.hcl": "terraform {\n  source = \"{{ .source }}\"\n}\n"},
		"a scaffold's inputs": {"scaffold/terragrunt.hcl": "inputs = {\n{{ range .variables }}\n  {{ .Name }} = 1\n{{ end }}\n}\n"},
		"a scaffold's module": {"scaffold/main.tf": root() + call("a", "{{ .source }}")},
		"a scaffold's folder": {"{{cookiecutter.name}}/main.tf": root("acme/widget", "~> 2.4")},
		"under .tmskip":       {"old/.tmskip": "", "old/a/stack.tm.hcl": "stack {}\n", "old/a/main.tf": root("acme/widget", "~> 2.4")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Publish("hashicorp/aws", "6.0.0")
			w.Write(written)
			if report := w.JSON("fix", "--fail-on", "warning").Changed(); report.Code != 0 {
				t.Error(report.Output)
			}
		})
	}
}

func TestAnImpliedNamesakeIsNamedAndNotPinned(t *testing.T) {
	w := newWorld(t)
	own, implied := w.Publish("newco/null", "1.0.0"), w.Publish("hashicorp/null", "3.2.4")
	w.Write(files{
		"prod/main.tf": root("newco/null", "1.0.0") + call("a", "../a"), "a/main.tf": "resource \"null_resource\" \"a\" {}\n",
		"prod/" + lock: locked(full(own, "1.0.0")),
	})
	const cause = "declares newco/null, but a module inherits no declaration"
	if output := w.Run("check").Stdout; strings.Count(output, "prod/main.tf:5: "+cause) != 2 || strings.Contains(output, "--pin") {
		t.Error(output)
	}
	w.JSON("fix", "--pin").Is(0, "warning unpinned-provider prod/main.tf:9").Changed("prod/" + lock)
	w.Holds("prod/"+lock, locked(full(implied, ""), full(own, "1.0.0")))
}

func TestAChecksumFileForEachPlatform(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", SumsByQuery: true})
	var hashes []provider.Hash
	args := []string{"providers", "lock"}
	for _, platform := range four {
		hashes, args = append(hashes, release.H1(platform), release.ZH(platform)), append(args, "-platform="+platform)
	}
	slices.Sort(hashes)
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
	w.Fixes("prod/"+lock, widgetLock(hashes...))
	w.Write(files{"prod/" + lock: widgetLock(hashes[:len(hashes)-1]...)})
	w.JSON("check").Is(0, "warning missing-checksums prod/LOCK:4 fixable")

	w.Remove("prod/" + lock)
	w.Engine(provider.Terraform).Run(t, w.Path("prod"), args...)
	w.Holds("prod/"+lock, widgetLock(hashes...))
}

func TestAnExpiredSignatureFailsOnlyTerraform(t *testing.T) {
	for engine, refuses := range map[provider.Engine]bool{provider.Terraform: true, provider.OpenTofu: false} {
		t.Run(string(engine), func(t *testing.T) {
			w := newWorld(t)
			w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Flaw: registrytest.ExpiredSignature})
			w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
			report := w.JSON("fix", "--engine", string(engine))
			if slices.Contains(report.Rules("error"), "untrusted-package") != refuses || (len(report.ChangedFiles) == 0) != refuses {
				t.Error(report.Output)
			}
			if output, ok := w.Engine(engine).Run(t, w.Path("prod"), "init", "-backend=false"); ok == refuses {
				t.Error(output)
			}
		})
	}
}

func TestAHugeFileInAMirrorIsRefusedForItsSize(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	mirror := t.TempDir()
	name := filepath.Join(mirror, tfHost, "acme", "widget", "terraform-provider-widget_2.4.0_linux_amd64.zip")
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, nil, 0o600), os.Truncate(name, 2<<30)); err != nil {
		t.Fatal(err)
	}
	w.JSON("check", "--mirror", mirror, "--platforms", "linux_amd64").Says("limit of 2 GiB")
}

// versionFrom makes a unit whose generated constraint is the value of an expression.
func versionFrom(expr string) string {
	return "locals {\n  v = " + expr + "\n}\ngenerate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOT\n" +
		needsEngine(">= 1.5") + child("acme/widget", "${local.v}") + "EOT\n}\n"
}

func TestAChangeThatBreaksAUnitsYAML(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Write(files{"prod/terragrunt.hcl": versionFrom(`yamldecode(file("../v.yaml")).widget`), "v.yaml": "widget: 2.4.0\n"})
	w.JSON("fix").Is(0)
	w.StartBranch("topic")
	w.Write(files{"v.yaml": "widget: [a\n"})
	if report := pull(w).Says("v.yaml does not parse"); report.Code != 1 {
		t.Error(report.Output)
	}
	w.Write(files{"v.yaml": "wigdet: 2.4.0\n"})
	pull(w).Says("the cause is at prod/terragrunt.hcl:2: unsupported attribute").IsComplete(false)
	if output := w.Run("diff", since).Stdout; strings.Contains(output, "asks for") {
		t.Error(output)
	}
}

func TestFilesetIsEvaluatedAndReachesItsUnit(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Write(files{"prod/terragrunt.hcl": versionFrom(`merge({ v = "2.4.0" }, [for f in fileset("..", "conf/**/*.yml") : yamldecode(file("../${f}"))]...).v`)})
	w.JSON("fix").Is(0).IsComplete(true)
	w.StartBranch("topic")
	w.Write(files{"conf/a/b.txt": "v: 2.6.0\n"})
	pull(w).Is(0)
	w.Publish("acme/widget", "2.6.0")
	w.Write(files{"conf/a/b.yml": "v: 2.6.0\n"})
	pull(w).Checked("prod").Says("version-mismatch")
}
