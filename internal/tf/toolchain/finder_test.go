package toolchain

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/tf/provider"
)

type files map[string]string

func (f files) setup(dir string) *Setup {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return NewFinder(fsys, slices.Sorted(maps.Keys(f))).For(dir)
}

func describe(pins []Pin) (lines []string) {
	for _, pin := range pins {
		lines = append(lines, fmt.Sprint(pin.Pos, " ", pin.Version))
	}
	return lines
}

func utf16(text string) string {
	encoded := "\xff\xfe"
	for _, r := range text {
		encoded += string(r) + "\x00"
	}
	return encoded
}

func TestVersionFilesAsPeopleSaveThem(t *testing.T) {
	for _, tc := range []struct {
		name, text string
		// line is 0 if the file has no pin.
		line int
	}{
		{".terraform-version", "1.5.7", 1},
		{".terraform-version", "v1.5.7\r\n", 1},
		{".terraform-version", "\uFEFF# Ask the platform team.\n\n  1.5.7 # LTS\n", 3},
		{".terraform-version", "latest", 0},
		{".terraform-version", "latest:^1.5.7", 0},
		{".terraform-version", "min-required", 0},
		{".terraform-version", "~> 1.5.7", 0},
		{".terraform-version", "1.5", 0},
		{".terraform-version", "", 0},
		{".tool-versions", "terraform-docs 0.19.0\r\nterraform\t1.5.7 1.9.0 # both\r\n", 2},
		{".tool-versions", "# terraform 1.9.0\nterraform v1.5.7\n", 2},
		{".tool-versions", "terraform system 1.5.7\n", 0},
		{".tool-versions", "terraform ref:v1.5.7\n", 0},
		{".tool-versions", "opentofu 1.5.7\nterragrunt 1.5.7\n", 0},
		{"mise.toml", "[env]\nterraform = \"1.9.0\"\n[tools]\nterraform = '1.5.7' # LTS\n", 4},
		{".mise.toml", "[tools]\r\n\"aqua:hashicorp/terraform\" = [\"1.5.7\", \"1.9.0\"]\r\n", 2},
		{".config/mise/config.toml", "[tools.terraform]\nos = [\"linux\"]\nversion = \"1.5.7\"\n", 3},
		{".config/mise/conf.d/iac.toml", "[tools]\nterraform = \"1.5.7\"\n", 2},
		{"conf.d/iac.toml", "[tools]\nterraform = \"1.5.7\"\n", 0},
		{"mise/config.toml", "tools.terraform = { version = \"v1.5.7\" }\n", 1},
		{"mise.toml", "[tools]\nterraform = \"1.5\"\n", 0},
		{"mise.toml", "[tools]\nterraform = \"{{ env.VERSION }}\"\n", 0},
		{"old.terraform-version", "1.5.7", 0},
	} {
		setup := files{tc.name: tc.text}.setup("envs/prod")
		var want []string
		if tc.line > 0 {
			want = []string{fmt.Sprintf("%s:%d 1.5.7", tc.name, tc.line)}
		}
		if got := describe(setup.Governing(provider.Terraform)); !slices.Equal(got, want) || len(setup.Problems()) > 0 {
			t.Errorf("%s with %q: pins %q, want %q; problems: %v", tc.name, tc.text, got, want, setup.Problems())
		}
	}
}

