package cli_test

import (
	"testing"
)

func TestAChangeThatTakesAFileFromTerragruntIsAnError(t *testing.T) {
	for name, unit := range map[string]string{
		"a configuration": `locals { a = read_terragrunt_config("${get_repo_root()}/shared/a.hcl") }`,
		"a decoded file":  `inputs = { a = yamldecode(file("../shared/a.hcl")) }`,
		"variables":       `inputs = jsondecode(read_tfvars_file("../shared/a.hcl"))`,
		"generated text":  "generate \"a\" {\n  path = \"a.txt\"\n  if_exists = \"overwrite\"\n  contents = templatefile(\"../shared/a.hcl\", {})\n}",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Write(files{"shared/a.hcl": "", "prod/terragrunt.hcl": unit + "\n"})
			w.StartBranch("topic")
			w.Remove("shared/a.hcl")
			failsNewly(t, pull(w).Says("a.hcl does not exist"), "invalid-config")

			// A job may write a file that was never committed.
			if got := w.JSON("check"); got.Code != 0 {
				t.Errorf("a full run exits with %d for %v", got.Code, got.Findings)
			}
			w.Write(files{".gitignore": "a.hcl\n"})
			if got := pull(w); got.Code != 0 {
				t.Errorf("exit %d for an ignored file, with %v", got.Code, got.Findings)
			}
		})
	}
}

func TestAFileThatTerragruntCanDoWithoutMayGo(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"a.hcl": "", "prod/terragrunt.hcl": `locals {
  a = read_terragrunt_config("../a.hcl", {})
  b = try(file("../a.hcl"), "")
  c = fileexists("../a.hcl") ? file("../a.hcl") : ""
}
`})
	w.StartBranch("topic")
	w.Remove("a.hcl")
	pull(w).Is(0)
}

func TestASyntaxErrorInWhatAUnitReadsIsAnError(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"a.hcl": "locals {}\n", "prod/terragrunt.hcl": `locals { a = read_terragrunt_config(find_in_parent_folders("a.hcl")) }`})
	w.StartBranch("topic")
	w.Write(files{"a.hcl": "locals {\n"})
	pull(w).Is(1, "error invalid-config a.hcl:1")
}

func TestAStacksUnitNeedsItsParentFileThoughGitIgnoresItsFolder(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Write(files{
		".gitignore": ".terragrunt-stack/\n", "live/account.hcl": "", "units/app/" + lock: older,
		"units/app/terragrunt.hcl": w.Read("units/app/terragrunt.hcl") + `locals { a = find_in_parent_folders("account.hcl") }` + "\n",
	})
	w.StartBranch("topic")
	w.Remove("live/account.hcl")
	failsNewly(t, pull(w).Says("no folder above the unit has account.hcl"), "invalid-config")
}

func TestTwoUnitsOfAStackWithOnePathAreAnError(t *testing.T) {
	w, older, _ := stackWorld(t)
	w.Write(files{"units/app/" + lock: older})
	w.StartBranch("topic")
	w.Write(files{liveStack: w.Read(liveStack) + "unit \"again\" {\n  source = \"../units/app\"\n  path = \"app\"\n}\n"})
	failsNewly(t, pull(w).Says("two blocks generate"), "invalid-config")
}
