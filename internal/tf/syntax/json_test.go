package syntax_test

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func TestJSONRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "f.json:1: invalid JSON",
		"{\n\"a\": 1,\n}":            "f.json:3: invalid JSON",
		"\xef\xbb\xbf{}":             "f.json:1: a JSON file must not start with a byte order mark",
		"\xff\xfe{\x00}\x00":         "f.json: the file is not UTF-8 text; if it is UTF-16, save it as UTF-8",
		"1":                          "f.json:1: a file or block must be a JSON object",
		strings.Repeat("[", 400_000): "f.json:1: brackets, blocks or operators are nested deeper",
	} {
		if _, problem := syntax.OutlineJSON("f.json", []byte(text), nil); problem == nil || !strings.HasPrefix(problem.Error(), want) {
			t.Errorf("%.20q gives %v, want %s", text, problem, want)
		}
	}
}

func TestATemplateInJSONIsMeasuredToo(t *testing.T) {
	expr := syntax.Expr{File: "f.json", Line: 3, JSON: true, Text: `["${` + strings.Repeat("[", 100_000) + `"]`}
	if _, problem := expr.Parse(); problem == nil || !strings.HasPrefix(problem.Error(), "f.json:3: brackets") {
		t.Errorf("got %v", problem)
	}
	if _, problem := expr.ParseLiteral(); problem != nil {
		t.Errorf("as plain text: %v", problem)
	}
}

// FuzzJSON checks that what hcl's own reader takes has the same blocks and values here.
func FuzzJSON(f *testing.F) {
	f.Add(`{"//": 1, "a": "x\n\"${1+1}", "c": [-1.5e2, true, null, {"k": {}}]}`)
	f.Add("[{\"b\": {\"l\": [{},\n{\"x\": 1}]}},\r\n {\"b\": [{\"m\": {}, \"m\": null}]}]")
	f.Fuzz(func(t *testing.T, text string) {
		body, problem := syntax.OutlineJSON("f.json", []byte(text), syntax.Schema{"b": {Labels: 1}})
		if len(text) > syntax.MaxDepth {
			return
		}
		file, diags := hcljson.Parse([]byte(text), "f.json")
		want, _, more := file.Body.PartialContent(&hcl.BodySchema{
			Attributes: []hcl.AttributeSchema{{Name: "a"}, {Name: "c"}},
			Blocks:     []hcl.BlockHeaderSchema{{Type: "b", LabelNames: []string{"name"}}},
		})
		if diags.HasErrors() || more.HasErrors() {
			return
		}
		if problem != nil || len(body.Blocks) != len(want.Blocks) {
			t.Fatalf("got %d blocks and %v, want %d", len(body.Blocks), problem, len(want.Blocks))
		}
		for name, wanted := range want.Attributes {
			attribute, _ := body.Attribute(name)
			expr, problem := attribute.Value.Parse()
			if problem != nil {
				continue
			}
			if got, problem := eval.Evaluate(expr, nil); problem == nil {
				if value, diags := wanted.Expr.Value(&hcl.EvalContext{}); !diags.HasErrors() && !got.RawEquals(value) && !strings.ContainsRune(strings.ToValidUTF8(text, "\ufffd"), '\ufffd') {
					t.Errorf("%s is %#v, want %#v", name, got, value)
				}
			}
		}
	})
}
