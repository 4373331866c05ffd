package versiontext

import (
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// trailingComment matches what may follow a source: the end of a one-line block, and a comment that ends on the line.
var trailingComment = regexp.MustCompile(`^(?:[ \t]*\})?([ \t]*(?:#|//)[^\r\n]*|[ \t]*/\*[^\r\n]*?\*/|)`)

// source adds the version in a source's query, with the comment after the source.
func (f *finder) source(value syntax.Expr) {
	if !isQuoted(value.Text) || strings.Contains(value.Text, "%{") {
		return
	}
	literal, isTemplate := withoutSequences(value.Text)
	if !isTemplate {
		return
	}
	kind, version, found := versionIn(literal[1 : len(literal)-1])
	if !found {
		return
	}
	offset, end := value.Start+1, value.End()
	comment := span{end, end}
	if !value.JSON {
		match := trailingComment.FindStringSubmatchIndex(f.text[end:])
		comment = span{end + match[2], end + match[3]}
	}
	f.places = append(f.places, place{kind: kind, version: span{offset + version.start, offset + version.end}, comment: comment})
}

// versionIn finds the value of an address's one parameter that names its version.
func versionIn(address string) (kind Kind, version span, found bool) {
	// In a local path, a question mark is part of a name.
	isLocal := strings.HasPrefix(address, ".") || strings.HasPrefix(address, "/")
	before, query, hasQuery := strings.Cut(address, "?")
	if isLocal || !hasQuery || strings.ContainsAny(address, `"\#`) {
		return 0, span{}, false
	}
	kind, key := Ref, "ref="
	if strings.HasPrefix(address, "tfr://") {
		kind, key = ModuleVersion, "version="
	}
	start, count := len(before)+1, 0
	for parameter := range strings.SplitSeq(query, "&") {
		value, isVersion := strings.CutPrefix(parameter, key)
		if isVersion {
			// Terragrunt takes a subdirectory after the query too.
			value, _, _ = strings.Cut(value, "//")
			version = span{start + len(key), start + len(key) + len(value)}
			count++
		}
		start += len(parameter) + 1
	}
	return kind, version, count == 1
}
