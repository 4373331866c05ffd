package terragrunt

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const unitFile = "live/prod/app/terragrunt.hcl"

// readUnit reads the unit in live/prod/app, whose file is the archive's leading
// text. A file named "X -> Y" is a link, and one named "X (ignored)" is not listed.
func readUnit(archive string, env map[string]string) Unit {
	parsed := txtar.Parse([]byte(archive))
	files := fstest.MapFS{}
	if len(parsed.Comment) > 0 {
		files[unitFile] = &fstest.MapFile{Data: parsed.Comment}
	}
	listed := slices.Collect(maps.Keys(files))
	for _, file := range parsed.Files {
		name, isIgnored := strings.CutSuffix(file.Name, " (ignored)")
		name, target, isLink := strings.Cut(name, " -> ")
		if files[name] = (&fstest.MapFile{Data: file.Data}); isLink {
			files[name] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		if !isIgnored {
			listed = append(listed, name)
		}
	}
	slices.Sort(listed)
	name := unitFile
	if files[name] == nil {
		name += ".json"
	}
	return NewReader(files, listed, env).Unit(name)
}

func describeSource(u Unit) string {
	switch source := u.Root.Source; {
	case source == nil:
		return ""
	case source.Dir != "":
		return "dir " + source.Dir
	default:
		return strings.TrimSpace("remote " + source.Remote.Text + " " + source.Remote.Version)
	}
}

// wantProblems checks that there is exactly one problem, which holds want, or none if want is empty.
func wantProblems[P error](t *testing.T, problems []P, want string) {
	t.Helper()
	if want == "" && len(problems) == 0 || want != "" && len(problems) == 1 && strings.Contains(problems[0].Error(), want) {
		return
	}
	t.Errorf("problems = %v, want one with %q", problems, want)
}

func withSource(expr string) string { return "terraform {\n  source = " + expr + "\n}\n" }

func TestSourceSpellings(t *testing.T) {
	for source, want := range map[string]string{
		"../../../modules//vpc":           "dir modules/vpc",
		"../../../modules/vpc///":         "dir modules/vpc",
		"../../..//.":                     "dir .",
		`..\\..\\..\\modules\\vpc`:        "dir modules/vpc",
		"module":                          "dir live/prod/app/module",
		".//":                             "",
		"${get_repo_root()}/modules//vpc": "dir modules/vpc",
		"${get_terragrunt_dir()}/../../../modules/vpc":          "dir modules/vpc",
		"${get_path_to_repo_root()}//modules/vpc":               "dir modules/vpc",
		"file://${get_repo_root()}/modules/vpc":                 "dir modules/vpc",
		"git::../../..//modules/vpc":                            "dir modules/vpc",
		"git::file://${get_repo_root()}//modules/vpc?ref=HEAD":  "dir modules/vpc",
		"git::https://example.test/a.git//vpc?ref=v1":           "remote git::https://example.test/a.git//vpc?ref=v1",
		"git@example.test:a/b.git//vpc":                         "remote git@example.test:a/b.git//vpc",
		"github.com/a/b//vpc?ref=v1":                            "remote github.com/a/b//vpc?ref=v1",
		"tfr:///acme/vpc/aws?version=1.2.0":                     "remote acme/vpc/aws 1.2.0",
		"tfr:///acme/vpc/aws//.?version=1.2.0+x":                "remote acme/vpc/aws 1.2.0+x",
		"tfr://example.test/acme/vpc/aws//sub/a?version=v1.2.0": "remote example.test/acme/vpc/aws//sub/a v1.2.0",
	} {
		unit := readUnit(withSource(`"`+source+`"`), nil)
		if got := describeSource(unit); got != want || !unit.HasSource {
			t.Errorf("%s: source = %q, want %q", source, got, want)
		}
		wantProblems(t, unit.Root.Unread, "")
	}
}

func TestSourceExpressions(t *testing.T) {
	const byStage = `get_env("STAGE") == "production" ? "git::https://example.test/a.git?ref=v${get_env("RELEASE")}" : "../../../vpc"`
	for name, test := range map[string]struct {
		archive, want, unread string
		env                   map[string]string
	}{
		"from the parent, counting from the unit": {
			archive: "include {\n  path = find_in_parent_folders()\n}\n-- live/terragrunt.hcl --\n" +
				withSource(`"${path_relative_from_include()}/../modules//${basename(path_relative_to_include())}"`),
			want: "dir modules/app",
		},
		"the unit's beats the parent's": {
			archive: `include "root" { path = "../../root.hcl" }` + "\n" + withSource(`"own"`) + "-- live/root.hcl --\n" + withSource(`"other"`),
			want:    "dir live/prod/app/own",
		},
		"an exposed include that is not merged": {
			archive: "include \"env\" {\n  path = \"../../env.hcl\"\n  expose = true\n  merge_strategy = \"no_merge\"\n}\n" +
				withSource(`"${include.env.locals.base}?ref=v2"`) +
				"-- live/env.hcl --\nlocals {\n  base = \"git::https://example.test/a.git\"\n  key = run_cmd(\"vault\")\n}\n",
			want: "remote git::https://example.test/a.git?ref=v2",
		},
		"a chain of files": {
			archive: "locals {\n  env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n" +
				"  none = read_terragrunt_config(\"absent.hcl\", { locals = { v = \"1\" } })\n" +
				"  tried = try(file(\"absent\"), \"0\")\n}\n" +
				withSource(`"tfr:///a/b/c?version=${local.env.locals.major}.${local.none.locals.v}.${local.tried}"`) +
				"-- live/prod/env.hcl --\nlocals {\n  major = yamldecode(file(\"v.yaml\")).major\n  id = get_aws_account_id()\n}\n-- live/prod/v.yaml --\nmajor: 3\n",
			want: "remote a/b/c 3.1.0",
		},
		"a tfvars file": {
			archive: withSource(`jsondecode(read_tfvars_file("../a.tfvars")).from`) + "-- live/prod/a.tfvars --\nfrom = \"../m\"\n",
			want:    "dir live/prod/m",
		},
		"a feature flag's default": {
			archive: "feature \"next\" {\n  default = false\n}\n" + withSource(`feature.next.value ? "b" : "a"`),
			want:    "dir live/prod/app/a",
		},
		"a stack's values": {
			archive: withSource(`"tfr:///a/b/c?version=${values.version}"`) + "-- live/prod/app/terragrunt.values.hcl --\nversion = \"2.0.0\"\n",
			want:    "remote a/b/c 2.0.0",
		},
		"through a link": {
			archive: withSource(`"../current"`) + "-- live/prod/current -> ../../v2 --\n-- v2/main.tf --\n", want: "dir v2",
		},
		"JSON": {
			archive: "-- " + unitFile + ".json --\n" +
				`{"include": {"root": {"path": "${find_in_parent_folders(\"root.hcl\")}"}}, "locals": {"n": [1, "vpc"]},` +
				`"terraform": {"source": "${get_parent_terragrunt_dir()}/${local.n[1]}"}}` + "\n-- live/root.hcl --\n",
			want: "dir live/vpc",
		},
		"JSON with large inputs": {
			archive: "-- " + unitFile + ".json --\n" +
				`{"terraform": {"source": "../m"}, "inputs": {"a": "` + strings.Repeat("a", syntax.MaxTokens) + `", "b": [-1.5, null, "{\r}"]}}`,
			want: "dir live/prod/m",
		},
		"an unset variable takes the ordinary branch": {archive: withSource(byStage), want: "dir vpc"},
		"set variables": {
			archive: withSource(byStage), env: map[string]string{"STAGE": "production", "RELEASE": "2.1.0"},
			want: "remote git::https://example.test/a.git?ref=v2.1.0",
		},
		"a variable that names a folder": {
			archive: withSource(`"../../../${get_env("MODULE", "a")}"`) + "-- edge/main.tf --\n",
			env:     map[string]string{"MODULE": "edge"}, want: "dir edge",
		},
		"an unset variable in the path": {archive: withSource(`"../${get_env("MODULE")}"`), unread: "MODULE is not set"},
		"a command": {
			archive: "locals {\n  ref = run_cmd(\"git\", \"describe\")\n}\n" + withSource(`"git::https://example.test/a?ref=${local.ref}"`),
			unread:  unitFile + ":2: cannot determine which module the unit is built from: run_cmd would run a command",
		},
		"a command inside try":              {archive: withSource(`try(run_cmd("x"), "a")`), unread: "run_cmd"},
		"an unheard-of function inside try": {archive: withSource(`try(next_year(), "a")`), unread: "next_year"},
		"state":                             {archive: withSource(`dependency.a.outputs.source`), unread: "state"},
		"another commit":                    {archive: withSource(`"git::../../..//vpc?ref=0a1b2c3"`), unread: "another commit"},
		"outside the repository":            {archive: withSource(`"../../../../vpc"`), unread: "outside the repository"},
		"above the top":                     {archive: withSource(`"${get_repo_root()}/../repository/vpc"`), unread: "outside the repository"},
		"a cycle of locals":                 {archive: "locals {\n  a = upper(local.b)\n  b = upper(local.a)\n}\n" + withSource("local.a"), unread: "depends on itself"},
		"a cycle of files": {
			archive: withSource(`read_terragrunt_config("a.hcl").locals.x`) + "-- live/prod/app/a.hcl --\nlocals { x = read_terragrunt_config(\"a.hcl\").locals.x }\n",
			unread:  "reads itself",
		},
		"an ignored include": {archive: `include "root" { path = find_in_parent_folders("root.hcl") }` + "\n-- root.hcl (ignored) --\n", unread: "root.hcl"},
		"what bears on nothing is not reported": {
			archive: "locals {\n  id = get_aws_account_id()\n}\ninputs = { a = dependency.b.outputs.c, id = local.id }\n" + withSource(`"m"`),
			want:    "dir live/prod/app/m",
		},
	} {
		t.Run(name, func(t *testing.T) {
			unit := readUnit(test.archive, test.env)
			if got := describeSource(unit); got != test.want {
				t.Errorf("source = %q, want %q", got, test.want)
			}
			wantProblems(t, unit.Root.Unread, test.unread)
			wantProblems(t, unit.Root.Problems, "")
		})
	}
}

func TestSecretsNeverEnterAnExpression(t *testing.T) {
	const secret = "hunter2"
	env := map[string]string{"DEPLOY": secret, "API_TOKEN": "1.2.3"}
	const files = "-- .git/config (ignored) --\n" + secret + "\n-- link -> .git/config --\n-- out -> ../x --\n"
	for _, expr := range []string{
		`get_env("DEPLOY")`, `get_env("DEPLOY", "x")`, `get_env("API_TOKEN")`,
		`can(regex("^h", get_env("DEPLOY"))) ? "h" : "x"`, `try(tonumber(get_env("DEPLOY")), "x")`,
		`file("../../../.git/config")`, `file("${get_repo_root()}/link")`, `file("../../../out")`, `file("/etc/hostname")`,
		`templatefile("../../../.git/config", {})`,
	} {
		unit := readUnit(withSource(`"git::https://example.test/${`+expr+`}"`)+files, env)
		if got := fmt.Sprint(unit); unit.Root.Source != nil || len(unit.Root.Unread) != 1 || strings.Contains(got, secret) {
			t.Errorf("%s gave %s", expr, got)
		}
	}
}

func TestBrokenFilesAreInvalid(t *testing.T) {
	wantProblems(t, readUnit("locals {\n  a = \n}\n", nil).Root.Problems, unitFile+":2")
	wantProblems(t, readUnit("include { path = \"../root.hcl\" }\n-- live/prod/root.hcl --\n\n}\n", nil).Root.Problems, "live/prod/root.hcl:2")
}

func TestReadsHoldAllThatShapedTheUnit(t *testing.T) {
	unit := readUnit(`include { path = find_in_parent_folders("root.hcl") }
-- live/root.hcl -> ../shared.hcl --
-- shared.hcl --
terraform { source = "tfr:///a/b/c?version=${trimspace(file("version"))}" }
-- live/version --
1.0.0
`, nil)
	want := []string{unitFile, "live/prod/root.hcl", "live/root.hcl", "live/version", "shared.hcl"}
	if diff := cmp.Diff(want, unit.Reads); diff != "" {
		t.Error(diff)
	}
}

func TestInputsAreMergedAndMayBeUnknown(t *testing.T) {
	inputs := readUnit(`include { path = "../root.hcl" }
inputs = merge(run_cmd("x"), { b = "unit", c = dependency.d.outputs.e, d = 1 / "x" })
-- live/prod/root.hcl --
inputs = { a = "root", b = "root" }
`, nil).Root.Inputs
	want := map[string]cty.Value{"a": cty.StringVal("root"), "b": cty.StringVal("unit"), "c": cty.DynamicVal, "d": cty.DynamicVal}
	got := map[string]cty.Value{}
	for _, layer := range inputs {
		for name := range members(layer) {
			got[name], _ = inputs.Get(name)
		}
	}
	if !maps.EqualFunc(got, want, cty.Value.RawEquals) {
		t.Errorf("inputs = %#v", inputs)
	}
}

func TestEngine(t *testing.T) {
	const tofu = `terraform_binary = "/usr/bin/tofu"`
	for _, test := range []struct {
		config, variable string
		want             provider.Engine
	}{{"#", "", ""}, {tofu, "", provider.OpenTofu}, {tofu, `C:\bin\terraform.exe`, provider.Terraform}} {
		if got := readUnit(test.config, map[string]string{"TG_TF_PATH": test.variable}).Engine; got != test.want {
			t.Errorf("%+v: engine = %q", test, got)
		}
	}
}

func TestRunawayExpressionsAreRefused(t *testing.T) {
	doubling := func(leaf string) string {
		locals := "locals {\n  l0 = " + leaf + "\n"
		for i := range 60 {
			locals += fmt.Sprintf("  l%d = \"${local.l%d}${local.l%d}\"\n", i+1, i, i)
		}
		return locals + "}\n"
	}
	chain := "locals {\n  l5000 = \"x\"\n"
	for i := range 5000 {
		chain += fmt.Sprintf("  l%d = lower(local.l%d)\n", i, i+1)
	}
	for name, archive := range map[string]string{
		"doubling text":     doubling(`"x"`) + withSource("local.l60"),
		"doubling value":    doubling(`"x"`) + withSource("lower(local.l60)"),
		"doubling unknowns": doubling(`run_cmd("x")`) + withSource("local.l60"),
		"a long chain":      chain + "}\n" + withSource("local.l0"),
		"a template that renders itself": withSource(`templatefile("t", {})`) +
			"-- live/prod/app/t --\n${templatefile(\"t\", {})}${lower(templatefile(\"t\", {}))}\n",
		"nested loops":    withSource(`"` + strings.Repeat("%{for a in range(100)}", 6) + strings.Repeat("%{endfor}", 6) + `"`),
		"a deep template": withSource(`templatefile("t", {})`) + "-- live/prod/app/t --\n${" + strings.Repeat("[", 100_000),
	} {
		if unit := readUnit(archive, nil); unit.Root.Source != nil || len(unit.Root.Unread) != 1 {
			t.Errorf("%s: source %.80q, unread %v", name, describeSource(unit), unit.Root.Unread)
		}
	}
}

func FuzzUnit(f *testing.F) {
	f.Add(withSource(`"${get_env("A") == "b" ? "x" : "git::..//y?ref=${file("b")}"}"`), "main")
	f.Add("include { path = \"b\" }\ninputs = merge({ a = include.locals.a })\n", "locals { a = 1 }")
	f.Add(generating("%{ if run_cmd(\"x\") }\nprovider \"a\" {\n  ${local.x}\n}\n%{ endif }\n%{ for k, v in [1] }${v}%{ endfor }"), "")
	f.Add(`generate = { a = { path = "a.tf.json", contents = templatefile("b", { v = dependency.a }) } }`, `{"a": "${v}"}`)
	f.Add(`generate = read_terragrunt_config("b").generate`, generating("a = ${feature.a.value}"))
	f.Add(`{"generate": {"a": [{"path": "a.tf", "contents": "${values.a}", "disable": null}]}, "inputs": {"a": 1e9}}`, "")
	f.Fuzz(func(t *testing.T, config, other string) {
		files := fstest.MapFS{"a/b": {Data: []byte(other)}, "a/" + FileName: {Data: []byte(config)}, "a/" + JSONFileName: {Data: []byte(config)}}
		reader := NewReader(files, slices.Sorted(maps.Keys(files)), nil)
		for _, name := range []string{FileName, JSONFileName} {
			unit := reader.Unit("a/" + name)
			for _, name := range append(unit.Reads, unit.SourceDir) {
				if name == ".." || strings.HasPrefix(name, "../") || strings.HasPrefix(name, "/") {
					t.Errorf("the unit reaches %q", name)
				}
			}
			if strings.Contains(describeSource(unit), module.UnknownText) && !strings.Contains(config+other, module.UnknownText) {
				t.Error("an unknown source is passed on")
			}
		}
	})
}

func TestCommentAfterTheSource(t *testing.T) {
	unit := readUnit("terraform {\n  source = \"git::https://example.test/net?ref=0123abc\" # v1.2.3\n}\n", nil)
	if got := unit.Root.Source.Comment; got != "v1.2.3" {
		t.Errorf("got %q", got)
	}
}
