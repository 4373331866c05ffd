package discover

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// settingTest is a change to a project, and each unread place that follows, as "ROOT FILE:LINE".
type settingTest struct {
	files tree
	want  []string
}

func runSettings(t *testing.T, project tree, tests map[string]settingTest) {
	t.Helper()
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(project)
			maps.Copy(files, test.files)
			var got []string
			for _, root := range files.find(t, View{}).Roots {
				for _, problem := range root.Module.Unread {
					got = append(got, root.Path+" "+problem.Pos.String())
					if !slices.Contains(root.Reads, problem.Pos.File) {
						t.Errorf("the reads of %s lack %s", root.Path, problem.Pos.File)
					}
				}
			}
			slices.Sort(got)
			if diff := cmp.Diff(test.want, slices.Compact(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

const atmosConfig = "components: {terraform: {base_path: c}}\n"

func TestAtmosSettings(t *testing.T) {
	manifest := func(text string) tree { return tree{"stacks/a.yaml": text} }
	vpc := func(settings string) tree { return manifest("components: {terraform: {vpc: {" + settings + "}}}") }
	one, both := []string{"c/vpc stacks/a.yaml:1"}, []string{"c/dns stacks/a.yaml:1", "c/vpc stacks/a.yaml:1"}
	runSettings(t, tree{"atmos.yaml": atmosConfig, "c/vpc/main.tf": resource, "c/dns/main.tf": resource}, map[string]settingTest{
		"ordinary settings":           {files: vpc("vars: !include a.yaml, backend: {s3: {}}, providers: {aws: {region: a}, aws.b: {}}, required_version: '1'")},
		"a provider for all":          {files: manifest("terraform: {providers: {aws: {region: '{{ .vars.region }}'}}}")},
		"a new provider":              {vpc("providers: {tls: {}}"), one},
		"a new provider for all":      {manifest("overrides: {providers: {tls: {}}}"), both},
		"a provider's version":        {vpc("providers: {aws: [{version: '5'}]}"), one},
		"included providers":          {vpc("providers: !include a.yaml"), one},
		"required_providers":          {vpc("required_providers: {aws: {source: a/b}}"), one},
		"a remote import of settings": {tree{"atmos.yaml": atmosConfig + "\nimport: ['https://example.test/a.yaml']"}, []string{"c/dns atmos.yaml:1", "c/vpc atmos.yaml:1"}},
		"generated notes":             {files: vpc(`generate: {README.md: 'module "a" {}'}`)},
		"a generated pin":             {vpc("generate: {v.tf: {terraform: {required_providers: {a: '1'}}}}"), one},
		"a generated call":            {vpc(`generate: {m.tf: 'module "a" {}'}`), one},
		"a generated lock":            {vpc("generate: {.terraform.lock.hcl: a}"), one},
		"a source":                    {vpc("source: {uri: a}"), one},
		"a source's defaults":         {files: manifest("terraform: {source: {ttl: 1h}}")},
		"a source with no folder":     {manifest("components: {terraform: {db: {source: a}}}"), []string{"c/db stacks/a.yaml:1"}},
		"a work folder":               {vpc("provision: {workdir: {enabled: true}}"), one},
		"no work folder":              {files: vpc("provision: {workdir: {enabled: false}}")},
		"a command before":            {vpc("hooks: {a: {kind: command, events: [before.terraform.plan]}}"), one},
		"harmless hooks":              {files: vpc("hooks: {a: {kind: command, events: [after.terraform.apply]}, b: {kind: tflint}}")},
		"a remote import":             {manifest("import: [catalog/a, 'https://example.test/a.yaml']"), both},
		"inheritance": {
			manifest("components: {terraform: {base: {required_providers: {a: {}}}, main: {metadata: {component: vpc, inherits: [base, main]}}}}"), one,
		},
		"a template": {
			manifest("{{ if .a }}\ncomponents: {terraform: {vpc: {source: {{ .b }} }}}\n{{ end }}"), []string{"c/vpc stacks/a.yaml:2"},
		},
		"an included component":         {manifest("components: {terraform: {vpc: !include a.yaml }}"), both},
		"a computed name":               {manifest("components: {terraform: { {{ .a }}: {required_providers: {a: {}}}}}"), both},
		"an unparsed, harmless file":    {files: manifest("vars: [")},
		"an unparsed file that matters": {manifest("providers: ["), both},
		"a stack's own lock":            {tree{"c/vpc/.dev-vpc.terraform.lock.hcl": ""}, []string{"c/vpc c/vpc/.dev-vpc.terraform.lock.hcl:1"}},
		"a committed copy":              {files: tree{"c/vpc/component.yaml": "", "vendor.yaml": "spec: {sources: [{targets: [c/dns, stacks/b]}]}"}},
		"only additions to a copy":      {tree{"c/db/component.yaml": "", "c/db/override.tf": configured}, []string{"c/db c/db/component.yaml:1"}},
		"copies that are not committed": {
			tree{"c/db/component.yaml": "", "vendor.yaml": "spec: {sources: [{component: eks, targets: ['c/{{ .Component }}', c/vpc/mixin.tf]}]}"},
			[]string{"c/db c/db/component.yaml:1", "c/eks vendor.yaml:1", "c/vpc vendor.yaml:1"},
		},
	})
}

func TestTerramateSettings(t *testing.T) {
	generate := func(name, arguments, content string) string {
		return "generate_hcl \"" + name + "\" {\n" + arguments + "\ncontent {\n" + content + "}\n}\n"
	}
	top := func(text string) tree { return tree{"gen.tm.hcl": text} }
	both := []string{"a gen.tm.hcl:1", "b gen.tm.hcl:1"}
	const condition = "condition = global.x"
	runSettings(t, tree{"a/stack.tm": "stack {}", "a/main.tf": resource, "b/stack.tm": "stack {}", "b/main.tf": resource}, map[string]settingTest{
		"committed output":                      {files: top(generate("main.tf", "", pins))},
		"output that is ignored":                {top(generate("p.tf", "", pins)), both},
		"a backend":                             {files: top(generate("b.tf", "lets {}", backend))},
		"another kind of file":                  {files: top("generate_file \"a.txt\" {}\n")},
		"text":                                  {top("generate_file \"a.tf\" {}\n"), both},
		"a lock":                                {top("generate_file \".terraform.lock.hcl\" {}\n"), both},
		"one path from the top":                 {top("generate_file \"/a/p.tf\" {\ncontext = root\n}\n"), both[:1]},
		"switched off":                          {files: top(generate("p.tf", "condition = false", pins))},
		"not inherited":                         {files: top(generate("p.tf", "inherit = false", pins))},
		"a condition, with nothing committed":   {top(generate("p.tf", condition, pins)), both},
		"a condition that another stack meets":  {files: tree{"gen.tm.hcl": generate("p.tf", condition, pins), "a/p.tf": ""}},
		"a filter, with other output committed": {files: top(generate("p.tf", "stack_filter {}", pins) + generate("main.tf", "", backend))},
		"an import": {
			tree{"a/i.tm": "import {\nsource = \"/lib/*.hcl\"\n}\n", "lib/p.hcl": generate("p.tf", "", pins) + "import {\nsource = \"p.hcl\"\n}\n"}, []string{"a lib/p.hcl:1"},
		},
		"a template":                    {tree{"a/p.tf.tmgen": "", "b/main.tf.tmgen": ""}, []string{"a a/p.tf.tmgen:1"}},
		"a stack that is all generated": {tree{"c/stack.tm": generate("m.tf", "", resource) + "stack {}\n"}, []string{"c c/stack.tm:1"}},
		"a file that does not parse":    {top("{"), both},
	})
}

func TestTerraspaceSettings(t *testing.T) {
	runSettings(t, tree{"config/app.rb": "", "app/stacks/a/main.tf": resource}, map[string]settingTest{
		"harmless settings": {files: tree{
			"config/hooks/terraform.rb": "# before(\"init\")\nafter(\"apply\", execute: \"make build\")",
			"config/args/terraform.rb":  `command("init", args: ["-reconfigure"])`, "Terrafile": `mod "s3"` + "\n" + `stack "a"`,
		}},
		"a hook before init": {tree{"config/hooks/terraform.rb": "\nbefore(\"plan\", \"init\",\n execute: \"a\")"}, []string{"app/stacks/a config/hooks/terraform.rb:2"}},
		"a stack's build hook": {
			tree{"app/stacks/a/config/hooks/terraspace.rb": "after :build, execute: A"}, []string{"app/stacks/a app/stacks/a/config/hooks/terraspace.rb:1"},
		},
		"init -upgrade":   {tree{"config/args/terraform.rb": `command("init", args: ["-upgrade"])`}, []string{"app/stacks/a config/args/terraform.rb:1"}},
		"a bundled stack": {tree{"Terrafile": `stack "b", source: "a"`}, []string{"vendor/stacks/b Terrafile:1"}},
	})
}

func TestVariablesThatAWrapperSetsAreUnknown(t *testing.T) {
	for name, files := range map[string]tree{
		"Atmos":      {"atmos.yaml": atmosConfig, "c/a/main.tf": resource},
		"Terraspace": {"config/app.rb": "", "app/stacks/a/main.tf": resource},
	} {
		if !files.find(t, View{}).Roots[0].Module.OpenInputs {
			t.Errorf("%s passes no variables", name)
		}
	}
}
