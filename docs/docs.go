// Package docs holds the pages of the manual that the program prints.
package docs

import (
	_ "embed"
	"regexp"
	"strings"
)

//go:embed rules.md
var rules string

var (
	link  = regexp.MustCompile(`\[([^\]]+)\]\([^)\s]+\)`)
	fence = regexp.MustCompile("(?ms)^```\\w*\n(.*?)\n```$")
)

// Rule returns a rule's section of the manual as plain text.
func Rule(id string) string {
	_, section, _ := strings.Cut(rules, "\n## "+id+"\n\n")
	section, _, _ = strings.Cut(section, "\n## ")
	section = fence.ReplaceAllStringFunc(section, func(block string) string {
		return "    " + strings.ReplaceAll(fence.ReplaceAllString(block, "$1"), "\n", "\n    ")
	})
	return strings.TrimSpace(link.ReplaceAllString(section, "$1"))
}
