package module

import "bytes"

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
