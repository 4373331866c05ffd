package discover

import (
	"iter"
	"slices"
	"strings"
)

// PatternIndex finds the patterns that match a folder without trying each. The zero value is empty.
type PatternIndex struct {
	// byName files each pattern under a name that all its folders have in their path, or else under "".
	byName map[string][]numberedPattern
}

type numberedPattern struct {
	Pattern
	number int
}

// Add files a pattern under a number, which several may have.
func (x *PatternIndex) Add(p Pattern, number int) {
	if x.byName == nil {
		x.byName = map[string][]numberedPattern{}
	}
	rarest := ""
	for _, name := range p.literalNames() {
		if rarest == "" || len(x.byName[name]) <= len(x.byName[rarest]) {
			rarest = name
		}
	}
	x.byName[rarest] = append(x.byName[rarest], numberedPattern{p, number})
}

// Match returns, sorted, the numbers of the patterns that match dir.
func (x PatternIndex) Match(dir string) (numbers []int) {
	for p := range x.candidates(dir, nil) {
		if p.Match(dir) {
			numbers = append(numbers, p.number)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// candidates yields at least the patterns that match dir, a folder above it, or one of its files.
func (x PatternIndex) candidates(dir string, files []string) iter.Seq[numberedPattern] {
	return func(yield func(numberedPattern) bool) {
		if x.byName == nil {
			return
		}
		for _, name := range append(strings.Split("/"+dir, "/"), files...) {
			for _, p := range x.byName[name] {
				if !yield(p) {
					return
				}
			}
		}
	}
}

// holds reports whether one of the candidates passes the test.
func (x PatternIndex) holds(dir string, files []string, test func(Pattern) bool) bool {
	for p := range x.candidates(dir, files) {
		if test(p.Pattern) {
			return true
		}
	}
	return false
}

// literalNames lists elements that every matching path has. Braces and brackets may hold a slash, so it ends at the first.
func (p Pattern) literalNames() (names []string) {
	elements := strings.Split(p.text, "/")
	if p.namesFiles() {
		elements = elements[:len(elements)-1]
	}
	for _, element := range elements {
		if strings.ContainsAny(element, "{[") {
			break
		}
		if element != "." && !strings.ContainsAny(element, "*?") {
			names = append(names, element)
		}
	}
	return names
}
