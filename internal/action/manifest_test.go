package action_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const projectTop = "../.."

type declaration struct{ Description, Default string }

type manifest struct {
	Inputs, Outputs map[string]declaration
	Runs            struct {
		Entrypoint string
		Args       []string
	}
}

func readManifest(t *testing.T) (m manifest) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(t, projectTop+"/action.yml")), &m); err != nil {
		t.Fatal(err)
	}
	return m
}

func TestActionYMLHasTheInputsOfTheOptionsTable(t *testing.T) {
	want := map[string]declaration{}
	for _, option := range options.Table() {
		switch {
		case option.Name == "github-token":
			want[option.Name] = declaration{option.Help, "${{ github.token }}"}
		case option.In(options.Input) && option.In(options.Flag):
			want[option.Name] = declaration{Description: option.Help}
		case option.In(options.Input):
			want[option.Name] = declaration{option.Help, option.Default}
		}
	}
	if diff := cmp.Diff(want, readManifest(t).Inputs); diff != "" {
		t.Errorf("action.yml differs from the table (-table +action.yml):\n%s", diff)
	}
}

func TestEveryOutputIsDocumented(t *testing.T) {
	_, section, _ := strings.Cut(readFile(t, projectTop+"/docs/action.md"), "## Outputs")
	for name := range readManifest(t).Outputs {
		if !strings.Contains(section, "`"+name+"`") {
			t.Errorf("docs/action.md lacks the output %s", name)
		}
	}
}

var (
	yamlBlock  = regexp.MustCompile("(?ms)^```ya?ml\n(.*?)^```")
	thisAction = regexp.MustCompile(`uses: org/lock-guard@\S+`)
)

// documentedWorkflows returns the workflows of the README and the docs by a
// name that tells their place. They use the action in this folder.
func documentedWorkflows(t *testing.T) map[string]string {
	pages, _ := filepath.Glob(projectTop + "/docs/*.md")
	top, _ := filepath.Glob(projectTop + "/*.md")
	workflows := map[string]string{}
	for _, page := range append(pages, top...) {
		text := readFile(t, page)
		for _, match := range yamlBlock.FindAllStringSubmatchIndex(text, -1) {
			block, line := text[match[2]:match[3]], strings.Count(text[:match[2]], "\n")
			name := filepath.Base(page) + "-" + strconv.Itoa(line)
			var parsed yaml.Node
			if err := yaml.Unmarshal([]byte(block), &parsed); err != nil {
				t.Errorf("%s: %v", name, err)
			}
			if strings.Contains(block, "\njobs:") {
				workflows[".github/workflows/"+name+".yml"] = thisAction.ReplaceAllString(block, "uses: ./")
			}
		}
	}
	return workflows
}

func TestDocumentedWorkflowsPassActionlint(t *testing.T) {
	actionlint := enginetest.Program(t, "actionlint")
	workflows := documentedWorkflows(t)
	for name, workflow := range workflows {
		if !strings.Contains(workflow, "permissions:") {
			t.Errorf("%s does not limit its permissions", name)
		}
	}
	project := gittest.Init(t)
	project.Write(workflows)
	project.Write(map[string]string{"action.yml": readFile(t, projectTop+"/action.yml"), "Dockerfile": ""})
	project.Write(map[string]string{".github/actionlint.yaml": readFile(t, projectTop+"/.github/actionlint.yaml")})
	lint := func() (string, error) {
		command := exec.Command(actionlint, "-no-color")
		command.Dir = project.Dir
		out, err := command.CombinedOutput()
		return string(out), err
	}
	if out, err := lint(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, workflow := range workflows {
		project.Write(map[string]string{name: strings.ReplaceAll(workflow, " mode: ", " mood: ")})
	}
	if out, _ := lint(); !strings.Contains(out, `input "mood" is not defined`) {
		t.Errorf("actionlint did not hold the workflows against action.yml:\n%s", out)
	}
}