func TestWhichPinGoverns(t *testing.T) {
	project := "projects:\n- dir: ./envs/prod/\n  terraform_version: v1.7.0\n- {dir: envs, terraform_version: 1.1.0}\n"
	for name, tc := range map[string]struct {
		files files
		want  []string
	}{
		"the nearest":                {files{".terraform-version": "1.5.7", "envs/.terraform-version": "1.6.0"}, []string{"envs/.terraform-version:1 1.6.0"}},
		"past one for other tools":   {files{".tool-versions": "terraform 1.5.7", "envs/.tool-versions": "nodejs 22.0.0"}, []string{".tool-versions:1 1.5.7"}},
		"not past one that is loose": {files{".terraform-version": "1.5.7", "envs/.terraform-version": "latest"}, nil},
		"not a sibling's":            {files{"envs/dev/.terraform-version": "1.5.7"}, nil},
		"two in one folder":          {files{".terraform-version": "1.5.7", ".tool-versions": "terraform 1.6.0"}, []string{".terraform-version:1 1.5.7", ".tool-versions:1 1.6.0"}},
		"a project":                  {files{".terraform-version": "1.5.7", "atlantis.yaml": project}, []string{"atlantis.yaml:3 1.7.0"}},
		"a project and its own file": {files{"envs/prod/.terraform-version": "1.5.7", "atlantis.yaml": project}, []string{"atlantis.yaml:3 1.7.0", "envs/prod/.terraform-version:1 1.5.7"}},
		"a project's anchor":         {files{"atlantis.yaml": "projects:\n- &all\n  dir: a\n  terraform_version: 1.7.0\n- <<: *all\n  dir: envs/prod\n"}, []string{"atlantis.yaml:4 1.7.0"}},
		"the other engine's project": {files{"atlantis.yaml": "projects:\n- {dir: envs/prod, terraform_version: 1.7.0, terraform_distribution: opentofu}\n"}, nil},
	} {
		if got := describe(tc.files.setup("envs/prod").Governing(provider.Terraform)); !slices.Equal(got, tc.want) {
			t.Errorf("%s: %q, want %q", name, got, tc.want)
		}
	}
}

func TestPinsInWorkflows(t *testing.T) {
	const name = ".github/workflows/ci.yml"
	step := func(value string) string {
		return "    steps:\n      - uses: hashicorp/setup-terraform@v3\n        with:\n          terraform_version: " + value + "\n"
	}
	for text, want := range map[string]string{
		"jobs:\n  a:\n" + step("1.5.7"): "[" + name + ":6 1.5.7] true",
		"env:\n  TF: 1.9.0\njobs:\n  a:\n    env: {TF: '1.5.7'}\n" + step("${{ env.TF }}"):   "[" + name + ":5 1.5.7] true",
		"jobs:\n  a:\n" + step("${{ matrix.version }}"):                                      "[] false",
		"jobs:\n  b:\n    env: {TF: 1.9.0}\n  a:\n" + step("${{ env.TF }}"):                  "[] false",
		"jobs:\n  a:\n" + step("latest"):                                                     "[] true",
		"jobs:\n  a:\n    steps:\n      - run: echo hashicorp/setup-terraform@v3\n# 1.5.7\n": "[] true",
	} {
		pins, areAll := files{name: text}.setup(".").InWorkflows(provider.Terraform)
		if got := fmt.Sprint(describe(pins), areAll); got != want {
			t.Errorf("%s\ngives %s, want %s", text, got, want)
		}
	}
}

func TestAFileThatDoesNotParseIsAProblem(t *testing.T) {
	for name, text := range map[string]string{
		".terraform-version": utf16("1.5.7\r\n"),
		"mise.toml":          "[tools\nterraform = 1", "atlantis.yaml": "projects: [terraform_version", ".github/workflows/a.yml": "\t- uses: hashicorp/setup-terraform@v3",
	} {
		problems := files{name: text}.setup("prod").Problems()
		if len(problems) != 1 || problems[0].Pos.File != name {
			t.Errorf("%s: %v", name, problems)
		}
	}
}

func TestTheKeyChangesOnlyWithAPin(t *testing.T) {
	keyOf := func(text string) string { return files{".tool-versions": text}.setup("prod").Key() }
	if keyOf("terraform 1.5.7") != keyOf("nodejs 22.0.0\nterraform v1.5.7") || keyOf("terraform 1.5.7") == keyOf("terraform 1.5.6") {
		t.Error("the key does not follow the pin")
	}
}
