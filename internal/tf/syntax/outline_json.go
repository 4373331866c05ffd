package syntax

import (
	"fmt"
	"slices"
)

// Schema names the block types of a body, which JSON does not distinguish from attributes.
type Schema map[string]BlockSchema

// BlockSchema describes one type of block.
type BlockSchema struct {
	Labels int
	Blocks Schema
}

// OutlineJSON is Outline for HCL's JSON syntax. What schema does not name is an attribute.
func OutlineJSON(name string, src []byte, schema Schema) (Body, *Problem) {
	top, problem := ParseJSON(name, src)
	if problem != nil {
		return Body{}, problem
	}
	reader := jsonOutliner{file: name}
	body := reader.body(top, schema)
	if reader.problem != nil {
		return Body{}, reader.problem
	}
	return body, nil
}

type jsonOutliner struct {
	file    string
	problem *Problem
}

// properties returns the members of an object, or of each object in an array.
func (o *jsonOutliner) properties(v JSON, what string) []Member {
	var members []Member
	for _, object := range elementsOrSelf(v) {
		if object.Kind() == JSONObject {
			members = append(members, object.Members()...)
		} else if object.Text != "null" && o.problem == nil {
			o.problem = &Problem{Pos: Pos{File: o.file, Line: object.Line}, Message: fmt.Sprintf("%s must be a JSON object, or an array of objects", what)}
		}
	}
	return members
}

func elementsOrSelf(v JSON) []JSON {
	if v.Kind() != JSONArray {
		return []JSON{v}
	}
	var elements []JSON
	for _, member := range v.Members() {
		elements = append(elements, member.Value)
	}
	return elements
}

func (o *jsonOutliner) body(v JSON, schema Schema) Body {
	var body Body
	for _, member := range o.properties(v, "a file or block") {
		name := member.Key.String()
		if blockSchema, ok := schema[name]; ok {
			body.Blocks = append(body.Blocks, o.blocks(Block{Type: name}, member, blockSchema)...)
		} else if name != "//" {
			value := Expr{File: o.file, Line: member.Value.Line, Start: member.Value.Start, Text: member.Value.Text, JSON: true}
			body.Attributes = append(body.Attributes, Attribute{Name: name, Line: member.Key.Line, Start: member.Key.Start, Value: value})
		}
	}
	return body
}

// blocks returns the blocks under a member, given their type and the labels so far.
func (o *jsonOutliner) blocks(header Block, member Member, schema BlockSchema) []Block {
	var blocks []Block
	if len(header.Labels) < schema.Labels {
		for _, labelled := range o.properties(member.Value, "each level of "+header.Type) {
			next := Block{Type: header.Type, Labels: slices.Concat(header.Labels, []string{labelled.Key.String()})}
			blocks = append(blocks, o.blocks(next, labelled, schema)...)
		}
		return blocks
	}
	for _, content := range elementsOrSelf(member.Value) {
		if content.Text != "null" {
			header.Line, header.Start, header.Open, header.End = content.Line, member.Key.Start, content.Start, content.End()
			header.Body = o.body(content, schema.Blocks)
			blocks = append(blocks, header)
		}
	}
	return blocks
}
