package oracle

import (
	"strconv"
	"strings"
)

// block is configuration that can be written in either syntax.
type block struct {
	kind      string
	labels    []string
	arguments []argument
	blocks    []block
}

type argument struct {
	name  string
	value value
}

type value interface {
	native() string
	json() string
}

type (
	text string
	// reference is bare in native syntax, and a plain string in JSON.
	reference string
	// template is an expression, which JSON wraps in an interpolation.
	template string
	truth    struct{}
	object   []argument
)

func (t text) native() string      { return strconv.Quote(string(t)) }
func (t text) json() string        { return t.native() }
func (r reference) native() string { return string(r) }
func (r reference) json() string   { return strconv.Quote(string(r)) }
func (t template) native() string  { return string(t) }
func (t template) json() string    { return strconv.Quote("${" + string(t) + "}") }
func (truth) native() string       { return "true" }
func (truth) json() string         { return "true" }

func (o object) native() string {
	var items []string
	for _, item := range o {
		items = append(items, item.name+" = "+item.value.native())
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (o object) json() string { return jsonBody(o, nil) }

func native(blocks ...block) string {
	var out strings.Builder
	for _, b := range blocks {
		out.WriteString(b.kind)
		for _, label := range b.labels {
			out.WriteString(" " + strconv.Quote(label))
		}
		out.WriteString(" {\n")
		for _, a := range b.arguments {
			out.WriteString("  " + a.name + " = " + a.value.native() + "\n")
		}
		for line := range strings.Lines(native(b.blocks...)) {
			out.WriteString("  " + line)
		}
		out.WriteString("}\n")
	}
	return out.String()
}

func asJSON(blocks []block) string { return jsonBody(nil, blocks) + "\n" }

// jsonBody repeats a key for each block of a kind, as HCL's JSON allows.
func jsonBody(arguments []argument, blocks []block) string {
	var members []string
	for _, a := range arguments {
		members = append(members, strconv.Quote(a.name)+": "+a.value.json())
	}
	for _, b := range blocks {
		member := strconv.Quote(b.kind) + ": "
		for _, label := range b.labels {
			member += "{" + strconv.Quote(label) + ": "
		}
		members = append(members, member+jsonBody(b.arguments, b.blocks)+strings.Repeat("}", len(b.labels)))
	}
	return "{" + strings.Join(members, ",\n") + "}"
}
