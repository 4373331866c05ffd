package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/testkit"
)

func lastLine(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return lines[len(lines)-1]
}

func TestAdviceRemovesItsFinding(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(string(rule.ID), func(t *testing.T) {
			w, args := exampleOf(t, rule)
			output := w.Run(args...).Stdout
			// These two advise an edit, and then the command.
			switch rule.ID {
			case rules.IgnoredLock.ID:
				w.Write(files{".gitignore": ".terraform*\n!.terraform.lock.hcl\n"})
			case rules.UnknownHash.ID:
				w.Write(files{"prod/" + lock: strings.Replace(w.Read("prod/"+lock), `    "`+string(bogusZH)+"\",\n", "", 1)})
			}
			if !advised.MatchString(output) {
				if rule.Repair != rules.ByHand {
					t.Errorf("no command is advised:\n%s", output)
				}
				return
			}
			result := runAdvice(w, output)
			if after := w.Run(args...).Stdout; strings.Contains(after, "["+string(rule.ID)+"]") {
				t.Errorf("%s\nits command printed:\n%s\nand left:\n%s", output, result.Output, after)
			}
		})
	}
}

func TestAFirstRunTellsEachCauseOnceAndEndsWithACommand(t *testing.T) {
	w := newWorld(t)
	for i := range 60 {
		name := fmt.Sprint("acme/widget", i)
		w.Write(files{
			fmt.Sprintf("r%d/main.tf", i):  root(name, ">= 2"),
			fmt.Sprintf("r%d/%s", i, lock): locked(entry(tfHost+"/"+name, "2.4.0", ">= 2.0.0", w.Publish(name, "2.4.0").Hashes("darwin_arm64")...)),
			fmt.Sprintf("b%d/main.tf", i):  root() + call("gone", fmt.Sprint("./gone", i)),
		})
	}
	output := w.Run("check", "--offline").Stdout
	if strings.Count(output, "\n") > 120 || strings.Count(output, "[missing-platform]") != 1 || strings.Count(output, "[floor-only-provider]") != 1 {
		t.Error(output)
	}
	contains(t, output, "60 entries lack the h1 hash", "this report is shortened", "set `platforms`")
	contains(t, lastLine(output), "With the network, `lock-guard fix` should repair 60. `lock-guard fix --pin` should repair 60. That leaves 60 errors to repair by hand.")
	if found := w.JSON("check", "--offline").Findings; len(found) != 181 {
		t.Errorf("JSON has %d findings", len(found))
	}
	runAdvice(w, lastLine(output))
	contains(t, lastLine(w.Run("fix", "--pin").Stdout), "60 errors in 60 of 120 roots.")
}

func TestOneIgnoredFolderIsOneFinding(t *testing.T) {
	w := newWorld(t)
	w.Write(files{".gitignore": "built/\n", "a/main.tf": root() + call("x", "../built/x") + call("y", "../built/y"), "b/main.tf": root() + call("z", "../built/z")})
	w.JSON("check").Is(0, "warning unread-module a/main.tf:8").Says(`3 module calls were not read: "built" is not filled yet`)
}

func TestWhyTakesAVersionAndJoinsAlikeRoots(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4", "b 2.4.0 ~> 2.4", "c 2.4.0 ~> 2.4", "d 3.0.0 ~> 3.0")
	for _, version := range []string{"2.4.0", "2", "v2.4"} {
		output := w.Run("why", "acme/widget@"+version).Stdout
		contains(t, output, "a has acme/widget at 2.4.0", "the same in 2 more roots: b, c", "3 roots at 2.4.0.")
	}
	contains(t, w.Run("why", "acme/widget@2.5.0").Output, "the versions in use are 2.4.0, 3.0.0")
}

func TestAConstraintThatMovesWithoutItsLockHasARow(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4")
	w.StartBranch("topic")
	for constraint, note := range map[string]string{"~> 2.6": "the lock has 2.4.0, which does not fit", "~> 2.0": "the lock stays at 2.4.0"} {
		w.Write(files{"a/main.tf": root("acme/widget", constraint)})
		contains(t, w.Run("diff", since).Stdout, fmt.Sprintf(`asks for %q, was "~> 2.4"`, constraint), note)
		contains(t, w.Run("check", since, "--format", "markdown").Stdout, "| asks for `"+constraint+"`, was `~> 2.4` |")
	}
}

