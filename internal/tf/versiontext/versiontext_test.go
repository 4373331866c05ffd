package versiontext_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/versiontext"
)

// change is a file in which «A|B» is A before, and B after.
type change struct{ name, text string }

var choice = regexp.MustCompile(`(?s)«(.*?)\|(.*?)»`)

func (c change) edits() ([]versiontext.Edit, bool) {
	return versiontext.Edits(c.name, []byte(choice.ReplaceAllString(c.text, "$1")), []byte(choice.ReplaceAllString(c.text, "$2")))
}

func block(header string, lines ...string) string {
	return header + " {\n" + strings.Join(lines, "\n") + "\n}\n"
}

func requires(entry string) string { return block("terraform", block("required_providers", entry)) }

func call(lines ...string) change { return change{"main.tf", block(`module "m"`, lines...)} }

func unit(line string) change { return change{"live/terragrunt.hcl", block("terraform", line)} }

func generates(name, contents string) change {
	return change{"root.hcl", block(`generate "g"`, `path = "`+name+`"`, "contents = <<-EOF\n"+contents+"  EOF")}
}

const (
	bump  = `"«1.0|1.1»"`
	entry = `a = { source = "acme/a", version = ` + bump + ` }`
	git   = `source = "git::https://example.test/a.git`
)

func TestVersionsAlone(t *testing.T) {
	const constraint, version, ref = "1 1.0>1.1", "2 1.0>1.1", "3 v1>v2"
	for c, want := range map[change]string{
		{"main.tf", "anything"}:                                                     "",
		{"a/main.tf", requires(entry)}:                                              "3: " + constraint,
		{"main.tofu", requires(`a = ` + bump)}:                                      "3: " + constraint,
		{"main.tf", block(`provider "a"`, `version = `+bump)}:                       "2: " + constraint,
		{"main.tf", requires(`a = { "version" : "«~> 1.0|>= 1.1, < 2.0.0-rc1»" }`)}: "3: 1 ~> 1.0>>= 1.1, < 2.0.0-rc1",
		{"main.tf", "\ufeff" + strings.ReplaceAll(requires(entry)+call(git+`?ref=«v1|v2»" # «a|b»`).text, "\n", "\r\n")}: "3: " + constraint + "; 8: " + ref,
		call(`source = "a/b/c"`, `version = `+bump):                                                                                                "3: " + version,
		call(git + `//x?depth=1&ref=«v1|v2»&sshkey=a%3D"`):                                                                                         "2: " + ref,
		call(git + `?ref=«0a1b|net/v1.0.1»" # «v1.0.0|tag: v1.0.1»`):                                                                               "2: 3 0a1b>net/v1.0.1",
		call(git + `?ref=«v1|v2»"«| // v2»`):                                                                                                       "2: " + ref,
		call(git + `?ref=v1" /* «a|b» */`):                                                                                                         "2: 3 v1>v1",
		{"main.tf", `module "m" { ` + git + `?ref=«v1|v2»" } # «v1|v2»`}:                                                                           "1: " + ref,
		{"main.tf.json", `{"terraform": [{"required_providers": {"a": {"version": ` + bump + `}}}]}`}:                                              "1: " + constraint,
		{"main.tofu.json", `{"module": {"m": {"version": ` + bump + ",\n" + `"source": "github.com/a/b?ref=«v1|v2»"}}}`}:                           "1: " + version + "; 2: " + ref,
		{"a.tftest.hcl", block(`run "r"`, block("module", `version = `+bump))}:                                                                     "3: " + version,
		{"a.tfcomponent.hcl", block("required_providers", entry) + block(`component "c"`, `version = `+bump)}:                                      "2: " + constraint + "; 5: " + version,
		unit(`source = "tfr:///a/b/c?version=«1.0|1.1»"`):                                                                                          "2: " + version,
		unit(`source = "${include.a.locals.base}//${f("?")}?ref=«v1|v2»"`):                                                                         "2: " + ref,
		unit(`source = "github.com/a/b?ref=«v1|v2»//x"`):                                                                                           "2: " + ref,
		{"terragrunt.hcl.json", `{"terraform": {"source": "github.com/a/b?ref=«v1|v2»"}}`}:                                                         "1: " + ref,
		{"terragrunt.stack.hcl", block(`unit "u"`, git+`?ref=«v1|v2»"`) + block(`stack "s"`, git+`?ref=«v1|v2»"`)}:                                 "2: " + ref + "; 5: " + ref,
		generates("v.tf", requires(entry)):                                                                                                         "6: " + constraint,
		generates("v.tf", "${local.more}\n"+block(`provider "a"`, `%{ if local.on }`, `x = "${f("\"")}$${g("y")}"`, `%{ endif }`)+requires(entry)): "12: " + constraint,
	} {
		edits, only := c.edits()
		var got []string
		for _, edit := range edits {
			got = append(got, fmt.Sprintf("%d: %d %s>%s", edit.Line, edit.Kind, edit.From, edit.To))
		}
		if diff := cmp.Diff(want, strings.Join(got, "; ")); diff != "" || !only {
			t.Errorf("%s: only is %t in\n%s\n(-want +got):\n%s", c.name, only, c.text, diff)
		}
	}
}

