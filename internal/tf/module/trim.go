package module

import (
	"bytes"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// parts says which parts of a body bear on requirements.
type parts struct {
	// all keeps every argument; otherwise, those named are kept.
	all       bool
	arguments []string
	// namesOnly makes null of the value of each argument that is kept.
	namesOnly bool
	blocks    map[string]parts
	// anyBlock keeps the headers of other blocks too, since they are errors.
	anyBlock bool
}

func relevantParts(kind fileKind) parts {
	providerBlock := parts{arguments: []string{"alias", "version"}}
	if kind == testFile {
		run := parts{blocks: map[string]parts{"module": {all: true}}}
		return parts{blocks: map[string]parts{"provider": providerBlock, "run": run}}
	}
	resource := parts{arguments: []string{"provider"}}
	return parts{all: true, blocks: map[string]parts{
		"terraform": {
			arguments: []string{"required_version", "required_providers"},
			blocks:    map[string]parts{"required_providers": {all: true, anyBlock: true}},
		},
		"language": {blocks: map[string]parts{"compatible_with": {arguments: []string{"opentofu"}}}},
		"provider": providerBlock,
		"resource": resource, "data": resource, "ephemeral": resource, "action": resource,
		"check":  {blocks: map[string]parts{"data": resource}},
		"import": {arguments: []string{"to", "provider"}},
		// A source in this package, or in one that it calls, may be computed from any of these.
		"module": {all: true}, "locals": {all: true},
		"variable": {arguments: []string{"default", "type", "const", "nullable"}},
		"output":   {}, "required_providers": {},
	}}
}

// IsKept reports whether a remote package's file of this name may be read: by a Loader, as a lock, or by Terragrunt.
func IsKept(base string) bool {
	return IsInputFile(base) || strings.HasSuffix(strings.TrimSuffix(base, ".json"), ".hcl")
}

// Trim returns a file of the given base name with only the parts that bear on
// requirements, each on its original line, so that it gives the same Tree. A file
// that does not parse stays whole, so that it fails in the same way, and so do JSON,
// locks, a stack's files and Terragrunt's, also those that it has generated.
func Trim(base string, src []byte) []byte {
	name := parseFileName(base)
	if name.json || name.kind == otherFile || name.kind == stackFile || isSigned(src) {
		return src
	}
	body, problem := syntax.Outline("", src)
	if problem != nil {
		return src
	}
	t := trimmer{src: src}
	t.body(body, relevantParts(name.kind))
	return append(t.out, '\n')
}

// trimmer copies parts of a file in order, and of the rest only the line breaks.
type trimmer struct {
	src, out []byte
	done     int
}

func (t *trimmer) keep(start, end int) {
	t.out = append(t.out, bytes.Repeat([]byte("\n"), bytes.Count(t.src[t.done:start], []byte("\n")))...)
	t.out, t.done = append(t.out, t.src[start:end]...), end
}

func (p parts) keeps(attribute syntax.Attribute) bool {
	return p.all || slices.Contains(p.arguments, attribute.Name)
}

func (p parts) keepsValue(attribute syntax.Attribute) bool { return p.keeps(attribute) && !p.namesOnly }

func (t *trimmer) attribute(attribute syntax.Attribute, wanted parts) {
	switch {
	case wanted.keepsValue(attribute):
		t.keep(attribute.Start, attribute.Value.End())
	case wanted.keeps(attribute):
		t.keep(attribute.Start, attribute.Start)
		t.out = append(t.out, attribute.Name+" = null"...)
	}
}

func (t *trimmer) body(body syntax.Body, wanted parts) {
	attributes := body.Attributes
	keepAttributesBefore := func(offset int) {
		for ; len(attributes) > 0 && attributes[0].Start < offset; attributes = attributes[1:] {
			t.attribute(attributes[0], wanted)
		}
	}
	for _, block := range body.Blocks {
		keepAttributesBefore(block.Start)
		inner, ok := wanted.blocks[block.Type]
		switch {
		case !ok && !wanted.anyBlock:
		case isOneLine(block, t.src) && slices.ContainsFunc(block.Attributes, inner.keepsValue):
			t.keep(block.Start, block.End)
		case isOneLine(block, t.src) && inner.namesOnly && len(block.Attributes) > 0:
			t.keep(block.Start, block.Open+1)
			t.out = append(t.out, block.Attributes[0].Name+" = null }"...)
		default:
			t.keep(block.Start, block.Open+1)
			t.body(block.Body, inner)
			t.keep(block.End-1, block.End)
		}
	}
	keepAttributesBefore(len(t.src))
}

// isOneLine reports whether a block may be in the one-line form, in which an
// added line break, such as one from within a comment, is an error.
func isOneLine(block syntax.Block, src []byte) bool {
	rest := bytes.TrimLeft(src[block.Open+1:block.End], " \t\r")
	return rest[0] != '\n' && rest[0] != '#' && !bytes.HasPrefix(rest, []byte("//"))
}
