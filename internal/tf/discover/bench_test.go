package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
)

const benchmarkParent = `locals {
  env = read_terragrunt_config(find_in_parent_folders("env.hcl"))
}
generate "provider" {
  path     = "provider.tf"
  contents = <<EOT
provider "aws" {
  region              = "${local.env.locals.region}"
  allowed_account_ids = ["${get_aws_account_id()}"]
}
EOT
}
inputs = merge(local.env.locals, { key = path_relative_to_include() })
`

func BenchmarkFind(b *testing.B) {
	for layout, root := range map[string]tree{
		"plain": {"main.tf": backend + pins + resource + calls("../../../modules/a"), lock[1:]: terraformHeader + terraformEntry},
		"terragrunt": {
			"terragrunt.hcl": includesParent + builtFrom("../../../modules//a") + "inputs = { a = dependency.b.outputs.c }\n",
			lock[1:]:         terraformHeader + terraformEntry,
		},
	} {
		b.Run(layout, func(b *testing.B) {
			dir, request := b.TempDir(), Request{View: View{Paths: []string{"."}}}
			files := tree{"modules/a/main.tf": resource, "live/terragrunt.hcl": benchmarkParent, "live/env.hcl": `locals { region = "a" }`}
			for i := range 10_000 {
				for name, content := range root {
					files[fmt.Sprintf("live/%d/%d/%s", i/100, i, name)] = content
				}
			}
			for name, content := range files {
				request.Files = append(request.Files, name)
				if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755); err != nil {
					b.Fatal(err)
				}
				if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
					b.Fatal(err)
				}
			}
			fsys := os.DirFS(dir)
			for b.Loop() {
				if _, err := find(b.Context(), fsys, module.NewLoader(module.Config{Files: fsys}), request); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