func TestAFindingsRootsAreRoots(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Write(files{"modules/a/main.tf": child("acme/widget", "~> 2.4"), "modules/a/" + lock: widgetLock(release.Hashes("darwin_arm64")...)})
	report := w.JSON("check", "--offline").Is(1, "notice unchecked", "error missing-platform modules/a/LOCK:4", "error missing-platform prod/LOCK:4")
	if strings.Contains(report.Output, `"modules/a"`) {
		t.Error(report.Output)
	}
}

func TestUncheckedRootsDoNotCountAsLacking(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	for i := range 20 {
		w.Write(files{fmt.Sprintf("r%d/main.tf", i): w.Read("prod/main.tf"), fmt.Sprintf("r%d/%s", i, lock): w.Read("prod/" + lock)})
	}
	contains(t, w.Run("check", "--offline", "--format", "markdown").Stdout, "The platforms of 21 roots were not checked")
}

func TestTheSummaryNamesItsColumnsAndLinksItsRules(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4")
	w.StartBranch("topic")
	w.WidgetRoot("a", w.Publish("acme/widget", "2.4.0").Hashes("linux_amd64")...)
	contains(t, w.Run("check", since, "--format", "markdown").Stdout,
		"root.\n\n**Next:** `lock-guard fix --since main` repairs 1.", "| Level | Finding | Rule |", "docs/rules.md#missing-platform)", "[How to install lock-guard](")
}

func TestNoOptionIsAdvisedThatWouldBeRefused(t *testing.T) {
	generated := "generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOT\n" +
		child("acme/widget", ">= 2") + testkit.CallVersion("net", "acme/net/aws", "~> 1.0") + "EOT\n}\n"
	for name, written := range map[string]files{
		"by Terragrunt": {"prod/terragrunt.hcl": generated},
		"by Terramate":  {"prod/main.tf": "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n" + root("acme/widget", ">= 2") + testkit.CallVersion("net", "acme/net/aws", "~> 1.0")},
		"with no lock":  {"prod/main.tf": root("acme/widget", ">= 2"), ".gitignore": lock + "\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Publish("acme/widget", "2.4.0")
			w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
			w.Write(written)
			output := w.Run("check", "--engine", "terraform").Stdout
			if strings.Contains(output, "--pin") || !strings.Contains(output, "[floor-only-provider]") || !strings.Contains(output, "fix cannot: ") {
				t.Error(output)
			}
		})
	}
}

func TestAnAdvisedOptionKeepsTheRunsFlagsAndPaths(t *testing.T) {
	w := newWorld(t)
	w.Widget("linux_amd64")
	w.Write(files{"prod/main.tf": root("acme/widget", ">= 2")})
	contains(t, w.Run("check", "--platforms", "linux_amd64", "prod").Stdout, "`lock-guard fix --platforms linux_amd64 --pin prod` writes a ceiling")
}

func TestAnInitInALocklessModuleMayWrite(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	for step, isReported := range map[string]bool{
		"run: terraform init\n        working-directory: modules/a":                  false,
		"run: terraform -chdir=./modules/a/ init -upgrade":                           false,
		"run: terraform init\n        working-directory: prod":                       true,
		"run: cd ../../prod && terraform init\n        working-directory: modules/a": true,
	} {
		w.Write(files{"modules/a/main.tf": child("acme/widget", "~> 2.4") + "resource \"widget_a\" \"a\" {}\n", ".github/workflows/a.yml": "jobs:\n  a:\n    steps:\n      - " + step + "\n"})
		if output := w.Run("check").Stdout; strings.Contains(output, "[writable-init]") != isReported {
			t.Errorf("%s:\n%s", step, output)
		}
	}
}

func TestHelpOffersOnlyTheFormatsThatACommandTakes(t *testing.T) {
	w := newWorld(t)
	for _, command := range []string{"why", "roots", "status", "rules", "diff"} {
		if help := w.Run(command, "--help").Stdout; strings.Contains(help, "sarif") || !strings.Contains(help, "json") {
			t.Error(help)
		}
	}
	contains(t, w.Run("why", "a", "--format", "sarif").Output, "why prints text or json, not sarif")
}

func TestTheLastLineStartsWithAnIgnoredLock(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".gitignore": lock + "\n"})
	contains(t, lastLine(w.Run("check", "--offline").Stdout), "Remove the rule that makes git ignore the locks, and `lock-guard fix` can make them.")
}
