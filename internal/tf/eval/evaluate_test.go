package eval

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/org/lock-guard/internal/tf/syntax"
)

func evaluateText(text string) (cty.Value, *syntax.Problem) {
	expr, problem := syntax.Expr{File: "f.tf", Line: 1, Text: text}.Parse()
	if problem != nil {
		return cty.DynamicVal, problem
	}
	return Evaluate(expr, &hcl.EvalContext{Functions: Functions(), Variables: map[string]cty.Value{"open": cty.DynamicVal}})
}

// valueCases give each expression's value in JSON.
var valueCases = map[string]string{
	`{ a = 1, "b" = -2, (lower("C")) = !true }`:                                `{"a":1,"b":-2,"c":false}`,
	`[{ a = [1] }, { a = [2] }][*].a[0]`:                                       `[1,2]`,
	`{ for k, v in { a = 1, b = 2 } : v => k... if v > 1 }`:                    `{"2":["b"]}`,
	`"%{ for v in [1, 2] }${v}%{ if v == 1 },%{ endif }%{ endfor }"`:           `"1,2"`,
	`[try({}.a, "b"), can(1 + "a"), "1234e56789" == "x"]`:                      `["b",false,false]`,
	`[replace("a.b", ".", "-"), replace("a1", "/[0-9]/", "($0)")]`:             `["a-b","a(1)"]`,
	`[length("né"), length({ a = 1 }), lookup({}, "a", null), one([1])]`:       `[2,1,null,1]`,
	`[coalesce(null, "", "a"), index(["a", "b"], "b"), sum([1, "2"])]`:         `["a",1,3]`,
	`[alltrue([]), anytrue([false, "true"]), startswith("ab", "a")]`:           `[true,true,true]`,
	`[basename("a/b"), dirname("a/b"), base64decode(base64encode("é"))]`:       `["b","a","é"]`,
	`[format("%03d-%s", 7, "a"), join("/", split(",", "a,b")), md5("")]`:       `["007-a","a/b","d41d8cd98f00b204e9800998ecf8427e"]`,
	`merge(yamldecode("a: &x [1]\nb: *x"), jsondecode("{\"c\": null}"), null)`: `{"a":[1],"b":[1],"c":null}`,
	`[flatten([[1], [[2]]]), distinct([1, 1]), setproduct(["a"], [1, 2])]`:     `[[1,2],[1],[["a",1],["a",2]]]`,
	`[merge({ a = open }, { b = 1 }).b, lookup({ a = open, b = 2 }, "b", 0)]`:  `[1,2]`,
	`[tostring(null), sensitive("a"), regex("v(\\d+)", "v12")[0]]`:             `[null,"a","12"]`,
}

func TestEvaluate(t *testing.T) {
	for text, want := range valueCases {
		value, problem := evaluateText(text)
		if problem != nil {
			t.Errorf("%s: %v", text, problem)
			continue
		}
		if got, err := (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err != nil || strings.ReplaceAll(string(got), `{"value":null,"type":"dynamic"}`, "null") != want {
			t.Errorf("%s gives %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestUnknownArgumentsGiveUnknownResults(t *testing.T) {
	for _, text := range []string{`format(open, 1)`, `join(",", [open])`, `replace(open, "a", "b")`, `coalesce(open, "a")`, `sum([open])`, `yamldecode(open)`} {
		if value, problem := evaluateText(text); problem != nil || value.IsKnown() {
			t.Errorf("%s gives %#v, %v", text, value, problem)
		}
	}
}

func TestEvaluationIsBounded(t *testing.T) {
	const ten, long = "[0,1,2,3,4,5,6,7,8,9]", `format("%1000000s", "")`
	laughs := `a0: &a0 [x]\n`
	for i := range 40 {
		laughs += fmt.Sprintf(`a%d: &a%d [*a%d, *a%d]\n`, i+1, i+1, i, i)
	}
	for _, text := range []string{
		strings.Repeat("[for v in "+ten+" : ", 12) + "1" + strings.Repeat("]", 12),
		strings.Repeat("[for v in ", 60) + "[1]" + strings.Repeat(" : [v, v]]", 60),
		strings.Repeat("[for v in ", 60) + `["a"]` + strings.Repeat(` : "${v}${v}"]`, 60),
		strings.Repeat("try(", 60) + long + strings.Repeat(", 1)", 60),
		`"${1e10000000}x"`, `"1e600000000" + 1`, `range("1e99999999")`, `format("%d", "1e99999999")`, `{}[1e10000000]`, `[1]["1e600000000"]`,
		`format("%999999999999s", "")`, `indent(1e9, "\n\n")`, `replace(` + long + `, " ", ` + long + `)`, `join(` + long + `, range(1000))`,
		`split("", ` + long + `)`, `regexall("( *x)? ", ` + long + `)`, `setproduct(range(999), range(999), range(999))`,
		`jsondecode(replace(` + long + `, " ", "["))`, `yamldecode("` + laughs + `")`,
	} {
		if _, problem := evaluateText(text); problem == nil || !strings.Contains(problem.Error(), "too much work") {
			t.Errorf("%.60s gives %v", text, problem)
		}
	}
}

func TestABudgetIsShared(t *testing.T) {
	expr, _ := syntax.Expr{Text: "v"}.Parse()
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"v": cty.StringVal(strings.Repeat("a", MaxSteps*bytesPerStep*2/3))}}
	var budget Budget
	_, first := budget.Evaluate(expr, ctx)
	_, second := budget.Evaluate(expr, ctx)
	if first != nil || second == nil || !budget.Exhausted() {
		t.Errorf("got %v, then %v", first, second)
	}
}

// FuzzEvaluate checks that metering changes no value.
func FuzzEvaluate(f *testing.F) {
	for text := range valueCases {
		f.Add(text)
	}
	ctx := &hcl.EvalContext{Functions: Functions()}
	f.Fuzz(func(t *testing.T, text string) {
		expr, problem := syntax.Expr{Text: text}.Parse()
		if problem != nil {
			return
		}
		if got, problem := Evaluate(expr, ctx); problem == nil {
			if want, diags := expr.Value(ctx); diags.HasErrors() || !got.RawEquals(want) {
				t.Errorf("got %#v, want %#v (%v)", got, want, diags)
			}
		}
	})
}
