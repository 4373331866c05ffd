package syntax

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"
)

var scannerSeeds = []string{
	"", "a = 1", "\xef\xbb\xbfa = 1\r\nb {\r\n}\r\n", "a = 1\na = 2\n", "a {\n b = 1 }\n", "a { b = 1 }", "a { b {} }",
	"a \"x\" /* c */ y \"\\u00e9$${z}\" {\n # c\n b = [\n1, // c\n]\n}\n", "a \"${x}\" {}", "é = ü.ñ", "a = 1 /* open",
	"a = b.0.c[*].d.*.e[1]", "a = b.*.c.*", "a = b.0.1", "a = 1.5e3 + 1e", "a = 1e99999999999", "a = f(1...)", "a = p::q::f(x,)",
	"a = x ? -y : !z >= 1 && (b\n|| c)", "a = { b = 1, \"c\" : 2\n (d) = 3 }", "a = {\n for k, v in m : k => v... if v\n}",
	"a = [for v in l : v if v]", "a = [for]", "a = \"${b ~} %{~ if c }d%{ else }e%{ endif } $$${f} 100%\"", "a = \"%{ for x in y }\"",
	"a = <<EOT\n  $x\n${b}EOT\n EOT \n", "a = <<-E\r\n  50%\r\n  $x\r\n  E\r\n", "a = <<E\nE", "a = [<<E\n${<<F\nF\n}\nE\n, 1]\n",
	"a = \"\\q\"", "a = \"\\ud800\"", "a = \"\xff\"", "# \xff\n", "a = 'b'", "a = b;", "a = \"b\nc\"", "a =\n1", "a = <<E\n$\r\r\nE\n",
}

// agree checks the scanner's result and outline against hclsyntax.
func agree(t rapid.TB, text string) {
	s := newScanner("f.tf", text)
	outline, accepted := s.wholeFile()
	if s.tooDeep || s.longNumber || len(text) > 4000 {
		return
	}
	file, diags := hclsyntax.ParseConfig([]byte(text), "f.tf", hcl.InitialPos)
	if accepted && diags.HasErrors() {
		t.Fatalf("the scanner accepts %q, but hclsyntax says: %v", text, diags)
	}
	if _, problem := Outline("f.tf", []byte(text)); (problem != nil) != diags.HasErrors() {
		t.Fatalf("Outline(%q) gives %v, but hclsyntax says: %v", text, problem, diags)
	}
	// hclsyntax lets some broken UTF-8 into names, and then miscounts lines.
	if !utf8.ValidString(text) || diags.HasErrors() {
		return
	}
	// It also takes a stray carriage return after these signs. The fallback covers that.
	if !accepted && (strings.Contains(text, "$\r\r") || strings.Contains(text, "%\r\r")) {
		return
	}
	if !accepted {
		t.Fatalf("the scanner refuses %q at %d, but hclsyntax accepts it", text, s.at)
	}
	want := outlineOf(file.Body.(*hclsyntax.Body), text)
	if diff := cmp.Diff(want, outline, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("outline of %q (-hclsyntax +scanner):\n%s", text, diff)
	}
	for _, attribute := range outline.Attributes {
		if _, problem := attribute.Value.Parse(); problem != nil {
			t.Fatalf("the value %q does not parse alone: %v", attribute.Value.Text, problem)
		}
	}
}

func FuzzScanner(f *testing.F) {
	for _, seed := range scannerSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { agree(t, text) })
}

// FuzzScannerTokens edits the seeds by whole tokens, which reaches corners of the grammar that bytes seldom do.
func FuzzScannerTokens(f *testing.F) {
	tokens := strings.Fields(`a E for in if else endif endfor 0 1.5 e = == => : :: , . ... * - ! ? < << / ( ) [ ] { } " ${ %{ ~ $ % \ # /* */ é`)
	tokens = append(tokens, "", " ", "\n", "\r\n", "\r", "<<E\n", "\nE\n", "\u00a0")
	for i := range scannerSeeds {
		f.Add(uint8(i), []byte{byte(i * 7), byte(i), byte(i * 3)})
	}
	f.Fuzz(func(t *testing.T, seed uint8, edits []byte) {
		text := scannerSeeds[int(seed)%len(scannerSeeds)]
		for ; len(edits) >= 3; edits = edits[3:] {
			from := int(edits[0]) % (len(text) + 1)
			to := min(from+int(edits[1])%3, len(text))
			text = text[:from] + tokens[int(edits[2])%len(tokens)] + text[to:]
			agree(t, text)
		}
	})
}
