package discover

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAnIndexMatchesWhatItsPatternsDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pathOf := func(elements ...string) string {
		chosen := make([]string, 1+random.IntN(3))
		for i := range chosen {
			chosen[i] = elements[random.IntN(len(elements))]
		}
		return strings.Join(chosen, "/")
	}
	var index PatternIndex
	patterns := make([]Pattern, 300)
	for i := range patterns {
		var err error
		if patterns[i], err = ParsePattern(pathOf("a", "b", "c", ".", "*", "**", "?", "{a,b/c}", "{.,a}", "[ab]", "main.tf", "*.hcl")); err != nil {
			t.Fatal(err)
		}
		index.Add(patterns[i], i)
	}
	for range 300 {
		dir := pathOf("a", "b", "c", "[ab]", "main.tf")
		for _, dir := range []string{dir, "."} {
			var want []int
			files := []string{"main.tf", "b"}
			for i, pattern := range patterns {
				isPattern := func(p Pattern) bool { return p.text == pattern.text }
				if (pattern.matchPath(dir) || pattern.matchFile(dir, files)) && !index.holds(dir, files, isPattern) {
					t.Fatalf("%s matches %s or a file of it, and is no candidate", pattern, dir)
				}
				if pattern.Match(dir) {
					want = append(want, i)
				}
			}
			if got := index.Match(dir); !slices.Equal(got, want) {
				t.Fatalf("%s: got %v, want %v", dir, got, want)
			}
		}
	}
}
