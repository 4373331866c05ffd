package pulls

import (
	"fmt"
	"slices"
	"strings"
)

// service is a release of a remote module that has variables and outputs. It needs no provider, so validate can run.
type service struct {
	required, optional []string
	// dropsID says that main.tf lacks the output id.
	dropsID    bool
	constraint string
	// further are files that may declare more, or override main.tf.
	further tree
}

var (
	justName, nameAndZone = []string{"name"}, []string{"name", "zone"}
	justSize              = []string{"size"}

	// A release x.y.1 differs from x.y.0 only in a comment.
	services = map[string]service{
		"1.0.0": {required: justName, optional: justSize},
		"1.0.1": {required: justName, optional: justSize},
		"1.0.2": {required: justName, optional: justSize, constraint: ">= 1.10.0"},
		"1.0.3": {required: justName, optional: justSize, constraint: ">= 1.15.0"},
		"1.0.4": {required: justName, optional: justSize, constraint: "< 1.10.0"},
		"1.1.0": {required: justName, optional: []string{"size", "zone"}, constraint: ">= 1.5.0"},
		"1.2.0": {required: justName},
		"1.2.1": {required: justName},
		"1.3.0": {required: nameAndZone, optional: justSize},
		"1.3.1": {required: nameAndZone, optional: justSize},
		"1.4.0": {required: justName, optional: justSize, dropsID: true},
		"1.4.1": {required: justName, optional: justSize, dropsID: true},
		"1.5.0": {required: []string{"name", "size"}},
		"1.6.0": {required: justName, dropsID: true, further: tree{
			"more.tf.json": `{"variable": {"size": {"default": null}}, "output": {"id": {"value": "${terraform_data.this.output}"}}}`,
		}},
		"1.7.0": {required: nameAndZone, optional: justSize, further: tree{"zone_override.tf": optionalVariable("zone")}},
		"1.8.0": {required: justName, optional: justSize, dropsID: true, further: tree{"id.tofu": serviceOutput("id")}},
		"2.0.0": {required: nameAndZone, dropsID: true, further: tree{"examples/old/main.tf": optionalVariable("size") + outputOf("id", "1")}},
	}
)

func optionalVariable(name string) string {
	return fmt.Sprintf("variable %q {\n  default = null\n}\n", name)
}

func outputOf(name, value string) string {
	return fmt.Sprintf("output %q {\n  value = %s\n}\n", name, value)
}

// serviceOutput has a value of unknown type, which suits every use.
func serviceOutput(name string) string { return outputOf(name, "terraform_data.this.output") }

func (s service) files(version string) tree {
	var text strings.Builder
	text.WriteString("# Release " + version + ".\n")
	for _, name := range s.required {
		fmt.Fprintf(&text, "variable %q {}\n", name)
	}
	for _, name := range s.optional {
		text.WriteString(optionalVariable(name))
	}
	text.WriteString("resource \"terraform_data\" \"this\" {\n  input = var.name\n}\n" + serviceOutput("ids"))
	if !s.dropsID {
		text.WriteString(serviceOutput("id"))
	}
	files := tree{"main.tf": text.String()}
	if s.constraint != "" {
		files[constraintFile] = requiring(s.constraint)
	}
	files.put(".", s.further)
	return files
}

// takes steers the generator towards calls that work. Whether they do is for the engine to say.
func (s service) takes(variable string) bool {
	return slices.Contains(s.required, variable) || slices.Contains(s.optional, variable)
}
