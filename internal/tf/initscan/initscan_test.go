package initscan

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

const ci = ".github/workflows/ci.yml"

func found(name, content string) []string {
	var lines []string
	for _, init := range WritableInits(fstest.MapFS{name: {Data: []byte(content)}}, []string{name}) {
		line := fmt.Sprint(init.Pos.Line, " ", init.Command)
		if init.Upgrade {
			line += " -upgrade"
		}
		lines = append(lines, line)
	}
	return lines
}

// running is a workflow whose script starts on line 5.
func running(script string) string {
	return "jobs:\n  a:\n    steps:\n      - run: |\n          " + strings.ReplaceAll(script, "\n", "\n          ") + "\n"
}

func TestScripts(t *testing.T) {
	for script, want := range map[string]string{
		"terraform init":                                                    "5 terraform init",
		"terraform init -lockfile=readonly":                                 "",
		`tofu init --lockfile "readonly"`:                                   "",
		"terraform init -lockfile=${{ inputs.mode }}":                       "",
		"terraform init ${{ inputs.ci && '-lockfile=readonly' || '' }}":     "",
		"tofu init -upgrade":                                                "5 tofu init -upgrade",
		"tofu init -upgrade=false":                                          "5 tofu init",
		"terraform init -help":                                              "",
		"terraform -chdir=${{ matrix.dir }} init":                           "5 terraform init",
		"cd init && ./bin/terraform \\\n  init \\\n  -input=false":          "6 terraform init",
		"terraform init \\\n  -lockfile=readonly":                           "",
		"# terraform init\necho terraform init\necho 'then\ntofu init'":     "",
		"cat <<EOF\nterraform init\nEOF\ntofu init":                         "8 tofu init",
		"terraform plan -out init":                                          "",
		"git init; tflint --init; terraform-docs init":                      "",
		"for d in */; do\n  (cd $d && terraform init) || exit\ndone":        "6 terraform init",
		"out=$(terraform init 2>&1)":                                        "5 terraform init",
		"echo ${{\n  github.sha }}\nterraform init":                         "7 terraform init",
		"TF_CLI_ARGS_init=-lockfile=readonly terraform init\ntofu init":     "6 tofu init",
		"env TF_CLI_ARGS=-lockfile=readonly terraform init":                 "",
		"export TF_CLI_ARGS_init='-no-color -lockfile=readonly'\ntofu init": "",
		"args=(-lockfile=readonly)\nterraform init \"${args[@]}\"":          "",
		"timeout 5m terraform init":                                         "5 terraform init",
		"terramate run --changed -- tofu init":                              "5 tofu init",
		"find terraform -name x -execdir terraform init \\;":                "5 terraform init",
		"terragrunt run --all --working-dir live -- init":                   "5 terragrunt init",
		"terragrunt run-all init -lockfile=readonly":                        "",
		"terragrunt --non-interactive plan -out init":                       "",
		"if ($x -eq 1) {\nterraform.exe init\n}":                            "6 terraform init",
		"tofu init -upgrade\ntofu providers lock -platform=linux_amd64":     "5 tofu init -upgrade",
		strings.Repeat("(", 20_000) + "terraform init":                      "",
	} {
		if got := strings.Join(found(ci, running(script)), "; "); got != want {
			t.Errorf("%.80s: found %q, want %q", script, got, want)
		}
	}
}

func TestWorkflows(t *testing.T) {
	const workflow = `name: init
env:
  TF_CLI_ARGS_init: -lockfile=readonly
jobs:
  inherits:
    steps:
      - run: terraform init
      - run: terraform init -upgrade
      - env: {TF_CLI_ARGS_init: ""}
        run: "tofu init"
  overrides:
    env:
      TF_CLI_ARGS_init: -no-color
    steps:
      - {name: init é, run: &shared terraform init}
      - run: *shared
      - run: >- # init
          cd init &&
          tofu
          init
      - shell: python
        run: terraform init
      - run: echo "TF_CLI_ARGS_init=-lockfile=readonly" >> "$GITHUB_ENV"
      - run: terraform init
  by-name:
    env:
      TF_CLI_ARGS_init: ""
      FLAGS: -lockfile=readonly
    steps:
      - run: terraform init $FLAGS
      - run: terraform init ${{ env.FLAGS }}
`
	want := []string{"8 terraform init -upgrade", "10 tofu init", "15 terraform init", "20 tofu init"}
	for _, content := range []string{workflow, "\uFEFF" + strings.ReplaceAll(workflow, "\n", "\r\n")} {
		if diff := cmp.Diff(want, found(ci, content)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestWhichFilesCount(t *testing.T) {
	const action = "runs:\n  using: composite\n  steps:\n    - run: terraform init\n      shell: bash\n"
	for name, want := range map[string]int{"tools/setup/action.yaml": 1, "action.yml": 1, "docs/ci.yml": 0, ".github/workflows/old/ci.yml": 0} {
		if got := found(name, action); len(got) != want {
			t.Errorf("%s: found %q", name, got)
		}
	}
}

func FuzzWritableInits(f *testing.F) {
	f.Add(running("A=(1 2) env B=$A terraform -chdir=${{ a }} \\\n init >> $GITHUB_ENV"))
	f.Add("env: &e {TF_CLI_ARGS: a}\njobs: {a: &j {env: *e, steps: [{run: 'tofu init'}]}, b: *j}")
	f.Fuzz(func(t *testing.T, content string) {
		for _, init := range scan(ci, []byte(content)) {
			if init.Pos.Line < 1 || init.Pos.Line > len(content) {
				t.Errorf("no such line: %v", init)
			}
		}
	})
}
