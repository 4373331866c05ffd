package syntax_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func TestLongHeredoc(t *testing.T) {
	content := strings.Repeat("a line of forty bytes, $1 or thereabouts\n", 40_000)
	body, problem := syntax.Parse("f.tf", []byte("a = <<EOT\n"+content+"EOT\nb = 1\n"))
	if problem != nil {
		t.Fatal(problem)
	}
	if value, problem := eval.Evaluate(body.Attributes["a"].Expr, nil); problem != nil || value.AsString() != content {
		t.Errorf("the value differs: %v", problem)
	}
	if line := body.Attributes["b"].SrcRange.Start.Line; line != 40_003 {
		t.Errorf("b is on line %d", line)
	}
}

// FuzzHiddenHeredoc compares the values that are computed here with those of hclsyntax.
func FuzzHiddenHeredoc(f *testing.F) {
	f.Add("  a $${b} %%{c} \\n $d\n\n \t 50% e\u0301\n \n", true)
	f.Add("\ta\r\n\t\tb\r\n\r\n", true)
	f.Add("  $$${a}\n", false)
	f.Fuzz(func(t *testing.T, lines string, flush bool) {
		if len(lines) > 100 || !utf8.ValidString(lines) {
			return
		}
		opener := map[bool]string{false: "a = [<<E\n", true: "a = [<<-E\n"}[flush]
		text := []byte(opener + lines + "\n" + strings.Repeat("    padding\n", syntax.LongHeredocPieces) + "E\n]\n")
		outline, problem := syntax.Outline("f.tf", text)
		if problem != nil {
			return
		}
		expr, problem := outline.Attributes[0].Value.Parse()
		if problem != nil && strings.Contains(strings.ReplaceAll(lines, "\r\n", ""), "\r") {
			// hclsyntax lets a lone CR pass after $ or %. Such a file is read, but this value is refused.
			return
		} else if problem != nil {
			t.Fatal(problem)
		}
		got, problem := eval.Evaluate(expr, nil)
		if problem != nil {
			return
		}
		file, diags := hclsyntax.ParseConfig(text, "f.tf", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		if want, _ := file.Body.(*hclsyntax.Body).Attributes["a"].Expr.Value(nil); !want.RawEquals(got) {
			t.Errorf("got %.200q, want %.200q", got.GoString(), want.GoString())
		}
	})
}
