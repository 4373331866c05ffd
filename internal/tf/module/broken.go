package module

import (
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

var (
	// templateTag matches the tags of Go's templates, Jinja and ERB, which may lie within a string too.
	templateTag = regexp.MustCompile(`\{\{.*\}\}|\{%|<%`)
	// bareTag matches the placeholders that are no HCL outside a string.
	bareTag = regexp.MustCompile(`[$%]\{|<[A-Za-z][\w -]*>`)
	// quotedText ends with its line, so that an unclosed string hides nothing below it.
	quotedText = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"?`)

	// A resource may have a block named backend or cloud, but not with a label.
	labelledBackend = regexp.MustCompile(`(?m)(?:^|\{)[ \t]*(?:backend|state_store)[ \t]+["A-Za-z]`)
	blockHeader     = regexp.MustCompile(`(?m)^[ \t]*(terraform|cloud|resource|data|ephemeral|action|module|provider|variable|output|locals)\b[ \t]*(?:"|$|\{)`)
	jsonHeader      = regexp.MustCompile(`"(terraform|backend|cloud|resource|data|ephemeral|action|module|provider|variable|output|locals)"\s*:\s*[\[{]`)
)

// showsBackend reports whether a file that does not parse plainly has a backend or cloud block. A template
// has none, since nobody runs init on it.
func (d *document) showsBackend() bool {
	src, err := d.read()
	if err != nil {
		return false
	}
	if d.json {
		return !templateTag.Match(src) && followsTerraform(jsonHeader, string(src))
	}
	text := syntax.WithoutProse(string(src))
	code := quotedText.ReplaceAllString(text, `""`)
	if templateTag.MatchString(text) || bareTag.MatchString(code) {
		return false
	}
	return labelledBackend.MatchString(code) || followsTerraform(blockHeader, strings.ReplaceAll(code, "{", "{\n"))
}

// followsTerraform reports whether the header of a backend or cloud block comes next after that of a terraform block.
func followsTerraform(header *regexp.Regexp, text string) bool {
	last := ""
	for _, match := range header.FindAllStringSubmatch(text, -1) {
		isBackend := match[1] == "backend" || match[1] == "cloud"
		if isBackend && last == "terraform" {
			return true
		}
		last = match[1]
	}
	return false
}
