package module

import (
	"bytes"
	"slices"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// essence says which parts of a body bear on requirements.
type essence struct {
	// all keeps every argument; otherwise, those named are kept.
	all       bool
	arguments []string
	blocks    map[string]essence
	// anyBlock keeps the headers of other blocks too, since they are errors.
	anyBlock bool
}

func essenceOf(kind fileKind) essence {
	providerBlock := essence{arguments: []string{"alias", "version"}}
	if kind == testFile {
		run := essence{blocks: map[string]essence{"module": {all: true}}}
		return essence{blocks: map[string]essence{"provider": providerBlock, "run": run}}
	}
	resource := essence{arguments: []string{"provider"}}
	return essence{all: true, blocks: map[string]essence{
		"terraform": {
			arguments: []string{"required_version", "required_providers"},
			blocks:    map[string]essence{"required_providers": {all: true, anyBlock: true}},
		},
		"provider": providerBlock,
		"resource": resource, "data": resource, "ephemeral": resource, "action": resource,
		"check":  {blocks: map[string]essence{"data": resource}},
		"import": {arguments: []string{"to", "provider"}},
		// A source in this package, or in one that it calls, may be computed from any of these.
		"module": {all: true}, "locals": {all: true},
		"variable": {arguments: []string{"default", "type", "const", "nullable"}},
		"output":   {},
	}}
}

// cutDown returns a file with only its essence. One that does not parse stays
// whole, so that it fails in the same way again, and so does JSON.
func cutDown(name fileName, src []byte) []byte {
	if name.json {
		return src
	}
	body, problem := syntax.Outline("", src)
	if problem != nil {
		return src
	}
	c := cutter{src: src}
	c.body(body, essenceOf(name.kind))
	return append(c.out, '\n')
}

// cutter copies parts of a file in order, and of the rest only the line breaks.
type cutter struct {
	src, out []byte
	done     int
}

func (c *cutter) keep(start, end int) {
	c.out = append(c.out, bytes.Repeat([]byte("\n"), bytes.Count(c.src[c.done:start], []byte("\n")))...)
	c.out, c.done = append(c.out, c.src[start:end]...), end
}

func (c *cutter) body(body syntax.Body, wanted essence) {
	attributes := body.Attributes
	keepAttributesBefore := func(offset int) {
		for ; len(attributes) > 0 && attributes[0].Start < offset; attributes = attributes[1:] {
			if wanted.all || slices.Contains(wanted.arguments, attributes[0].Name) {
				c.keep(attributes[0].Start, attributes[0].Value.End())
			}
		}
	}
	for _, block := range body.Blocks {
		keepAttributesBefore(block.Start)
		inner, ok := wanted.blocks[block.Type]
		switch {
		case !ok && !wanted.anyBlock:
		case isOneLine(block, c.src):
			c.keep(block.Start, block.End)
		default:
			c.keep(block.Start, block.Open+1)
			c.body(block.Body, inner)
			c.keep(block.End-1, block.End)
		}
	}
	keepAttributesBefore(len(c.src))
}

// isOneLine reports whether a block may be in the one-line form, in which an
// added line break, such as one from within a comment, is an error.
func isOneLine(block syntax.Block, src []byte) bool {
	rest := bytes.TrimLeft(src[block.Open+1:block.End], " \t\r")
	return rest[0] != '\n' && rest[0] != '#' && !bytes.HasPrefix(rest, []byte("//"))
}
