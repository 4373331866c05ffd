package syntax

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/repo/treefs"
)

func TestRefusals(t *testing.T) {
	const many, deep = 400_000, "f.tf:1: brackets, blocks or operators are nested deeper"
	r := strings.Repeat
	for name, c := range map[string]struct{ text, want string }{
		"brackets":                     {"a = " + r("[", many), deep},
		"objects":                      {"a = " + r("{a=", many), deep},
		"parentheses":                  {"a = " + r("(", many), deep},
		"interpolations":               {"a = " + r(`"${`, many), deep},
		"directives":                   {`a = "` + r("%{if a}", many), deep},
		"negations":                    {"a = " + r("!", many), deep},
		"splats":                       {"a = b" + r("[*]", many), deep},
		"sums":                         {"a = 1" + r("+1", many), deep},
		"conditions":                   {"a = " + r("a?b:", many), deep},
		"sums within sums":             {"a = " + r("(", 100) + "1" + r(r("+1", 100)+")", 100), deep},
		"blocks":                       {r("a {\n", many), "f.tf:1001: brackets"},
		"nesting after an error":       {"a = = 1\nb = " + r("[", many), "f.tf:1: invalid expression"},
		"nesting by error recovery":    {r("a {\nb = }\n", many), "f.tf:2: invalid expression"},
		"unclosed comments":            {r("/* ", many), "f.tf:1: argument or block definition required"},
		"an unclosed heredoc":          {"a = <<E\n" + r("line\n", 40_000), "f.tf:40002: invalid syntax"},
		"a long number":                {"a = " + r("1", many), "f.tf:1: a number is longer"},
		"UTF-16":                       {"\xff\xfea\x00", "f.tf: the file is not UTF-8 text; if it is UTF-16, save it as UTF-8"},
		"UTF-16 without a mark":        {"\x00a\x00 \x00=\x00 \x001", "f.tf: the file is not UTF-8 text; if it is UTF-16, save it as UTF-8"},
		"binary":                       {"\x00GITCRYPT\x00" + r("\x93\x01", many), "f.tf: the file is not UTF-8 text"},
		"Latin-1":                      {"a = 1\nb = \"caf\xe9\"", "f.tf:2: invalid character encoding"},
		"a merge conflict":             {"a {\n<<<<<<< HEAD\n}", "f.tf:2: the file holds the markers of a merge conflict"},
		"size":                         {r(" ", MaxFileSize+1), "f.tf: the file was not read: it is larger than the limit of 16 MiB"},
		"the first error, not a later": {"a = 1\na = 2\nb = 'c'\n", "f.tf:2: attribute redefined; the argument \"a\" was already set"},
	} {
		t.Run(name, func(t *testing.T) {
			_, parseProblem := Parse("f.tf", []byte(c.text))
			_, outlineProblem := Outline("f.tf", []byte(c.text))
			for _, problem := range []*Problem{parseProblem, outlineProblem} {
				if problem == nil || !strings.HasPrefix(problem.Error(), c.want) || strings.Contains(problem.Error(), "\n") {
					t.Errorf("got %v, want %s", problem, c.want)
				}
			}
		})
	}
}

func TestOnlyATreeHasLimitsOnTokensAndTemplates(t *testing.T) {
	for text, want := range map[string]string{
		"a = [" + strings.Repeat("1,", MaxTokens) + "]":               "the text is longer than the limit",
		`a = "` + strings.Repeat("$x", 100_000) + `"`:                 "its templates have too many",
		"a = <<E\n" + strings.Repeat("a line ${b}\n", 40_000) + "E\n": "its templates have too many",
	} {
		if _, problem := Parse("f.tf", []byte(text)); problem == nil || !strings.HasPrefix(problem.Message, want) {
			t.Errorf("Parse(%.20q) gives %v", text, problem)
		}
		body, problem := Outline("f.tf", []byte(text))
		if problem != nil {
			t.Fatal(problem)
		}
		if _, problem := body.Attributes[0].Value.Parse(); problem == nil {
			t.Errorf("the value of %.20q was parsed", text)
		}
	}
}

func TestReadFile(t *testing.T) {
	fsys := fstest.MapFS{"ok": {Data: []byte("a")}, "large": {Data: make([]byte, MaxFileSize+1)}, "pipe": {Mode: fs.ModeNamedPipe}}
	for name, want := range map[string]error{"ok": nil, "large": ErrTooLarge, "pipe": treefs.ErrNotRegular, ".": treefs.ErrNotRegular, "absent": fs.ErrNotExist} {
		if src, err := ReadFile(fsys, name); !errors.Is(err, want) || err == nil && string(src) != "a" {
			t.Errorf("%s: got %.10q, %v", name, src, err)
		}
	}
}
