package cli_test

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func TestSelectingATemplateSelectsItsUnits(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Commit("Add a stack", files{testkit.LockOf("units/app"): older})
	for _, args := range [][]string{{"units"}, {"units/*"}, {"--globs", "units/**"}} {
		w.JSON(append([]string{"check"}, args...)...).Checked(generatedApp)
	}
	w.JSON("check", "--globs", "!live/**").Checked()
}

func TestPruneKeepsWhatAnUnreadStackMayNeed(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Commit("Add two stacks", files{
		testkit.LockOf("units/app"): older, "modules/bare/main.tf": testkit.Root(),
		"units/app/terragrunt.hcl":   terraformBlock(`source = "${get_repo_root()}/modules/${values.m}"`),
		liveStack:                    stackBlock("unit", "app", "../units/app", `values = { m = "bare" }`),
		"other/terragrunt.stack.hcl": stackBlock("unit", "app", "../units/app", `values = { m = "app" }`),
	})
	w.Git("sparse-checkout", "set", "live", "units", "modules")
	w.JSON("fix", "--prune").Changed()
	w.Git("sparse-checkout", "disable")
	w.Write(files{"other/terragrunt.stack.hcl": stackBlock("unit", "app", "../units/app", `enabled = run_cmd("x")`)})
	w.JSON("fix", "--prune").Changed()
	w.Remove("other/terragrunt.stack.hcl")
	w.JSON("fix", "--prune").Changed(testkit.LockOf("units/app"))
}

func TestPruneKeepsWhatAFolderOutsideTheSparseCheckoutMayNeed(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4")
	w.Symlink("b/"+lock, "../a/"+lock)
	w.Commit("Share the lock", files{"b/main.tf": w.Read("a/main.tf"), "a/main.tf": testkit.Root()})
	w.Git("sparse-checkout", "set", "a")
	w.JSON("fix", "--prune").Changed()
}

func TestAParentFileThatMayExistIsNoError(t *testing.T) {
	finds := func(name string) string { return "locals {\n a = find_in_parent_folders(\"" + name + "\")\n}\n" }
	for name, test := range map[string]struct {
		files   files
		invalid bool
	}{
		"git's folder":     {files: files{"a/b/terragrunt.hcl": finds(".git")}},
		"an ignored file":  {files: files{"a/b/terragrunt.hcl": finds("secrets.yaml"), ".gitignore": "secrets.yaml\n"}},
		"a spare template": {files: files{"units/db/terragrunt.hcl": finds("root.hcl"), "live/root.hcl": ""}},
		"a stack in a catalog": {files: files{
			"stacks/s/terragrunt.stack.hcl": stackBlock("unit", "db", "../../units/db", "values = values"),
			"units/db/terragrunt.hcl":       finds("elsewhere.hcl"), testkit.LockOf("units/db"): "",
		}},
		"a misspelt name": {files: files{"units/db/terragrunt.hcl": finds("rot.hcl"), "live/root.hcl": ""}, invalid: true},
	} {
		t.Run(name, func(t *testing.T) {
			w, older, _ := stackWorld(t)
			w.Write(files{testkit.LockOf("units/app"): older})
			w.Commit("Start", test.files)
			if report := w.JSON("check"); slices.Contains(report.Rules("error"), "invalid-config") != test.invalid {
				t.Errorf("got %v", report.Findings)
			}
		})
	}
}

func TestATemplatesCallsStartInItsCopy(t *testing.T) {
	w := testkit.NewWorld(t)
	calls := func(source string) string {
		return testkit.Root() + "module \"a\" {\n source = \"" + source + "\"\n}\n"
	}
	w.Commit("Add a stack", files{
		liveStack: stackBlock("unit", "app", "../units/app"), "units/app/terragrunt.hcl": "",
		"units/app/main.tf": calls("./a"), "units/app/a/main.tf": "", "modules/a/main.tf": "",
	})
	w.JSON("check").Is(0).IsComplete(true)
	w.Write(files{"units/app/main.tf": calls("../../modules/a")})
	if report := w.JSON("check"); !slices.Contains(report.Rules("error"), "invalid-config") {
		t.Errorf("got %v", report.Findings)
	}
	terragruntSucceeds(w, "live", "stack", "generate")
	output, _ := runTerragrunt(w, generatedApp, "run", "--", "init")
	testkit.Contains(t, output, "Unreadable module directory")
}
