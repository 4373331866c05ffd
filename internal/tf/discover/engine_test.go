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

func TestWithNoSignWhatIsInstalledDecides(t *testing.T) {
	type installed = map[provider.Engine]bool
	type choice struct {
		engine provider.Engine
		basis  Basis
	}
	terraform, tofu := choice{provider.Terraform, Guessed}, choice{provider.OpenTofu, Guessed}
	for name, tc := range map[string]struct {
		onPath      installed
		plain, unit choice
	}{
		"another machine": {nil, terraform, choice{provider.Terraform, Undecided}},
		"neither":         {installed{}, terraform, terraform},
		"terraform":       {installed{provider.Terraform: true}, terraform, terraform},
		"tofu":            {installed{provider.OpenTofu: true}, tofu, tofu},
		"both":            {installed{provider.Terraform: true, provider.OpenTofu: true}, terraform, tofu},
	} {
		files := fstest.MapFS{"named/.terraform-version": {}, "named/terragrunt.hcl": {}, "plain/main.tf": {}, "unit/terragrunt.hcl": {}}
		request := Request{OnPath: tc.onPath}
		r := newRepository(t.Context(), files, slices.Sorted(maps.Keys(files)), request)
		if err := r.readFolders(t.Context(), request); err != nil {
			t.Fatal(err)
		}
		chooser := newEngineChooser(t.Context(), r, request)
		for dir, want := range map[string]choice{"plain": tc.plain, "unit": tc.unit, "named": {provider.Terraform, BySign}} {
			f := r.byPath[dir]
			chooser.choose(f)
			if got := (choice{f.engine, f.basis}); got != want {
				t.Errorf("%s, %s: %v, want %v", name, dir, got, want)
			}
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
			"a version file beats a twin":       {root + "/main.tofu": backend, ".terraform-version": ""},
			"a project beats a twin":            {root + "/main.tofu": backend, "atlantis.yaml": "projects:\n- {dir: envs/prod, terraform_distribution: terraform}\n"},
			"an action block beats the lock":    {root + lock: tofuEntry, root + "/a.tf": "action \"a_b\" \"c\" {}\n"},
			"a child's syntax is no sign":       {root + "/a.tf": calls("../../m"), "m/a.tf": "language {}\n"},
			"a .tofu file's syntax is no more":  {root + lock: terraformEntry, root + "/main.tofu": "language {}\n" + backend},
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
			"a twin, and nothing else":            {root + "/main.tofu": backend},
			"a language block beats the lock":     {root + lock: terraformEntry, root + "/a.tf": "language {}\n"},
			"state encryption beats the lock":     {root + lock: terraformEntry, root + "/a.tf": "terraform {\n  encryption {}\n}\n"},
			"a provider's for_each":               {".terraform-version": "", root + "/a.tf": "provider \"a\" {\n  for_each = var.b\n}\n"},
			"a wrapper's binary beats the lock":   {root + lock: terraformEntry, root + "/terragrunt.hcl": `terraform_binary = "tofu"`},
			"a project of Atlantis's":             {"atlantis.yaml": "projects:\n- {dir: envs/prod, terraform_distribution: opentofu}\n"},
			"a version file":                      {".opentofu-version": "", "b" + lock: terraformEntry},
			"asdf":                                {".tool-versions": "nodejs 22\r\nopentofu 1.9.0\r\n"},
			"mise":                                {"envs/mise.toml": "[tools]\n\"aqua:opentofu/opentofu\" = \"1\"\n"},
			"version files for both":              {".tool-versions": "terraform 1\nopentofu 1\n", "b" + lock: tofuEntry},
			"the nearest locks":                   {"envs/dev" + lock: tofuEntry, "a" + lock: terraformEntry, "b" + lock: terraformEntry},
			"the workflows":                       {".github/workflows/ci.yml": "jobs: {a: {steps: [uses: opentofu/setup-opentofu@v1]}}"},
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

func FuzzScanLock(f *testing.F) {
	f.Add(terraformHeader + terraformEntry)
	f.Add("<<<<<<<\r\nprovider\t\"")
	f.Fuzz(func(t *testing.T, src string) {
		if byHosts, _ := scanLock([]byte(src + "\n" + tofuEntry)); byHosts == provider.Terraform {
			t.Error("an entry on OpenTofu's host was overlooked")
		}
	})
}
