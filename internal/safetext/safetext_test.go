package safetext_test

import (
	"testing"

	"github.com/org/lock-guard/internal/safetext"
)

func TestTruncateKeepsWholeCharactersWithinTheLimit(t *testing.T) {
	for text, want := range map[string]string{"": "", "abcdefgh": "abcdefgh", "abcdefghi": "abcde…", "abcdéfghi": "abcd…"} {
		if got := safetext.Truncate(text, 8); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
