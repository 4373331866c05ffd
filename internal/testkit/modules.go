package testkit

import (
	"fmt"
	"path"
	"slices"
)

// Requiring returns a required_providers block for pairs of a source and a constraint, which may be empty.
// A provider's local name is its type.
func Requiring(pairs ...string) string {
	text := "  required_providers {\n"
	for pair := range slices.Chunk(pairs, 2) {
		if name := path.Base(pair[0]); pair[1] == "" {
			text += fmt.Sprintf("    %s = { source = %q }\n", name, pair[0])
		} else {
			text += fmt.Sprintf("    %s = { source = %q, version = %q }\n", name, pair[0], pair[1])
		}
	}
	return text + "  }\n"
}

// Root returns a root module with the pairs of Requiring. The first is on line 5.
func Root(pairs ...string) string {
	return "terraform {\n  required_version = \">= 1.5\"\n  backend \"local\" {}\n" + Requiring(pairs...) + "}\n"
}

// Child returns a child module with the pairs of Requiring. The first is on line 3.
func Child(pairs ...string) string { return "terraform {\n" + Requiring(pairs...) + "}\n" }

// Call returns a module block. Its source is on its second line.
func Call(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n}\n", name, source)
}

// CallVersion is Call with a version constraint on the third line.
func CallVersion(name, source, constraint string) string {
	return fmt.Sprintf("module %q {\n  source  = %q\n  version = %q\n}\n", name, source, constraint)
}
