package safetext_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/org/lock-guard/internal/safetext"
)

func TestTruncateKeepsWholeCharactersWithinTheLimit(t *testing.T) {
	for text, want := range map[string]string{"": "", "abcdefgh": "abcdefgh", "abcdefghi": "abcde…", "abcdéfghi": "abcd…"} {
		if got := safetext.Truncate(text, 8); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestInertKeepsOrdinaryText(t *testing.T) {
	for _, text := range []string{"café\tgit::https://x", "  4 | a b", ""} {
		if got := safetext.Inert(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func FuzzInert(f *testing.F) {
	for _, seed := range []string{"::error::x\n", " \u00a0\t::add-mask::x", "a\r::error::x", "a ###[error]x ###[[", "\x1b]0;title\a\u009b2J\u202egnp\u2028::x\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := safetext.Inert(text)
		steers := strings.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && r != '\t' })
		if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || steers || !utf8.ValidString(line) {
			t.Fatalf("the line %q is not inert", line)
		}
	})
}
