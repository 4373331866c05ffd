package terragrunt

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// generating is a unit whose template starts on line 4.
func generating(template string) string {
	return "generate \"p\" {\n  path = \"p.tf\"\n  contents = <<EOF\n" + template + "\nEOF\n}\n" +
		"locals {\n  secret = sops_decrypt_file(\"s\")\n  name = \"aws\"\n}\n"
}

const pins = `terraform {
  required_providers {
    aws = { version = "6.0.0" }
  }
}`

func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestPartialTemplates(t *testing.T) {
	for name, test := range map[string]struct{ template, want, unread string }{
		"known": {template: `provider "${local.name}" {}`, want: `provider "aws" {}`},
		"unknown values": {
			template: pins + "\nprovider \"aws\" {\n  a = \"x${local.secret}\"\n  b = [${local.secret}]\n}",
			want:     pins + ` provider "aws" { a = "xlock_guard_unknown" b = [lock_guard_unknown] }`,
		},
		"unknown settings of a provider": {template: "provider \"aws\" {\n  ${local.secret}\n}", want: `provider "aws" { }`},
		"unknown settings of a backend": {
			template: "terraform {\n  backend \"s3\" {\n    ${local.secret}\n  }\n}", want: `terraform { backend "s3" { } }`,
		},
		"unknown blocks":       {template: pins + "\n${local.secret}", want: pins, unread: ":13: cannot determine which providers generate \"p\" adds: sops"},
		"unknown requirements": {template: "terraform {\n  required_providers {\n    ${local.secret}\n  }\n}", want: "terraform { required_providers { } }", unread: "sops"},
		"unparsable":           {template: "provider ${local.secret} = {", unread: "sops"},
		"an unknown if that adds an alias": {
			template: pins + "\n%{ if local.secret == \"a\" }\nprovider \"aws\" { alias = \"a\" }\n%{ endif }", want: pins,
		},
		"an unknown if that adds a provider": {
			template: pins + "\n%{ if local.secret == \"a\" }\nprovider \"tls\" {}\n%{ endif }", want: pins, unread: "sops",
		},
		"an unknown if that chooses a provider": {
			template: "%{ if local.secret == \"a\" }\nprovider \"tls\" {}\n%{ else }\nprovider \"aws\" {}\n%{ endif }", unread: "sops",
		},
		"a provider deep in unknown ifs": {
			template: "%{ if local.secret == \"a\" }\n%{ if local.secret == \"b\" }\n%{ else }\n%{ if local.secret == \"c\" }\nprovider \"tls\" {}\n%{ endif }\n%{ endif }\n%{ endif }",
			unread:   "sops",
		},
		"a known loop": {
			template: "%{ for i, p in [\"a\", \"b\"] ~}\nprovider \"${p}\" { k = \"${i}${local.secret}\" }\n%{ endfor ~}",
			want:     `provider "a" { k = "0lock_guard_unknown" } provider "b" { k = "1lock_guard_unknown" }`,
		},
		"an unknown loop over aliases": {
			template: pins + "\n%{ for r in local.secret }\nprovider \"aws\" { alias = \"${r}\" }\n%{ endfor }", want: pins,
		},
		"an unknown loop over providers": {template: "%{ for p in local.secret }\nprovider \"${p}\" {}\n%{ endfor }", unread: "sops"},
	} {
		t.Run(name, func(t *testing.T) {
			root := readUnit(generating(test.template), nil).Root
			if len(root.Generated) != 1 || squeeze(string(root.Generated[0].Content)) != squeeze(test.want) {
				t.Errorf("generated %s, want %q", fmt.Sprint(root.Generated), squeeze(test.want))
			}
			wantProblems(t, root.Unread, test.unread)
		})
	}
}

