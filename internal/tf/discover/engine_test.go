package discover

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	terraformHeader = "# This file is maintained automatically by \"terraform init\".\n"
	tofuHeader      = "# This file is maintained automatically by \"tofu init\".\n"
	terraformEntry  = "provider \"registry.terraform.io/acme/a\" {\n}\n"
	tofuEntry       = "provider \"registry.opentofu.org/acme/a\" {\n}\n"
)

func spelling(engine provider.Engine) string {
	return "terraform {\n  required_providers {\n    a = { source = \"" + string(engine.DefaultHost()) + "/acme/a\" }\n  }\n}\n"
}

func TestAGuessedEngineIsRecorded(t *testing.T) {
	r := newRepository(t.Context(), fstest.MapFS{}, []string{"guessed/main.tf", "named/.terraform-version", "named/main.tf"}, Request{})
	chooser := newEngineChooser(t.Context(), r, Request{})
	for dir, want := range map[string]bool{"guessed": true, "named": false} {
		f := r.byPath[dir]
		if chooser.choose(f); f.engine != provider.Terraform || f.engineGuessed != want {
			t.Errorf("%s: engine = %q, guessed = %t", dir, f.engine, f.engineGuessed)
		}
	}
}

func TestEngines(t *testing.T) {
	const root = "envs/prod"
	for want, cases := range map[provider.Engine]map[string]tree{
		provider.Terraform: {
			"no evidence":                       {},
			"the lock beats the rest":           {root + lock: terraformEntry, root + "/a.tofu": "", ".opentofu-version": ""},
			"hosts beat the header":             {root + lock: tofuHeader + terraformEntry},
			"a child that spells the host":      {root + lock: terraformHeader + tofuEntry, root + "/a.tf": calls("../../m"), "m/a.tf": spelling(provider.OpenTofu)},
			"a unit's source that spells it":    {root + lock: terraformHeader + tofuEntry, root + "/terragrunt.hcl": builtFrom("../../m"), "m/a.tf": spelling(provider.OpenTofu)},
			"a remote child that must spell it": {root + lock: terraformHeader + tofuEntry, root + "/a.tf": calls("acme/net/aws")},
			"the nearest version file":          {"envs/.terraform-version": "", ".opentofu-version": "", "b" + lock: tofuEntry},
			"other tools":                       {".tool-versions": "terraform-docs 1\n# opentofu 1\nopentofu-ls 1\n"},
			"a tie of locks":                    {"a" + lock: tofuEntry, "b" + lock: terraformEntry},
		},
		provider.OpenTofu: {
			"hosts":                               {root + lock: terraformHeader + tofuEntry},
			"hosts that no remote child explains": {root + lock: terraformHeader + tofuEntry, root + "/a.tf": calls("acme/net/aws") + resource},
			"a manifest's command":                {"atmos.yaml": "components:\n  terraform: {base_path: envs, command: terraform}\n", "stacks/a.yaml": "components: {terraform: {prod: {command: tofu}}}"},
			"a damaged lock":                      {root + lock: "\uFEFF<<<<<<< HEAD\r\nprovider \"Registry.OpenTofu.org/acme/a\" {\r\n=======\r\n"},
			"both hosts":                          {root + lock: tofuHeader + tofuEntry + terraformEntry},
			"a host that is spelt out":            {root + lock: tofuHeader + terraformEntry, root + "/a.tf": spelling(provider.Terraform)},
			"private hosts":                       {root + lock: tofuHeader + "provider \"example.test/acme/a\" {}\n"},
			"a linked lock":                       {root + lock: "-> ../../lock", "lock": tofuEntry},
			"a .tofu file":                        {root + "/a.tofu": "", ".terraform-version": ""},
			"a version file":                      {".opentofu-version": "", "b" + lock: terraformEntry},
			"asdf":                                {".tool-versions": "nodejs 22\r\nopentofu 1.9.0\r\n"},
			"mise":                                {"envs/mise.toml": "[tools]\n\"aqua:opentofu/opentofu\" = \"1\"\n"},
			"version files for both":              {".tool-versions": "terraform 1\nopentofu 1\n", "b" + lock: tofuEntry},
			"the nearest locks":                   {"envs/dev" + lock: tofuEntry, "a" + lock: terraformEntry, "b" + lock: terraformEntry},
			"the workflows":                       {".github/workflows/ci.yml": "- uses: opentofu/setup-opentofu@v1"},
			"terraform_binary":                    {root + "/terragrunt.hcl": `terraform_binary = "tofu"`, ".terraform-version": ""},
			"a unit's source":                     {root + "/terragrunt.hcl": builtFrom("../../src"), "src/main.tofu": ""},
			"Atmos's command":                     {"atmos.yaml": "components:\n  terraform: {base_path: envs, command: tofu}\n"},
		},
	} {
		for name, more := range cases {
			files := tree{root + "/main.tf": backend}
			maps.Copy(files, more)
			if got := files.find(t, View{Paths: []string{root}}).Roots[0]; got.Engine != want || got.Module.Engine != want {
				t.Errorf("%s: engine = %q, want %q", name, got.Engine, want)
			}
		}
	}
}

func TestAFolderNamedForOpenTofu(t *testing.T) {
	if got := (tree{"stacks/opentofu/a/main.tf": backend}).find(t, View{}).Roots[0].Engine; got != provider.OpenTofu {
		t.Errorf("engine = %q", got)
	}
}

func TestTheUsersEngineWins(t *testing.T) {
	request := View{Policy: func(string) Policy { return Policy{Engine: provider.OpenTofu} }}
	if got := (tree{"a/main.tf": "", "a" + lock: terraformEntry}).find(t, request).Roots[0].Engine; got != provider.OpenTofu {
		t.Errorf("engine = %q", got)
	}
}

func TestVersionFilesAreRecorded(t *testing.T) {
	files := tree{"a/main.tf": backend, "a/.tool-versions": "go 1", ".opentofu-version": ""}
	if got := files.find(t, View{}).Roots[0].Reads; !slices.Equal(got, []string{".opentofu-version", "a/.tool-versions"}) {
		t.Errorf("reads = %q", got)
	}
}

func FuzzScanLock(f *testing.F) {
	f.Add(terraformHeader + terraformEntry)
	f.Add("<<<<<<<\r\nprovider\t\"")
	f.Fuzz(func(t *testing.T, src string) {
		if byHosts, _ := scanLock([]byte(src + "\n" + tofuEntry)); byHosts == provider.Terraform {
			t.Error("an entry on OpenTofu's host was overlooked")
		}
	})
}