func TestAnythingElse(t *testing.T) {
	for _, c := range []change{
		{"main.tf", block(`resource "helm_release" "a"`, `version = `+bump)},
		{"main.tf", block(`resource "a" "b"`, block(`module "m"`, `version = `+bump))},
		{"main.tf", block("locals", `version = `+bump)},
		{"main.tf", block("locals", git+`?ref=«v1|v2»"`)},
		{"main.tf", block("locals", "a = <<EOF\n"+requires(entry)+"EOF")},
		{"main.tf", "/*\n" + requires(entry) + "*/\n"},
		{"main.tf", block("terraform", `required_version = `+bump)},
		{"main.tf", block(`provider "a"`, block("kubernetes", `version = `+bump))},
		{"main.tf", requires(`a = { source = "acme/«a|b»", version = ` + bump + ` }`)},
		{"main.tf", requires(`a = { source = ` + bump + ` }`)},
		{"main.tf", requires(`a = { source = "acme/a"«|, version = "1.0"» }`)},
		{"main.tf", requires(`a = { version = "«1.0|1.1", source = "evil/a»" }`)},
		{"main.tf", requires(`a = { version = "«1.0|»" }`)},
		{"main.tf", requires(entry + " # «a|b»")},
		{"main.tf", requires(entry) + "«|\n»"},
		{"main.tf", requires(entry) + "«|" + block(`resource "a" "b"`) + "»"},
		{"main.tf", requires(entry) + "}"},
		{"main.tf.json", `{"module": {"m": {"inputs": {"version": ` + bump + `}}}}`},
		{"main.tf.json", `{"module": {"m": {"version": "«1.0|1.\u0031»"}}}`},
		{"main.tf.json", `{"module": {"m": {"source": "github.com/a/b?x=\u0023&ref=«v1|v2»"}}}`},
		{"README.md", requires(entry)},
		{".hidden.tf", requires(entry)},
		{"a.auto.tfvars", block(`provider "a"`, `version = `+bump)},
		{"a.tftest.hcl", block(`run "r"`, block("variables", `version = `+bump))},
		{"a.tfcomponent.hcl", block(`component "c"`, `inputs = { version = `+bump+` }`)},
		{"terragrunt.hcl", `inputs = { version = ` + bump + ` }`},
		{"terragrunt.hcl", requires(entry)},
		call(`chart = { version = ` + bump + ` }`),
		call(`chart_version = ` + bump),
		call(`version = "«1.0|${file("x")}»"`),
		call(`version = "«${var.a}|1.0»"`),
		call(`version = "«1|2»" == "1" ? "1" : "2"`),
		call(`version =« |  »` + bump),
		call(`version = ` + bump + "«|\r»"),
		call(`source = "a/b/c" # «a|b»`),
		call(`source = "./a?ref=«v1|v2»"`),
		call(`source = "git::https://«a|b».test/a.git?ref=«v1|v2»"`),
		call(`source = "https://a.test/a.zip?version=«1|2»"`),
		call(`source = "https://a.test/a.zip#?ref=«v1|v2»"`),
		call(git + `//«a|b»?ref=v1"`),
		call(git + `?ref=v1&depth=«1|2»"`),
		call(git + `?xref=«v1|v2»"`),
		call(git + `?ref=v1&ref=«v1|v2»"`),
		call(git + `?ref=«v1|v2&sshkey=a»"`),
		call(git + `?ref=«v1|v2%26a»"`),
		call(git + `?ref=«v1|v1//other»"`),
		call(git + `?ref=«v1|--upload-pack»"`),
		call(git + `?ref=«v1|a..b»"`),
		call(git + `?ref=«v1|»"`),
		call(git + `?ref=«v1|v${1}»"`),
		call(git + `?ref=v1//«a|b»"`),
		call(git + `?ref=v1" # «a|a` + "\n" + `# b»`),
		call(git + `?ref=v1" # «a|a` + "\n" + `count = 2»`),
		call(git + `?ref=v1" /* «a|a` + "\n" + `b» */`),
		call(git+`?ref=v1" «# a|/* a»`, `count = 0 # */`),
		call(git + `?ref=v1"« |  »# a`),
		call(git + `?ref=v1" # «a|<%= run %>»`),
		call(git + `?ref=v1" # a«|` + "\r»"),
		unit(`source = "tfr:///a/b/c?version=1&ref=«v1|v2»"`),
		unit(`source = run_cmd("get", "a?ref=«v1|v2»")`),
		unit(`source = "${run_cmd("get", "a?ref=«v1|v2»")}"`),
		unit(`source = "a" == "b" ? "c" : "d?ref=«v1|v2»"`),
		unit(block(`before_hook "h"`, git+`?ref=«v1|v2»"`)),
		generates("run.sh", requires(entry)),
		generates("v.tf", block(`resource "a" "b"`, `version = `+bump)),
		generates("v.tf", requires(`a = { version = "«1.0|${run_cmd("x")}»" }`)),
		generates("v.tf", requires(`a = { version = "${run_cmd("«1|2»")}" }`)),
		generates("v.tf", "${f(<<IN\n"+requires(entry)+"IN\n)}\n"),
		generates("v.tf", call(git+`?ref=v1" # «a|${run_cmd("x")}»`).text),
	} {
		if edits, only := c.edits(); only || edits != nil {
			t.Errorf("%s: got %v and %t for\n%s", c.name, edits, only, c.text)
		}
	}
	if _, only := versiontext.Edits("main.tf", nil, []byte{}); only {
		t.Error("a new file changes only versions")
	}
}