func TestGeneratedLinesLeadToTheirSource(t *testing.T) {
	const block = "generate \"p\" {\n  path = \"p.tf\"\n  contents = %s\n}\n"
	for archive, want := range map[string]string{
		generating("\n# mark"):                                                                                     unitFile + ":5",
		generating("# ${local.name}\n\n# mark"):                                                                    unitFile + ":6",
		generating("%{ if false }\na = 1\n%{ endif }\n# mark"):                                                     unitFile + ":7",
		generating("%{ if false ~}\na = 1\n%{ endif ~}\n# mark"):                                                   unitFile + ":7",
		generating("a = 1\n%{ if true ~}\n# mark\n%{ endif ~}"):                                                    unitFile + ":6",
		strings.ReplaceAll(generating("\n# mark"), "\n", "\r\n"):                                                   unitFile + ":5",
		fmt.Sprintf(block, "<<-EOF\n    a = 1\n    # mark\n  EOF"):                                                 unitFile + ":5",
		fmt.Sprintf(block, `"a = 1\n\n\n\n# mark\n"`):                                                              unitFile + ":3",
		fmt.Sprintf(block, "local.p") + "locals {\n  p = <<EOF\n# mark\nEOF\n}\n":                                  unitFile + ":7",
		fmt.Sprintf(block, `file("../p")`) + "-- live/prod/p --\n\n# mark\n":                                       "live/prod/p:2",
		fmt.Sprintf(block, `templatefile("../p", { v = run_cmd("x") })`) + "-- live/prod/p --\na = ${v}\n# mark\n": "live/prod/p:2",
	} {
		generated := readUnit(archive, nil).Root.Generated[0]
		before, _, _ := strings.Cut(string(generated.Content), "# mark")
		pos := generated.Pos
		if generated.Verbatim {
			pos.Line += strings.Count(before, "\n")
		}
		if pos.String() != want {
			t.Errorf("the mark is at %s, want %s, in\n%s", pos, want, archive)
		}
	}
}

func TestWhichFilesAreGenerated(t *testing.T) {
	generate := func(name, path, more string) string {
		return fmt.Sprintf("generate %q {\n  path = %q\n  contents = \"provider %s {}\"\n  %s\n}\n", name, path, strings.Split(path, ".")[0], more)
	}
	include := func(strategy string) string {
		return fmt.Sprintf("include \"r\" {\n  path = \"../root.hcl\"\n  merge_strategy = %q\n}\n", strategy)
	}
	const parent = "-- live/prod/root.hcl --\n"
	for name, test := range map[string]struct {
		archive string
		want    []string
		unread  string
	}{
		"inherited":       {archive: include("shallow") + generate("a", "a.tf", "") + parent + generate("b", "b.tf", ""), want: []string{"a.tf provider a {}", "b.tf provider b {}"}},
		"replaced":        {archive: include("deep") + generate("a", "a.tf", "") + parent + generate("a", "b.tf", ""), want: []string{"a.tf provider a {}"}},
		"not merged":      {archive: include("no_merge") + parent + generate("b", "b.tf", "")},
		"skipped":         {archive: generate("a", "a.tf", `if_exists = "skip"`), want: []string{"a.tf provider a {} (keep)"}},
		"disabled":        {archive: generate("a", "a.tf", "disable = true")},
		"removed":         {archive: generate("a", "a.tf", "disable = true\n  if_disabled = \"remove\""), want: []string{"a.tf"}},
		"maybe disabled":  {archive: generate("a", "a.tf", `disable = run_cmd("x") == ""`), unread: "run_cmd"},
		"in a subfolder":  {archive: "generate \"a\" {\n  path = \"m/a.tf\"\n  contents = \"provider a {}\"\n}\n", unread: "another folder"},
		"not for init":    {archive: "generate \"a\" {\n  path = \"kubeconfig\"\n  contents = run_cmd(\"x\")\n}\n"},
		"unknown tfvars":  {archive: "generate \"a\" {\n  path = \"a.auto.tfvars\"\n  contents = run_cmd(\"x\")\n}\n"},
		"an unknown name": {archive: "generate \"a\" {\n  path = run_cmd(\"x\")\n  contents = \"\"\n}\n", unread: "run_cmd"},
		"as an attribute": {archive: `generate = { a = { path = "a.tf", contents = "provider a {}" } }`, want: []string{"a.tf provider a {}"}},
		"from another file": {
			archive: "generate = read_terragrunt_config(\"../root.hcl\").generate\n" + parent +
				"generate \"a\" {\n  path = \"a.tf\"\n  contents = \"provider a { id = ${get_aws_account_id()} }\"\n}\n",
			want: []string{"a.tf provider a { id = lock_guard_unknown }"},
		},
		"an unknown attribute": {archive: `generate = jsondecode(run_cmd("x"))`, unread: "which files are generated"},
		"a backend": {
			archive: "remote_state {\n  generate = { path = \"backend.tf\", if_exists = \"overwrite\" }\n  config = { a = run_cmd(\"x\") }\n}\n",
			want:    []string{"backend.tf"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := readUnit(test.archive, nil).Root
			var got []string
			for _, generated := range root.Generated {
				line := generated.Name + " " + string(generated.Content)
				if generated.KeepExisting {
					line += " (keep)"
				}
				got = append(got, squeeze(line))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
			wantProblems(t, root.Unread, test.unread)
		})
	}
}
