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
