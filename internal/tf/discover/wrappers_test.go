package discover

import (
	"fmt"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const includesParent = "include {\n  path = find_in_parent_folders()\n}\n"

func TestWrapperLayouts(t *testing.T) {
	runLayouts(t, map[string]layoutTest{
		"Terragrunt": {
			files: tree{
				"live/terragrunt.hcl": "", "live/a/terragrunt.hcl": includesParent + builtFrom("../../src"),
				"live/a/b/terragrunt.hcl.json": "{}", "live/c/terragrunt.hcl": builtFrom("git::../..//old?ref=v1"),
				"src/main.tf": backend, "src" + lock: "", "old/main.tf": backend, "modules/m/main.tf": backend,
				"live/a/.terragrunt-cache/x/terragrunt.hcl": "", "fixtures/terragrunt.hcl": "",
			},
			want: []string{
				"?terragrunt fixtures: has terragrunt.hcl, but no lock, and is under fixtures",
				"+terragrunt live/a: has terragrunt.hcl", "+terragrunt live/a/b: has terragrunt.hcl.json", "+terragrunt live/c: has terragrunt.hcl",
				"?modules/m: has a backend block, but is under modules beside Terragrunt units",
				"live: holds Terragrunt settings for other units",
				"old: is the source of the Terragrunt unit live/c", "src: is the source of the Terragrunt unit live/a",
			},
		},
		"a Terragrunt parent that hands its source down": {
			files: tree{"terragrunt.hcl": builtFrom("tfr:///a/b/c"), "a/terragrunt.hcl": includesParent},
			want:  []string{"+terragrunt a: has terragrunt.hcl", ".: holds Terragrunt settings for other units"},
		},
		"what Terragrunt units are made from": {
			files: tree{
				"env/terragrunt.hcl": "generate \"p\" {\n  path = \"p.tf\"\n  contents = file(\"../parts/aws.tf\")\n}\n",
				"env/variables.tf":   "", "env" + lock: "", "env/a/terragrunt.hcl": includesParent, "parts/aws.tf": configured,
			},
			want: []string{
				"+terragrunt env/a: has terragrunt.hcl",
				"env: holds Terragrunt settings for other units", "parts: has no lock, and Terragrunt copies its files for env",
			},
		},
		"broken Terragrunt files": {
			files: tree{"terragrunt.hcl": "{", "a/terragrunt.hcl": includesParent, "b/terragrunt.hcl": "{", "b/c/terragrunt.hcl": ""},
			want: []string{
				"+terragrunt a: has terragrunt.hcl", "+terragrunt b: has terragrunt.hcl", "+terragrunt b/c: has terragrunt.hcl",
				".: holds Terragrunt settings for other units",
			},
		},
		"Terramate": {
			files: tree{
				"modules/a/stack.tm.hcl": "stack {}", "modules/a/_gen.tf": "", "modules/stack.tm": "stack {}",
				"b/globals.tm": "globals { stack = 1 }", "b/main.tf": "",
			},
			want: []string{"+modules/a: is a Terramate stack", "b: has no resources or module calls"},
		},
		"Terraspace": {
			files: tree{
				"x/config/app.rb": "", "x/config/terraform/backend.tf": backend, "x/app/stacks/web/main.tf": "<% if a %>",
				"x/app/stacks/web/test/main.tf": backend, "x/vendor/stacks/web/main.tf": "", "x/vendor/stacks/db/main.rb": "",
				"ruby/config/app.rb": "class App < Hanami::App", "ruby/infra/main.tf": backend,
			},
			want: []string{
				"+ruby/infra: has a backend block",
				"+terraspace x/app/stacks/web: is a Terraspace stack", "+terraspace x/vendor/stacks/db: is a Terraspace stack",
				"x/app/stacks/web/test: is in a Terraspace project but is not a stack",
				"x/config/terraform: is copied into each Terraspace stack", "x/vendor/stacks/web: is hidden by the Terraspace stack x/app/stacks/web",
			},
		},
		"Atmos": {
			files: tree{
				"rootfs/usr/local/etc/atmos/atmos.yaml": "components:\n  terraform:\n    base_path: parts\n",
				"parts/eks/cluster/main.tf":             resource, "parts/eks/modules/a/main.tf": configured, "mixins/provider.tf": configured,
			},
			want: []string{
				"+parts/eks/cluster: is an Atmos component",
				"mixins: is in an Atmos project but is not a component", "parts/eks/modules/a: is under modules",
			},
		},
		"roots beside Atmos's components": {
			files: tree{"atmos.yaml": "", "components/terraform/a/main.tf": resource, "boot/main.tf": backend, "old/main.tf": resource, "old" + lock: ""},
			want:  []string{"+boot: has a backend block", "+components/terraform/a: is an Atmos component", "+old: has a lock"},
		},
		"an Atmos base path from the environment": {
			files: tree{"atmos.yaml": "base_path: !env BASE", "infra/components/terraform/a/main.tf": resource},
			want:  []string{"+infra/components/terraform/a: is an Atmos component"},
		},
		"an Atmos base path at the top": {
			files: tree{"conf/atmos.yaml": "base_path: !repo-root", "components/terraform/a/main.tf": resource},
			want:  []string{"+components/terraform/a: is an Atmos component"},
		},
		"an imported Atmos setting": {
			files: tree{"atmos.yaml": "import: [conf/*]", "conf/a.yaml": "components: {terraform: {base_path: parts}}", "parts/a/main.tf": resource},
			want:  []string{"+parts/a: is an Atmos component"},
		},
		"an atmos.yaml that does not parse": {
			files: tree{"atmos.yaml": "a: [", "components/terraform/a/main.tf": resource, "parts/b/main.tf": resource},
			want: []string{
				"+components/terraform/a: is an Atmos component", "?parts/b: may be an Atmos component: atmos.yaml does not tell where they are",
			},
		},
		"an atmos.yaml without components": {
			files: tree{"atmos.yaml": "", "infra/main.tf": backend}, want: []string{"+infra: has a backend block"},
		},
	})
}

func TestSeedLocks(t *testing.T) {
	const stack, builds = "app/stacks/web", ".terraspace-cache/us-east-1/"
	terraspace := func(locks ...string) tree {
		files := tree{"config/app.rb": "", stack + "/main.tf": ""}
		for _, dir := range locks {
			files[dir+lock] = ""
		}
		return files
	}
	for want, files := range map[string]tree{
		":false": terraspace(stack, builds+"dev/stacks/web"),
		builds + "dev/stacks/web" + lock + ":false":  terraspace(builds+"dev/stacks/web", builds+"prod/stacks/db"),
		builds + "prod/stacks/web" + lock + ":false": terraspace(builds+"dev/stacks/web", builds+"prod/stacks/web"),
		"config/terraform" + lock + ":true":          terraspace("config/terraform", builds+"dev/stacks/web"),
		"src" + lock + ":true":                       {"a/terragrunt.hcl": builtFrom("../src"), "src/main.tf": "", "src" + lock: ""},
	} {
		root := files.find(t, View{}).Roots[0]
		if got := fmt.Sprint(root.SeedLock, ":", root.SeedServes); got != want {
			t.Errorf("seed = %q, want %q", got, want)
		}
		if root.SeedServes && !slices.Contains(root.Reads, root.SeedLock) {
			t.Errorf("reads %q lack the seed", root.Reads)
		}
	}
}

func TestTerraspaceRubyIsUnread(t *testing.T) {
	files := tree{"config/app.rb": "", "config/terraform/provider.rb": "", "config/terraform/backend.rb": "", "app/stacks/a/main.tf": "", "app/stacks/a/test/a_spec.rb": ""}
	var unread []string
	for _, problem := range files.find(t, View{}).Roots[0].Module.Unread {
		unread = append(unread, problem.Pos.File)
	}
	if diff := cmp.Diff([]string{"config/terraform/provider.rb"}, unread); diff != "" {
		t.Error(diff)
	}
}
