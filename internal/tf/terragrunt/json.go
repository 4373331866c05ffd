package terragrunt

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// jsonFile gathers the blocks of a terragrunt.hcl.json, and keeps the first problem.
// syntax.OutlineJSON cannot, since include may lack its label and generate may be an argument.
type jsonFile struct {
	*file
	problem *syntax.Problem
}

func (f *file) readJSON(src []byte) *syntax.Problem {
	document, problem := syntax.ParseJSON(f.name, src)
	if problem != nil {
		return problem
	}
	if document.Kind() != syntax.JSONObject {
		return &syntax.Problem{Pos: syntax.Pos{File: f.name, Line: document.Line}, Message: "the file must hold a JSON object"}
	}
	j := &jsonFile{file: f}
	for _, member := range document.Members() {
		switch kind := member.Key.String(); kind {
		case "locals", "terraform", "remote_state":
			j.addBlocks(kind, "", member.Value)
		case "generate", "feature", "include":
			j.addLabelled(kind, member.Value)
		default:
			if kind != "//" && !unitSchema().blocks[kind].open {
				f.attributes[kind] = j.expression(member.Value)
			}
		}
	}
	return j.problem
}

// objects are a value itself, or those in it if it is an array.
func objects(value syntax.JSON) []syntax.JSON {
	all := []syntax.JSON{value}
	if value.Kind() == syntax.JSONArray {
		for _, member := range value.Members() {
			all = append(all, member.Value)
		}
	}
	return slices.DeleteFunc(all, func(v syntax.JSON) bool { return v.Kind() != syntax.JSONObject })
}

func (j *jsonFile) addLabelled(kind string, value syntax.JSON) {
	if value.Kind() == syntax.JSONString {
		j.attributes[kind] = j.expression(value)
	}
	for _, object := range objects(value) {
		labels := object.Members()
		isBare := kind == "include" && slices.ContainsFunc(labels, func(m syntax.Member) bool {
			return m.Key.String() == "path" && m.Value.Kind() == syntax.JSONString
		})
		if isBare {
			j.addBlocks(kind, "", object)
			continue
		}
		for _, label := range labels {
			j.addBlocks(kind, label.Key.String(), label.Value)
		}
	}
}

func (j *jsonFile) addBlocks(kind, label string, value syntax.JSON) {
	j.blocks[kind] = append(j.blocks[kind], j.blocksOf(label, value, unitSchema().blocks[kind])...)
}

// blocksOf takes a member for labelled blocks if known has such blocks, and else for an attribute.
func (j *jsonFile) blocksOf(label string, value syntax.JSON, known schema) (blocks []block) {
	for _, object := range objects(value) {
		b := block{label: label, attributes: attributes{}, blocks: map[string][]block{}, pos: syntax.Pos{File: j.name, Line: object.Line}}
		for _, member := range object.Members() {
			name := member.Key.String()
			if inner, isBlock := known.blocks[name]; isBlock {
				for _, labels := range objects(member.Value) {
					for _, labelled := range labels.Members() {
						b.blocks[name] = append(b.blocks[name], j.blocksOf(labelled.Key.String(), labelled.Value, inner)...)
					}
				}
			} else if name != "//" {
				b.attributes[name] = j.expression(member.Value)
			}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (j *jsonFile) expression(value syntax.JSON) hclsyntax.Expression {
	expr, problem := value.Expression(j.name)
	j.problem = cmp.Or(j.problem, problem)
	return expr
}
