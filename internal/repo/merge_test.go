package repo_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// wantAsGit compares MergeText with git's own merge, and reports whether that is clean.
func wantAsGit(t *testing.T, dir *gittest.Repo, base, ours, theirs string) bool {
	t.Helper()
	dir.Write(files{"base": base, "ours": ours, "theirs": theirs})
	want, err := exec.CommandContext(t.Context(), "git", "merge-file", "--stdout", dir.Path("ours"), dir.Path("base"), dir.Path("theirs")).Output()
	if errors.As(err, new(*exec.ExitError)) {
		want = nil
	} else {
		must(t, err)
	}
	got, clean := repo.MergeText([]byte(base), []byte(ours), []byte(theirs))
	if clean != (err == nil) || string(got) != string(want) {
		t.Errorf("base %q, ours %q, theirs %q: got %q (clean: %t), but git gives %q (%v)", base, ours, theirs, got, clean, want, err)
	}
	return err == nil
}

func TestMergeTextAgreesWithGit(t *testing.T) {
	dir := gittest.At(t, t.TempDir())
	block := func(name string) string {
		return "provider \"" + name + "\" {\n  hashes = [\n    \"" + name + "\",\n  ]\n}\n\n"
	}
	a, b, c, d := block("a"), block("b"), block("c"), block("d")
	for _, texts := range [][3]string{
		{"a\nb\nc", "A\nb\nc", "a\nb\nc\n"},
		{"a\r\nb\r\nc\r\n", "A\r\nb\r\nc\r\n", "a\r\nb\r\nC\r\n"},
		{"a\nb\n", "A\nb\n", "a\nB\n"},
		{"", "a\n", "b\n"},
		{"a\nb\nc\x00\n", "A\nb\nc\x00\n", "a\nb\nC\x00\n"},
		{a + d, a + b + d, a + c + d},
		{a + c, a + b + c, a + c + d},
		{a + b + c, a + c, a + c + d},
		{"x\na\na\ny\nz\n", "X\na\na\na\ny\nz\n", "x\na\na\na\ny\nZ\n"},
	} {
		wantAsGit(t, dir, texts[0], texts[1], texts[2])
	}

	random := rand.New(rand.NewPCG(1, 2))
	edited := func(rate int) string {
		var text strings.Builder
		for i := range 12 {
			switch choice := random.IntN(rate); {
			case rate == 1 || choice > 2:
				fmt.Fprintf(&text, "line %d\n", i)
			case choice == 1:
				fmt.Fprintf(&text, "changed %d %d\n", i, random.IntN(2))
			case choice == 2:
				fmt.Fprintf(&text, "line %d\nadded %d %d\n", i, i, random.IntN(2))
			}
		}
		return text.String()
	}
	outcomes := map[bool]int{}
	for range 200 {
		outcomes[wantAsGit(t, dir, edited(1), edited(16), edited(16))]++
	}
	if min(outcomes[true], outcomes[false]) < 40 {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}
