package discover

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Matching tries every combination of {a,b} alternatives, so their number is bounded.
const (
	maxPatternBytes        = 1024
	maxPatternAlternatives = 1024
)

// Pattern is a doublestar pattern for folders. The zero value matches nothing.
type Pattern struct {
	text string
	// forms are the pattern as written and, if that differs, with its brackets taken literally.
	forms []string
}

// ParsePattern reads a pattern as people type it: "./a/*", "a/*/" and `a\*` all mean "a/*".
func ParsePattern(text string) (Pattern, error) {
	return parsePatternIn(".", text)
}

// parsePatternIn reads a pattern that counts from the folder base.
func parsePatternIn(base, text string) (Pattern, error) {
	clean := strings.ReplaceAll(strings.TrimSpace(text), `\`, "/")
	switch {
	case clean == "":
		return Pattern{}, fmt.Errorf("%q is an empty pattern; use ** for every folder", text)
	case len(clean) > maxPatternBytes:
		return Pattern{}, fmt.Errorf("the pattern %.40q... is longer than %d bytes; split it into several", text, maxPatternBytes)
	case clean[0] == '!':
		return Pattern{}, fmt.Errorf("the pattern %q cannot exclude here; name the folders that it should match", text)
	case !doublestar.ValidatePattern(clean):
		return Pattern{}, fmt.Errorf("the pattern %q is malformed; close each [ and {", text)
	case alternatives(clean) > maxPatternAlternatives:
		return Pattern{}, fmt.Errorf("the pattern %q has more than %d combinations of {a,b}; use * or several patterns", text, maxPatternAlternatives)
	}
	pattern := Pattern{text: path.Join(base, clean)}
	for _, form := range []string{clean, escape(clean, "[]")} {
		form = path.Join(escape(base, `\*?[]{}`), form)
		if !slices.Contains(pattern.forms, form) {
			pattern.forms = append(pattern.forms, form)
		}
	}
	return pattern, nil
}

// String is the pattern in normal form.
func (p Pattern) String() string { return p.text }

// Match reports whether the pattern names the folder dir, a slash path. A
// pattern for locks or configuration files names the folders they would be in.
func (p Pattern) Match(dir string) bool {
	for _, form := range p.forms {
		if matchForm(form, dir) || p.namesFiles() && matchForm(path.Dir(form), dir) {
			return true
		}
	}
	return p.forms != nil && p.text == dir
}

// matchPath reports whether the pattern matches the very path of a folder or file.
func (p Pattern) matchPath(name string) bool {
	return p.text == name || slices.ContainsFunc(p.forms, func(form string) bool { return matchForm(form, name) })
}

func matchForm(form, name string) bool {
	if name == "." {
		// The top has no name for * to match.
		return form == "." || strings.Trim(strings.ReplaceAll(form, "**", ""), "/") == "" || hasTopAlternative(form)
	}
	return doublestar.MatchUnvalidated(form, name)
}

// hasTopAlternative reports whether form is like "{.,envs/*}".
func hasTopAlternative(form string) bool {
	return form[0] == '{' && doublestar.MatchUnvalidated(form, ".") && !doublestar.MatchUnvalidated(form, "\x00")
}

// namesFiles reports whether the pattern's last element is meant for files.
func (p Pattern) namesFiles() bool {
	last := strings.TrimRight(path.Base(p.text), "*}")
	return slices.ContainsFunc([]string{".hcl", ".tf", ".tofu", ".json", ",tf", ",tofu", ",hcl"}, func(suffix string) bool {
		return strings.HasSuffix(last, suffix)
	})
}

// FixedPart is the folder before the pattern's first wildcard.
func (p Pattern) FixedPart() string {
	wildcard := strings.IndexAny(p.text, "*?[{")
	if wildcard < 0 {
		return p.text
	}
	return path.Dir(p.text[:wildcard] + "x")
}

func escape(text, special string) string {
	var escaped strings.Builder
	for i := range len(text) {
		if strings.IndexByte(special, text[i]) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return escaped.String()
}

// alternatives is an upper bound of the texts that a pattern's braces stand for.
func alternatives(pattern string) int {
	type group struct{ closed, current int }
	stack := []group{{current: 1}}
	for _, r := range pattern {
		top := &stack[len(stack)-1]
		switch {
		case r == '{':
			stack = append(stack, group{current: 1})
		case r == ',' && len(stack) > 1:
			top.closed, top.current = top.closed+top.current, 1
		case r == '}' && len(stack) > 1:
			stack = stack[:len(stack)-1]
			outer := &stack[len(stack)-1]
			if outer.current *= top.closed + top.current; outer.current > maxPatternAlternatives {
				return outer.current
			}
		}
	}
	return stack[0].current
}
