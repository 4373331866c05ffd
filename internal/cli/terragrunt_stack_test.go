package cli_test

import (
	"fmt"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const (
	liveStack    = "live/terragrunt.stack.hcl"
	generatedApp = "live/.terragrunt-stack/app"
)

// stackBlock returns a unit or stack block whose path is its name. Its source is on its second line.
func stackBlock(kind, name, source string, more ...string) string {
	return fmt.Sprintf("%s %q {\n  source = %q\n  path = %q\n%s\n}\n", kind, name, source, name, strings.Join(more, "\n"))
}

func terraformBlock(lines ...string) string {
	return "terraform {\n" + strings.Join(lines, "\n") + "\n}\n"
}

// stackWorld has a stack with the unit app, whose template needs acme/widget. It returns a lock for each of two releases.
func stackWorld(t *testing.T) (w *testkit.World, older, newer string) {
	t.Helper()
	w = testkit.NewWorld(t)
	w.Write(testkit.Files{
		liveStack:                  stackBlock("unit", "app", "../units/app"),
		"units/app/terragrunt.hcl": terraformBlock(`source = "${get_repo_root()}/modules/app"`),
		"modules/app/main.tf":      testkit.Root("acme/widget", "~> 2.4"),
	})
	lock := func(version string) string {
		return testkit.Locked(testkit.Full(w.Publish("acme/widget", version), "~> 2.4"))
	}
	return w, lock("2.4.0"), lock("2.5.0")
}

// taggedRepository returns the address of a new repository with the tag v1, for each of its folders.
func taggedRepository(t *testing.T, files testkit.Files) func(dir string) string {
	t.Helper()
	remote := gittest.Init(t)
	remote.Commit("Add the files", files)
	remote.Git("tag", "v1")
	return func(dir string) string { return "git::" + remote.URL() + "//" + dir + "?ref=v1" }
}

// runTerragrunt runs the real Terragrunt with Terraform. Without them, the rest of the test is skipped.
func runTerragrunt(w *testkit.World, dir string, args ...string) (string, error) {
	w.T.Helper()
	env := maps.Clone(w.Env)
	env["TG_TF_PATH"], env["CHECKPOINT_DISABLE"], env["TMPDIR"] = enginetest.Program(w.T, "terraform"), "1", w.T.TempDir()
	command := exec.CommandContext(w.T.Context(), enginetest.Program(w.T, "terragrunt"), args...)
	command.Dir = w.Path(dir)
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	output, err := command.CombinedOutput()
	return string(output), err
}

func terragruntSucceeds(w *testkit.World, dir string, args ...string) string {
	w.T.Helper()
	output, err := runTerragrunt(w, dir, args...)
	if err != nil {
		w.T.Fatalf("terragrunt %q in %s: %v\n%s", args, dir, err, output)
	}
	return output
}

// initialises generates the stack, and asserts that a read-only init of each unit installs a version.
func initialises(w *testkit.World, version string, units ...string) {
	w.T.Helper()
	terragruntSucceeds(w, "live", "stack", "generate")
	for _, unit := range units {
		testkit.Contains(w.T, terragruntSucceeds(w, unit, "run", "--", "init", "-lockfile=readonly"), "acme/widget v"+version)
	}
}

func TestStackUnitsAreRootsWhereTerragruntGeneratesThem(t *testing.T) {
	w, _, newer := stackWorld(t)
	w.Commit("Add a stack", testkit.Files{
		".gitignore": ".terragrunt-stack\n.terragrunt-cache\n/live/beside\n",
		liveStack: stackBlock("unit", "app", "../units/app", `values = { module = "app" }`) +
			stackBlock("unit", "beside", "../units/app", "no_dot_terragrunt_stack = true") +
			stackBlock("stack", "inner", "../stacks/inner", `values = { name = "deep" }`),
		"stacks/inner/terragrunt.stack.hcl": "unit \"a\" {\n source = \"${get_repo_root()}/units/app\"\n path = values.name\n}\n",
		"units/app/terragrunt.hcl": "include {\n path = find_in_parent_folders(\"root.hcl\")\n}\n" +
			terraformBlock(`source = "${get_repo_root()}/modules/${try(values.module, "app")}"`),
		"live/root.hcl": "",
	})
	units := []string{generatedApp, "live/.terragrunt-stack/inner/.terragrunt-stack/deep", "live/beside"}
	if report := w.JSON("check").Checked(units...).Says("missing-lock"); report.Code != 1 {
		t.Errorf("exit %d, want 1", report.Code)
	}
	w.Fixes(testkit.LockOf("units/app"), newer).Changed(testkit.LockOf("units/app"))
	initialises(w, "2.5.0", units...)
	w.JSON("check").Is(0).Checked(units...)
	w.JSON("check", "units/app").Is(0).Checked(units...)
}

func TestTrackedLockOfAGeneratedUnitServesIfItsTemplateHasNone(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Commit("Add a stack", testkit.Files{testkit.LockOf(generatedApp): older})
	w.JSON("fix").Is(0).Checked(generatedApp).Changed()

	// A lock in the template would replace the tracked one.
	w.Write(testkit.Files{liveStack: w.Read(liveStack) + stackBlock("unit", "other", "../units/app")})
	w.JSON("fix").Is(1, "error missing-lock "+liveStack+":7").Changed().Says("may not suit all units")
	initialises(w, "2.4.0", generatedApp)

	w.Write(testkit.Files{"modules/app/main.tf": testkit.Root("acme/widget", "2.5.0")})
	w.JSON("fix").Changed(testkit.LockOf(generatedApp))
}

func TestLockOfATemplateReplacesThatOfItsUnit(t *testing.T) {
	w, older, newer := stackWorld(t)
	w.Commit("Add a stack", testkit.Files{testkit.LockOf("units/app"): older, testkit.LockOf(generatedApp): newer})
	w.JSON("fix", "--upgrade").Is(0, "warning unread-module "+generatedApp+"/LOCK:1").Changed().IsComplete(false)
	initialises(w, "2.4.0", generatedApp)
	w.Holds(testkit.LockOf(generatedApp), older)
}

func TestTemplateGetsNoLockWhileAnUnreadUnitHasOne(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Commit("Add a stack", testkit.Files{
		liveStack: w.Read(liveStack) + stackBlock("unit", "b", "../units/app", `enabled = run_cmd("x")`), testkit.LockOf("live/.terragrunt-stack/b"): older,
	})
	w.JSON("fix").Changed().Says("missing-lock", "unread-module")
}

func TestUnitsOfDifferentModulesGetNoSharedLock(t *testing.T) {
	w, _, _ := stackWorld(t)
	w.Commit("Add a stack", testkit.Files{
		liveStack:                  stackBlock("unit", "a", "../units/app", `values = { m = "app" }`) + stackBlock("unit", "b", "../units/app", `values = { m = "old" }`),
		"units/app/terragrunt.hcl": terraformBlock(`source = "${get_repo_root()}/modules/${values.m}"`),
		"modules/old/main.tf":      testkit.Root("acme/widget", "< 2.0"),
	})
	w.Publish("acme/widget", "1.0.0")
	w.JSON("fix").Is(1, "error missing-lock "+liveStack+":2", "error missing-lock "+liveStack+":7").Changed()
}

func TestRemoteUnitsAreJudgedByTheLockInEffect(t *testing.T) {
	w, older, _ := stackWorld(t)
	unit := "include {\n path = find_in_parent_folders(\"root.hcl\")\n}\nlocals {\n own = read_terragrunt_config(\"own.hcl\")\n}\n" +
		terraformBlock(`source = "${get_repo_root()}/${local.own.locals.dir}/${values.module}"`)
	own := "locals {\n dir = \"modules\"\n}\n"
	catalog := taggedRepository(t, testkit.Files{
		"locked/terragrunt.hcl": unit, "locked/own.hcl": own, testkit.LockOf("locked"): older, "bare/terragrunt.hcl": unit, "bare/own.hcl": own,
	})
	use := func(dir string) {
		w.Write(testkit.Files{liveStack: stackBlock("unit", "app", catalog(dir), `values = { module = "app" }`)})
	}
	w.Write(testkit.Files{
		"root.hcl": "", ".gitignore": ".terragrunt-stack\n",
		"modules/app/main.tf": terraformBlock(`required_version = ">= 1.5"`, testkit.Requiring("acme/widget", "~> 2.4")) + `resource "widget_a" "a" {}`,
	})
	w.Remove("units/app/terragrunt.hcl")

	use("bare")
	w.JSON("check", "--offline").Is(0, "warning unread-module "+liveStack+":2").Checked(generatedApp)
	w.JSON("fix").Is(1, "error missing-lock "+liveStack+":2").Changed()

	use("locked")
	w.JSON("fix", "--upgrade").Is(0).Changed().IsComplete(true)
	w.JSON("fix", "--platforms", "linux_amd64,windows_amd64").Is(1, "error missing-platform "+liveStack+":2 windows_amd64").Changed()

	w.StartBranch("change")
	w.Write(testkit.Files{"root.hcl": "generate \"pin\" {\n path = \"pin.tf\"\n if_exists = \"error\"\n contents = \"provider \\\"widget\\\" { version = \\\"2.5.0\\\" }\"\n}\n"})
	w.JSON("check", "--since", "main").Checked(generatedApp).Says("version-mismatch")
	w.Git("checkout", "root.hcl")
	initialises(w, "2.4.0", generatedApp)
}

func TestRemoteStackIsFetchedOnlyWhenTreesAreRead(t *testing.T) {
	w, older, _ := stackWorld(t)
	units := taggedRepository(t, testkit.Files{
		"app/terragrunt.hcl": "locals {\n env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}\n" +
			terraformBlock(`source = "${get_repo_root()}/${local.env.locals.dir}/${values.module}"`),
		testkit.LockOf("app"): older,
	})
	stacks := taggedRepository(t, testkit.Files{
		"s/terragrunt.stack.hcl": stackBlock("unit", "far", units("app"), "values = values") + stackBlock("unit", "near", "${get_repo_root()}/units/app"),
		"s/env.hcl":              "locals {\n dir = \"modules\"\n}\n",
	})
	w.Commit("Add a stack", testkit.Files{liveStack: stackBlock("stack", "s", stacks("s"), `values = { module = "app" }`), testkit.LockOf("units/app"): older})
	const stack = "live/.terragrunt-stack/s"
	far, near := stack+"/.terragrunt-stack/far", stack+"/.terragrunt-stack/near"
	if listed := w.Run("roots").Stdout; !strings.Contains(listed, stack) || strings.Contains(listed, far) {
		t.Errorf("roots should list the stack as one root:\n%s", listed)
	}
	w.JSON("check").Is(0).Checked(far, near).IsComplete(true)
	w.JSON("fix", "--lock-modules").Is(0).Changed(".lock-guard.sum")
	if sums := w.Read(".lock-guard.sum"); strings.Count(sums, "h1:") != 2 {
		t.Errorf("want a line for the stack and one for the unit:\n%s", sums)
	}
	initialises(w, "2.4.0", far, near)
}

func TestChangeToAStackOrTemplateSelectsItsUnits(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Write(testkit.Files{
		testkit.LockOf("units/app"): older, "units/db/terragrunt.hcl": "", "units/db/main.tf": testkit.Root(),
		"data/terragrunt.stack.hcl": stackBlock("unit", "db", "../units/db"),
	})
	w.StartBranch("change")
	for name, want := range map[string]string{
		liveStack: generatedApp, "units/app/terragrunt.hcl": generatedApp, testkit.LockOf("units/app"): generatedApp,
		"modules/app/main.tf": generatedApp, "units/db/main.tf": "data/.terragrunt-stack/db",
	} {
		w.Write(testkit.Files{name: w.Read(name) + "# A comment.\n"})
		w.JSON("check", "--since", "main").Is(0).Checked(want)
		w.Git("checkout", name)
	}
}

func TestStacksThatCannotBeReadAreSaid(t *testing.T) {
	nests := func(dirs ...string) (text string) {
		for i, dir := range dirs {
			text += stackBlock("stack", fmt.Sprint("s", i), "${get_repo_root()}/"+dir)
		}
		return text
	}
	chain := func(length, width int) testkit.Files {
		files := testkit.Files{liveStack: nests("s/0"), fmt.Sprintf("s/%d/terragrunt.stack.hcl", length): ""}
		for i := range length {
			next := fmt.Sprint("s/", i+1)
			files[fmt.Sprintf("s/%d/terragrunt.stack.hcl", i)] = nests([]string{next, next}[:width]...)
		}
		return files
	}
	for want, test := range map[string]struct {
		files testkit.Files
		code  int
	}{
		"the stack in live includes itself":   {testkit.Files{liveStack: nests("live")}, 1},
		"the stack in other includes itself":  {testkit.Files{liveStack: nests("other"), "other/terragrunt.stack.hcl": nests("live")}, 1},
		"nested more than 20 deep":            {chain(21, 1), 0},
		"over the limit of 5000":              {chain(15, 2), 0},
		"the run is offline":                  {testkit.Files{liveStack: stackBlock("stack", "s", "git::file:///nowhere")}, 0},
		"leads out of its stack":              {testkit.Files{liveStack: stackBlock("unit", "../a", "../units/app")}, 1},
		`"../absent", which does not exist`:   {testkit.Files{liveStack: stackBlock("unit", "a", "../absent")}, 1},
		"built cannot be read":                {testkit.Files{liveStack: stackBlock("unit", "a", "../built"), ".gitignore": "built/\n"}, 0},
		`another unit is named "a"`:           {testkit.Files{liveStack: stackBlock("unit", "a", "../a") + "unit \"a\" {\n source = \"../a\"\n path = \"b\"\n}\n", "a/terragrunt.hcl": ""}, 1},
		"no folder above the unit has no.hcl": {testkit.Files{liveStack: "locals {\n a = find_in_parent_folders(\"no.hcl\")\n}\n"}, 1},
		"run_cmd would run a command":         {testkit.Files{liveStack: stackBlock("unit", "a", "../a", `enabled = run_cmd("x")`), "a/terragrunt.hcl": ""}, 0},
		`"expansion" is not known`:            {testkit.Files{liveStack: stackBlock("unit", "a", "../a", "expansion {}"), "a/terragrunt.hcl": ""}, 0},
		"autoinclude is read only for":        {testkit.Files{liveStack: stackBlock("unit", "a", "../a", "autoinclude {\n terraform {}\n}"), "a/terragrunt.hcl": ""}, 0},
	} {
		t.Run(want, func(t *testing.T) {
			w := testkit.NewWorld(t)
			w.Commit("Add a stack", test.files)
			if report := w.JSON("check", "--offline").Says(want); report.Code != test.code {
				t.Errorf("exit %d, want %d:\n%s", report.Code, test.code, report.Output)
			}
		})
	}
}
