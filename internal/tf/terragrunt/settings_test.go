package terragrunt

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
)

func TestSettingsAreModelledOrUnread(t *testing.T) {
	terraform := func(body string) string { return "terraform {\n" + body + "\n}\n" }
	hook := func(kind, command, execute string) string {
		return terraform(kind + "_hook \"h\" {\n commands = [\"" + command + "\"]\n execute = [" + execute + "]\n}")
	}
	arguments := func(commands, setting string) string {
		return terraform("extra_arguments \"a\" {\n commands = " + commands + "\n" + setting + "\n}")
	}
	generate := func(name, contents string) string {
		return "generate \"g\" {\n path = \"" + name + "\"\n contents = " + contents + "\n}\n"
	}
	const (
		changes = "may change them"
		initial = `["init"]`
	)
	for _, test := range []struct{ unit, want string }{
		{hook("before", "init", `"tflint", "--init"`), ""},
		{hook("before", "init", `"echo", run_cmd("x")`), ""},
		{hook("before", "init", `"bash", "-c", "echo a && tflint 2>/dev/null"`), ""},
		{hook("before", "init", `"git", "clone", "https://example.test/a", "/var/tmp/a"`), ""},
		{hook("before", "init", `"touch", "started.txt"`), ""},
		{hook("after", "apply", `"./notify.sh"`), ""},
		{hook("before", "init", `"bash", "-c", "echo a > a.tf"`), changes},
		{hook("before", "plan", `"./prepare.sh"`), ""},
		{hook("before", "apply", `run_cmd("x")`), ""},
		{hook("before", "init", `"./prepare.sh"`), changes},
		{hook("before", `${run_cmd("x")}`, `"./prepare.sh"`), changes},
		{hook("after", "terragrunt-read-config", `"./prepare.sh"`), changes},
		{hook("before", "init", `"rm", "${get_terragrunt_dir()}/a.tf"`), changes},
		{hook("after", "init-from-module", `"cp", "/a.tf", "."`), changes},
		{hook("before", "init", `run_cmd("x")`), changes},
		{"-- live/prod/app/terragrunt.hcl.json --\n" + `{"terraform": {"before_hook": {"h": {"commands": ["init"], "execute": ["./a.sh"]}}}, "dependencies": {"paths": []}}`, changes},
		{arguments("get_terraform_commands_that_need_vars()", `arguments = [run_cmd("x")]`), ""},
		{arguments(initial, `arguments = ["-backend-config", run_cmd("x"), "-var-file=${run_cmd("x")}", "-upgrade=false"]`), ""},
		{arguments(initial, `arguments = ["-upgrade"]`), "passes -upgrade"},
		{arguments(initial, `arguments = run_cmd("x")`), "an argument that is not known"},
		{arguments(initial, `env_vars = { TF_CLI_ARGS_init = "-plugin-dir=/a" }`), "passes -plugin-dir"},
		{arguments(initial, `env_vars = { TF_CLI_CONFIG_FILE = "a" }`), "sets TF_CLI_CONFIG_FILE"},
		{terraform(`exclude_from_copy = ["*.md", "**/docs/**"]`), ""},
		{terraform(`exclude_from_copy = [".terraform.lock.hcl"]`), "exclude_from_copy"},
		{terraform(`exclude_from_copy = ["old/*"]`) + "-- live/prod/app/old/a.tf --\n", "exclude_from_copy"},
		{terraform(`novel = 1`), `"novel" is not known`},
		{"novel {}\n", `"novel" is not known`},
		{"engine {\n source = \"a\"\n}\n", `"engine" is not known`},
		{"skip = false\niam_role = \"a\"\nerrors {\n retry \"a\" {}\n}\n", ""},
		{"inputs = {}\n-- live/prod/app/terragrunt.autoinclude.hcl --\n", "is merged in"},
		{generate(".terraform.lock.hcl", `""`), "which lock the engine sees"},
		{generate("a.tf.json", `jsonencode({ provider = { aws = [{ region = run_cmd("x") }] } })`), ""},
		{generate("a.tf.json", `jsonencode({ provider = { aws = { version = run_cmd("x") } } })`), "run_cmd"},
		{generate("a.tf.json", `jsonencode({ terraform = { required_providers = run_cmd("x") } })`), "run_cmd"},
	} {
		t.Run(test.unit, func(t *testing.T) { wantProblems(t, readUnit(test.unit, nil).Root.Unread, test.want) })
	}
	for unit, want := range map[string]bool{
		arguments(initial, `optional_var_files = ["a.tfvars"]`): true, arguments(`["plan"]`, `optional_var_files = ["a.tfvars"]`): false,
		`inputs = run_cmd("x")`: true, `inputs = { a = run_cmd("x") }`: false,
	} {
		if got := readUnit(unit, nil).Root.OpenInputs; got != want {
			t.Errorf("%s: OpenInputs = %t", unit, got)
		}
	}
}

func TestVariablesThatChangeAUnitMakeItUnread(t *testing.T) {
	unit := "feature \"a\" {\n default = \"v1\"\n}\n" + withSource(`"github.com/a/b?ref=${feature.a.value}"`)
	for _, name := range []string{"TG_SOURCE", "TERRAGRUNT_SOURCE", "TG_CONFIG", "TG_FEATURE", "TG_SOURCE_MAP"} {
		wantProblems(t, readUnit(unit, map[string]string{name: "a"}).Root.Unread, name)
	}
}

func TestASourceGoesToTheFetcherInItsDialect(t *testing.T) {
	for source, want := range map[string]module.RemoteSource{
		"gitlab.com/acme/box?ref=v1":         {Text: "gitlab.com/acme/box?ref=v1", Dialect: module.TerragruntUnit},
		"ssh://git@example.test/a.git//b":    {Text: "ssh://git@example.test/a.git//b", Dialect: module.TerragruntUnit},
		"tfr://gitlab.com/a/b/c?version=1.0": {Text: "gitlab.com/a/b/c", Version: "1.0", Dialect: module.TerragruntRegistry},
	} {
		if got := readUnit(withSource(`"`+source+`"`), nil).Root.Source.Remote; got != want {
			t.Errorf("%s gives %v, want %v", source, got, want)
		}
	}
	unit := strings.Replace(withSource(`"tfr:///acme/vpc/aws"`), "}", "version = \"~> 1.2\"\n}", 1)
	if got, want := readUnit(unit, nil).Root.Source.Remote, (module.RemoteSource{Text: "acme/vpc/aws", Version: "~> 1.2"}); got != want {
		t.Errorf("source = %v, want %v", got, want)
	}
}
