package terragrunt

import (
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// checkParents reports each find_in_parent_folders that Terragrunt is sure to evaluate, and that finds nothing.
// Terragrunt then fails, whether or not anything uses the result.
func (s *scope) checkParents() {
	for _, in := range append([]*scope{s}, s.includes...) {
		for _, call := range in.file.parentSearches {
			name, why := in.text(call.Args[0])
			if why != nil || name == "" || in.mayBeAbove(name) {
				continue
			}
			if s.mayBeTemplate && s.isAboveAStack(name) {
				s.unit.NeedsStack = true
				continue
			}
			pos := syntax.At(call.NameRange)
			s.invalid(syntax.Problem{Pos: pos, Message: "no folder above the unit has " + syntax.Shorten(name), Hint: "fix the name, or commit the file"})
			s.unit.Root.Unread = slices.DeleteFunc(s.unit.Root.Unread, func(p module.Unread) bool { return p.Pos == pos })
		}
	}
}

// mayBeAbove counts a file that git ignores too, and one that cannot be looked for.
func (s *scope) mayBeAbove(name string) bool {
	var places []string
	for dir := range treefs.Upwards(path.Dir(s.dir)) {
		located, err := locate(dir, "./"+name)
		if err != nil {
			return true
		}
		if exists, err := s.exists(located); exists || err != nil {
			return true
		}
		places = append(places, located)
	}
	// Each of these questions may start git, so they wait until no listed file is found.
	return s.dir == "." || slices.ContainsFunc(places, func(place string) bool { return !s.leadsNowhere(place) })
}

// isAboveAStack reports whether a copy that some stack generates would find the file.
func (r *Reader) isAboveAStack(name string) bool {
	dirs := r.stackDirs.Get(func() (dirs []string) {
		for _, file := range r.listed {
			if path.Base(file) == StackFileName {
				dirs = slices.AppendSeq(dirs, treefs.Upwards(path.Dir(file)))
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(dirs)))
	})
	return slices.ContainsFunc(dirs, func(dir string) bool { return r.isListed(path.Join(dir, name)) })
}

// searchesOf lists the calls of find_in_parent_folders without a fallback that no condition or try guards.
func searchesOf(exprs ...hclsyntax.Expression) (calls []*hclsyntax.FunctionCallExpr) {
	for _, expr := range exprs {
		var inner []hclsyntax.Expression
		switch e := expr.(type) {
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "find_in_parent_folders" && len(e.Args) == 1 && !e.ExpandFinal {
				calls = append(calls, e)
			} else if e.Name != "try" && e.Name != "can" {
				inner = e.Args
			}
		case *hclsyntax.TemplateExpr:
			inner = e.Parts
		case *hclsyntax.TemplateWrapExpr:
			inner = append(inner, e.Wrapped)
		case *hclsyntax.RelativeTraversalExpr:
			inner = append(inner, e.Source)
		}
		calls = append(calls, searchesOf(inner...)...)
	}
	return calls
}
