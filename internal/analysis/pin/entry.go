package pin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// entry is an argument of required_providers.
type entry struct {
	syntax.Attribute
	file *file
}

// entries returns the root's entries that no override replaces.
func (r *root) entries() []entry {
	var entries []entry
	for _, f := range r.files {
		_, requirements := f.blocks()
		for _, block := range requirements {
			for _, attribute := range block.Attributes {
				entries = slices.DeleteFunc(entries, func(e entry) bool { return e.Name == attribute.Name })
				entries = append(entries, entry{attribute, f})
			}
		}
	}
	return entries
}

func (e entry) tighten(constraint string) *syntax.Problem {
	tree, problem := e.Value.Parse()
	if problem != nil {
		return problem
	}
	object, ok := tree.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return e.replaceVersion(tree, e.Value.Start, e.Value.End(), constraint)
	}
	for _, item := range slices.Backward(object.Items) {
		if written := item.ValueExpr.Range(); eval.KeyName(item.KeyExpr) == "version" {
			return e.replaceVersion(item.ValueExpr, written.Start.Byte, written.End.Byte, constraint)
		}
	}
	if e.file.json {
		return e.file.apply(e.Line, e.file.addMember(e.Value.Start, e.Value.End(), "version", strconv.Quote(constraint)))
	}
	return e.file.apply(e.Line, e.addItem(object, "version = "+strconv.Quote(constraint)))
}

func (e entry) replaceVersion(version hclsyntax.Expression, start, end int, constraint string) *syntax.Problem {
	value, isLiteral := eval.Literal(version)
	text, err := convert.Convert(value, cty.String)
	if !isLiteral || err != nil {
		return &syntax.Problem{Pos: syntax.At(version.Range()), Message: "the version is computed", Hint: "tighten it where its value is set"}
	}
	tight := tightened(text.AsString(), constraint)
	if tight == text.AsString() {
		return nil
	}
	return e.file.apply(e.Line, splice{start: start, end: end, text: strconv.Quote(tight)})
}

// tightened joins a new constraint with the old terms that it does not imply.
func tightened(old, constraint string) string {
	wanted, _ := provider.ParseConstraints(constraint)
	lowest, err := provider.ParseVersion(strings.TrimLeft(constraint, "~>= "))
	terms := []string{constraint}
	for term := range strings.SplitSeq(old, ",") {
		term = strings.TrimSpace(term)
		parsed, _ := provider.ParseConstraints(term)
		if parsed.String() == wanted.String() {
			return old
		}
		if implied := err == nil && strings.HasPrefix(term, ">") && parsed.Admits(lowest); !implied {
			terms = append(terms, term)
		}
	}
	return strings.Join(terms, ", ")
}

var restOfLine = regexp.MustCompile(`^[ \t]*(,?)[ \t]*(?:(?:#|//)[^\n]*)?\r?\n`)

// addItem puts an item after an object's source, or else after its last item, in the same layout.
func (e entry) addItem(object *hclsyntax.ObjectConsExpr, item string) splice {
	f := e.file
	if len(object.Items) == 0 {
		open := object.OpenRange.End.Byte
		if rest := restOfLine.Find(f.src[open:]); rest != nil {
			indent, _ := f.indentAt(open)
			return insert(open+len(rest), indent+f.indentUnit()+item+"\n")
		}
		if f.src[open] == '}' {
			item += " "
		}
		return insert(open, " "+item)
	}
	previous := object.Items[len(object.Items)-1]
	if i := slices.IndexFunc(object.Items, func(i hclsyntax.ObjectConsItem) bool { return eval.KeyName(i.KeyExpr) == "source" }); i >= 0 {
		previous = object.Items[i]
	}
	end := previous.ValueExpr.Range().End.Byte
	indent, ownLine := f.indentAt(previous.KeyExpr.Range().Start.Byte)
	if rest := restOfLine.FindSubmatch(f.src[end:]); ownLine && rest != nil {
		return insert(end+len(rest[0]), indent+item+string(rest[1])+"\n")
	}
	return insert(end, ", "+item)
}
