package module

import (
	"bytes"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// IsRubyConfig reports whether Terraspace may build providers or module calls from a file
// of this name. It goes by the names that Terraspace's generators give.
func IsRubyConfig(name string) bool {
	return strings.HasSuffix(name, ".rb") && !slices.Contains([]string{"backend.rb", "variables.rb", "outputs.rb", "locals.rb"}, name)
}

// RubyProblem says that such a file was not read.
func RubyProblem(name string) syntax.Problem {
	return syntax.Problem{
		Pos:     syntax.Pos{File: name, Line: 1},
		Message: "the providers and modules that this Ruby file adds are known only once it has run",
		Hint:    "write it as a .tf file",
	}
}

// blankERB replaces each ERB tag that prints with UnknownText, and drops the
// others. Every line keeps its number.
func blankERB(src []byte) []byte {
	var out []byte
	// The line breaks inside a tag wait for the line's end, since the tag may be inside a string.
	heldBreaks := 0
	keep := func(text []byte) {
		if lineEnd := bytes.IndexByte(text, '\n') + 1; lineEnd > 0 {
			out = append(append(out, text[:lineEnd]...), bytes.Repeat([]byte("\n"), heldBreaks)...)
			text, heldBreaks = text[lineEnd:], 0
		}
		out = append(out, text...)
	}
	for {
		text, rest, found := bytes.Cut(src, []byte("<%"))
		if keep(text); !found {
			return out
		}
		if literal, escaped := bytes.CutPrefix(rest, []byte("%")); escaped {
			out, src = append(out, "<%"...), literal
			continue
		}
		code, after, closed := bytes.Cut(rest, []byte("%>"))
		if !closed {
			keep(src[len(text):])
			return out
		}
		if bytes.HasPrefix(code, []byte("=")) {
			out = append(out, UnknownText...)
		}
		heldBreaks += bytes.Count(code, []byte("\n"))
		src = after
	}
}
