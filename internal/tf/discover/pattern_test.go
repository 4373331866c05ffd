package discover

import (
	"strings"
	"testing"
)

func TestPatternMatch(t *testing.T) {
	for _, test := range []struct{ pattern, matches, misses string }{
		{"./a/*", "a/b", "a"},
		{"a/*/", "a/b", "a/b/c"},
		{` a\b\** `, "a/b", "a/bc"},
		{"/a/**", "a/b/c", "b"},
		{"*", "a", "."},
		{"**", ".", ""},
		{".", ".", "a"},
		{"{.,envs/*}", ".", "envs"},
		{"env[1]/*", "env[1]/a", "env2/a"},
		{"env[12]", "env2", "env3"},
		{"{{name}}", "{{name}}", "other"},
		{"été/*", "été/a b", "ete/a"},
		{"a/*/.terraform.lock.hcl", "a/b", "a"},
		{"a/*.{tf,tofu}", "a", "a/b"},
		{"**/*.tf", ".", ""},
	} {
		pattern, err := ParsePattern(test.pattern)
		if err != nil || !pattern.Match(test.matches) || test.misses != "" && pattern.Match(test.misses) {
			t.Errorf("%+v: error %v", test, err)
		}
	}
	if (Pattern{}).Match("") {
		t.Error("the zero pattern matches")
	}
}

func TestBadPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		" ": "empty", "!": "empty", "a/{b,c": "malformed", "a[": "malformed", "!!a": "cannot exclude",
		strings.Repeat("{a,a}", 22): "combinations", "{" + strings.Repeat("{a,{b,c}}", 9) + "}": "combinations",
		strings.Repeat("a", 2000): "longer",
	} {
		if err := ValidateGlobs([]string{"!a", pattern}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: error %v, want %q", pattern, err, want)
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`.\a/{b,c[1]}/**/*.tf`, "a/b")
	f.Add("{.,{a,}}*", ".")
	f.Fuzz(func(t *testing.T, text, dir string) {
		pattern, err := ParsePattern(text)
		if err != nil {
			return
		}
		if pattern.Match(dir); !pattern.Match(pattern.String()) {
			t.Errorf("%q does not match itself", pattern)
		}
	})
}
