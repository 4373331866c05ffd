package safetext

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAShellReadsEachWordBackAsItIsPrinted(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	for _, text := range []string{
		"envs/prod", "", "v1.0.0(old)", "$(x)", "a`x`b", "it's", `"a" \b`, "a b", "~", "*", "a;b&c|d>e", "!x", "{a,b}", "#a", "=a",
		"a\tb", "a\nb", "\x1b[31m1", "##[error]", "é\u202e", "\xff",
	} {
		word := ShellWord(text)
		if Inert("lock-guard "+word) != "lock-guard "+word || strings.ContainsAny(word, "`\t") {
			t.Errorf("a report would change %s", word)
		}
		got, err := exec.Command(bash, "-c", "printf '[%s]' "+word).Output()
		if err != nil || string(got) != "["+text+"]" {
			t.Errorf("the shell reads %s as %q, want %q: %v", word, got, text, err)
		}
	}
}
