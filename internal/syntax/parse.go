package syntax

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Parse reads a file in HCL's native syntax. The body is nil if there is a problem.
func Parse(name string, src []byte) (*hclsyntax.Body, *Problem) {
	file, diags := hclsyntax.ParseConfig(src, name, hcl.InitialPos)
	if problem := FirstProblem(name, diags); problem != nil {
		return nil, problem
	}
	body, _ := file.Body.(*hclsyntax.Body)
	return body, nil
}

// FirstProblem returns the first error among diags, or nil. Later ones mostly follow from it.
func FirstProblem(name string, diags hcl.Diagnostics) *Problem {
	for _, diag := range diags {
		if diag.Severity != hcl.DiagError {
			continue
		}
		problem := &Problem{Pos: Pos{File: name}, Message: diag.Summary, Hint: diag.Detail}
		if diag.Subject != nil {
			problem.Pos.Line = diag.Subject.Start.Line
		}
		return problem
	}
	return nil
}

// At returns where a range of a parsed file starts.
func At(r hcl.Range) Pos { return Pos{File: r.Filename, Line: r.Start.Line} }
