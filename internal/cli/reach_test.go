package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func TestAChangeReachesRootsThatWereNotParsed(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	for _, dir := range []string{"east", "far", "idle", "west"} {
		addRoot(w, dir, widget)
	}
	w.Write(testkit.Files{
		"modules/inner/main.tf": "\n", "modules/outer/main.tf": testkit.Call("inner", "../inner"),
		"east/calls.tf": testkit.Call("outer", "../modules/outer"), "west/calls.tf": testkit.Call("outer", "../modules/outer"),
		"far/calls.tf.json": `{"module": {"inner": {"source": "../modules/inner"}}}`, "idle/calls.tf": "# source = \"../modules/inner\"\n",
	})
	w.StartBranch("topic")
	w.Write(testkit.Files{"modules/inner/main.tf": "# Edited.\n"})
	pull(w).Is(0).Checked("east", "far", "west")
	if got, want := w.Run("roots", "--since", "main").Stdout, w.Run("roots", "east", "far", "west").Stdout; !strings.HasPrefix(got, strings.TrimSpace(want)) {
		t.Errorf("the roots of the change are\n%s\nwant\n%s", got, want)
	}
}

func TestAUnitWithARemoteTemplateIsSelectedByWhatItReads(t *testing.T) {
	w, older, _ := stackWorld(t)
	units := taggedRepository(t, testkit.Files{
		"app/terragrunt.hcl": "locals {\n env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}\n" +
			terraformBlock(`source = "${get_repo_root()}/modules/${local.env.locals.module}"`),
		testkit.LockOf("app"): older,
	})
	w.Remove("units")
	const env = "locals {\n module = \"app\"\n}\n"
	w.Write(testkit.Files{liveStack: stackBlock("unit", "app", units("app")), "env.hcl": env, "web/package.json": "{}"})
	w.Write(testkit.Files{"modules/app/main.tf": testkit.Child("acme/widget", "~> 2.4") + terraformBlock(`required_version = ">= 1.5"`)})
	w.StartBranch("topic")
	for name, want := range map[string][]string{
		"web/package.json": nil, "env.hcl": {generatedApp}, "live/env.hcl": {generatedApp}, "modules/app/more.tf": {generatedApp},
	} {
		w.Write(testkit.Files{name: env + "# A comment.\n"})
		pull(w).Is(0).Checked(want...)
		w.Git("stash", "--include-untracked")
	}
}

func TestALockThatAPartialCloneLacksAtTheBaseHidesNothing(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	w.StartBranch("topic")
	w.WidgetRoot("prod", release.Hashes("darwin_arm64")...)
	w.Commit("Drop platforms", nil)
	w.Git("config", "uploadpack.allowFilter", "true")
	clone := w.In(t, w.Clone("--filter=blob:none"))
	const dropped = "error missing-platform prod/LOCK:4 darwin_amd64 linux_amd64 linux_arm64 fixable"
	clone.JSON("check", "--since", "origin/main").Is(1, dropped).IsComplete(false).Says("this clone does not have its content")
	clone.Git("diff", "origin/main")
	clone.JSON("check", "--since", "origin/main").Is(1, dropped).IsComplete(true)
}