// fuzzed has each of its versions at 7.7, which nothing else in it is.
const fuzzed = `terraform {
  required_version = "1.0"
  required_providers {
    a = { source = "acme/a", version = "7.7" }
  }
}
module "m" {
  source  = "acme/m/aws"
  version = "7.7"
  chart   = { version = "1.0" }
}
module "n" {
  source = "git::https://example.test/n.git//x?depth=1&ref=7.7" # 7.7
}
resource "a" "b" {
  version = "1.0" # 1.0
}
`

func tokensOf(t *testing.T, src string) []hclsyntax.Token {
	if _, diags := hclsyntax.ParseConfig([]byte(src), "", hcl.InitialPos); diags.HasErrors() {
		t.Fatalf("accepted a text that does not parse: %v\n%s", diags, src)
	}
	tokens, _ := hclsyntax.LexConfig([]byte(src), "", hcl.InitialPos)
	return tokens
}

// FuzzEdits holds what is accepted against the engines' own lexer: only a token with a version may differ.
func FuzzEdits(f *testing.F) {
	for at := range len(fuzzed) {
		f.Add(uint(at), uint(at%3), []string{"8", `"`, " ", "\n", "${a}", "/", "&"}[at%7])
		f.Add(uint(at), uint(1), "9")
	}
	f.Fuzz(func(t *testing.T, at, removed uint, inserted string) {
		start := int(at % uint(len(fuzzed)))
		end := min(start+int(removed%40), len(fuzzed))
		after := fuzzed[:start] + inserted + fuzzed[end:]
		edits, only := versiontext.Edits("main.tf", []byte(fuzzed), []byte(after))
		if !only {
			if fuzzed[start:end] == "7" && inserted == "9" {
				t.Fatalf("refused a new version:\n%s", after)
			}
			return
		}
		old, changed := tokensOf(t, fuzzed), tokensOf(t, after)
		if len(old) != len(changed) || (len(edits) == 0) != (after == fuzzed) {
			t.Fatalf("accepted with %v:\n%s", edits, after)
		}
		for i, token := range old {
			was, is := string(token.Bytes), string(changed[i].Bytes)
			fixed, _, hasVersion := strings.Cut(was, "7.7")
			version, keepsStart := strings.CutPrefix(is, fixed)
			isNewVersion := hasVersion && keepsStart && !strings.ContainsAny(version, "&?#$%\\") && token.Type == changed[i].Type
			isComment := token.Type == hclsyntax.TokenComment && hasVersion && strings.Count(is, "\n") == 1
			if was != is && !isNewVersion && !isComment {
				t.Fatalf("accepted %q for %q", is, was)
			}
		}
	})
}
