package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

const (
	configuresWidget = "provider \"widget\" {\n  region = \"a\"\n}\n"
	callsAbsent      = "module \"net\" {\n  source = \"./vendor/net\"\n}\n"
)

func severityOf(r testkit.Report, rule string) (severities []string) {
	for _, severity := range []string{"error", "warning", "notice"} {
		if slices.Contains(r.Rules(severity), rule) {
			severities = append(severities, severity)
		}
	}
	return severities
}

func TestTerraformStackIsOneRoot(t *testing.T) {
	stack := func(constraint string) string {
		return "required_providers {\n  widget = {\n    source  = \"acme/widget\"\n    version = \"" + constraint + "\"\n  }\n}\n" +
			"component \"a\" {\n  source = \"./a\"\n}\n"
	}
	for _, name := range []string{"s/main.tfcomponent.hcl", "s/main.tfstack.hcl"} {
		t.Run(name, func(t *testing.T) {
			w := testkit.NewWorld(t)
			w.Publish("acme/widget", "3.0.0")
			want := testkit.Locked(testkit.Full(w.Publish("acme/widget", "2.4.0"), "~> 2.4"))
			w.Commit("Add a stack", files{name: stack("~> 2.4"), "s/a/main.tf": child("acme/widget", "~> 2.4") + configuresWidget})
			testkit.Contains(t, w.Run("roots", "--format", "json").Stdout, `"kind": "stack"`)
			w.Fixes("s/"+lock, want).Checked("s")
			w.Commit("Lock it", nil)

			w.Write(files{name: stack("~> 3.0")})
			if report := w.JSON("check", "--since", "HEAD").Checked("s"); !slices.Contains(report.Rules("error"), "version-mismatch") {
				t.Errorf("got %v", report.Findings)
			}
		})
	}
}

func TestInvalidConfigIsAnErrorOnlyWhereAnEngineRuns(t *testing.T) {
	backend := root("acme/widget", "~> 2.4")
	for name, test := range map[string]struct {
		files files
		paths []string
		want  string
	}{
		"a backend":            {files: files{"a/main.tf": backend + callsAbsent}, want: "error"},
		"a lock":               {files: files{"examples/a/main.tf": callsAbsent, "examples/a/" + lock: ""}, want: "error"},
		"a tfvars file":        {files: files{"a/main.tf": callsAbsent, "a/prod.tfvars": ""}, want: "error"},
		"a named folder":       {files: files{"a/main.tf": configuresWidget + callsAbsent}, paths: []string{"a"}, want: "error"},
		"only a module call":   {files: files{"a/main.tf": callsAbsent}, want: "notice"},
		"snippets":             {files: files{"a/one.tf": configuresWidget, "a/other.tf": configuresWidget}, want: "notice"},
		"alternative examples": {files: files{"examples/one.tf": backend, "examples/other.tf": backend}, want: "notice"},
		"a template":           {files: files{"a/main.tf": "{{ if .Net }}\n"}, want: "notice"},
	} {
		t.Run(name, func(t *testing.T) {
			w := testkit.NewWorld(t)
			w.Commit("Start", test.files)
			report := w.JSON(append([]string{"check", "--offline"}, test.paths...)...)
			if got := severityOf(report, "invalid-config"); !slices.Equal(got, []string{test.want}) {
				t.Errorf("got %v, want %s", report.Findings, test.want)
			}
		})
	}
}

func TestBreakingAFolderThatWasValidIsAnError(t *testing.T) {
	w := testkit.NewWorld(t)
	w.Commit("Start", files{"a/main.tf": configuresWidget})
	w.Write(files{"a/net.tf": callsAbsent})
	if report := w.JSON("check", "--offline", "--since", "HEAD"); report.Code != 1 || !slices.Equal(severityOf(report, "invalid-config"), []string{"error"}) {
		t.Errorf("exit %d, %v", report.Code, report.Findings)
	}
}

func TestAModuleThatTheBuildFillsIsUnread(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4")
	w.Commit("Call a vendored module", files{"a/net.tf": callsAbsent, ".gitignore": "vendor/\n"})
	w.JSON("check").Is(0, "warning unread-module a/net.tf:2").IsComplete(false)
	w.Write(files{".gitignore": ""})
	w.JSON("check").Is(1, "error invalid-config a/net.tf:2")
	w.JSON("check", "--since", "HEAD").Is(1, "error invalid-config a/net.tf:2")
}

func TestFixSaysThatItGuessedTheEngine(t *testing.T) {
	const guess = "nothing names the engine of a, so Terraform was guessed"
	w := testkit.NewWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Commit("Start", files{"a/main.tf": root("acme/widget", "~> 2.4")})
	if out := w.Run("fix", "--dry-run", "--engine", "terraform").Stdout; strings.Contains(out, guess) {
		t.Errorf("the engine was named:\n%s", out)
	}
	w.JSON("fix").Changed("a/" + lock).Says(guess)
}

func TestAVariableInASourceIsNoErrorUnderAGuessedEngine(t *testing.T) {
	w := testkit.NewWorld(t)
	w.Commit("Start", files{"a/m/main.tf": "", "a/main.tf": root("acme/widget", "~> 2.4") +
		"variable \"m\" {\n  default = \"./m\"\n}\nmodule \"m\" {\n  source = var.m\n}\n"})
	guessed, named := w.JSON("check", "--offline"), w.JSON("check", "--offline", "--engine", "terraform")
	if severityOf(guessed, "invalid-config") != nil || severityOf(guessed, "unread-module") == nil || !slices.Contains(named.Rules("error"), "invalid-config") {
		t.Errorf("guessed: %v\nnamed: %v", guessed.Findings, named.Findings)
	}
}

func TestCDKTFProjectBesideARootGetsANote(t *testing.T) {
	const note = "app/cdktf.json: the CDKTF project is not checked"
	w := widgets(t, "a 2.4.0 ~> 2.4")
	w.Commit("Add a project", files{"app/cdktf.json": "{}"})
	w.JSON("check").Is(0).Says(note)
	testkit.Contains(t, w.Run("roots").Stdout, note)
}

func TestAtmosMaySetAnyVariable(t *testing.T) {
	const component = "components/terraform/a"
	w := testkit.NewWorld(t)
	w.Commit("Start", files{
		"atmos.yaml":     "components:\n  terraform:\n    base_path: components/terraform\nstacks:\n  base_path: stacks\n",
		"stacks/dev.yml": "vars: {}\n", component + "/m/main.tf": "",
		component + "/main.tofu": testkit.Root() + "variable \"m\" {\n  default = \"./m\"\n}\nmodule \"m\" {\n  source = var.m\n}\n",
	})
	w.JSON("check", "--offline").Checked(component).IsComplete(false)
}
