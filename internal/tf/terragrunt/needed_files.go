package terragrunt

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// checkNeededFiles reports each call that Terragrunt is sure to evaluate, and that cannot get its file.
// Terragrunt then fails, whether or not anything uses the result.
func (s *scope) checkNeededFiles() {
	for _, in := range append([]*scope{s}, s.includes...) {
		for _, call := range in.file.fileCalls {
			if read := decodedFile(call); read != nil {
				in.checkDecodes(call, read)
				continue
			}
			name, why := in.text(call.Args[0])
			pos := syntax.At(call.NameRange)
			switch {
			case why != nil || name == "":
			case call.Name == "find_in_parent_folders":
				in.checkAbove(name, pos)
			case call.Name == "read_terragrunt_config":
				in.checkPresent(in.dir, name, pos)
				in.checkParses(name)
			case call.Name == "read_tfvars_file":
				in.checkPresent(in.dir, name, pos)
			default:
				in.checkPresent(in.fileDir, name, pos)
			}
		}
	}
}

func (s *scope) checkAbove(name string, pos syntax.Pos) {
	switch {
	case s.mayBeAbove(name):
	case s.mayBeTemplate && s.isAboveAStack(name):
		s.unit.NeedsStack = true
	default:
		s.invalid(syntax.Problem{Pos: pos, Message: "no folder above the unit has " + syntax.Shorten(name), Hint: "fix the name, or commit the file"})
		s.unit.Root.Unread = slices.DeleteFunc(s.unit.Root.Unread, func(p module.Unread) bool { return p.Pos == pos })
	}
}

func (s *scope) checkPresent(dir, name string, pos syntax.Pos) {
	located, err := locate(dir, name)
	if err != nil {
		return
	}
	if exists, err := s.exists(located); !exists && err == nil && s.leadsNowhere(located) {
		absent := syntax.Problem{Pos: pos, Message: syntax.Shorten(path.Base(name)) + " does not exist, so Terragrunt fails here", Hint: "fix the path, or commit the file"}
		s.unit.Root.Absent = append(s.unit.Root.Absent, absent)
	}
}

func (s *scope) checkParses(config string) {
	name, err := s.find(s.dir, config)
	if err != nil || s.isFolder(s.withoutLinks(name)) {
		return
	}
	if _, problem := s.parseShared(name); problem != nil {
		s.invalid(*problem)
		s.unit.Root.Unread = slices.DeleteFunc(s.unit.Root.Unread, func(p module.Unread) bool { return p.Pos == problem.Pos })
	}
}

// decodedFile returns the argument of file in a call such as yamldecode(file(NAME)), or nil for any other call.
func decodedFile(call *hclsyntax.FunctionCallExpr) hclsyntax.Expression {
	if call.Name != "yamldecode" && call.Name != "jsondecode" || len(call.Args) != 1 {
		return nil
	}
	read, isCall := call.Args[0].(*hclsyntax.FunctionCallExpr)
	if !isCall || read.Name != "file" || !failsWithoutFile(read) {
		return nil
	}
	return read.Args[0]
}

// checkDecodes reports a file that is there, and is not in the format that a call takes it for.
func (s *scope) checkDecodes(call *hclsyntax.FunctionCallExpr, target hclsyntax.Expression) {
	written, why := s.text(target)
	if why != nil {
		return
	}
	name, err := s.find(s.fileDir, written)
	if err != nil {
		return
	}
	err = s.decodings.Get(call.Name+" "+name, func() error {
		src, err := s.read(name)
		if err != nil || !utf8.Valid(src) {
			return nil //nolint:nilerr // Whatever needs the file reports that.
		}
		_, err = s.pure().Functions[call.Name].Call([]cty.Value{cty.StringVal(string(src))})
		return err
	})
	// Some releases take a YAML file with no document.
	if err != nil && !errors.Is(err, eval.ErrOverBudget) && !strings.Contains(err.Error(), "missing start of document") {
		// The decoder's own message may quote the file.
		message := syntax.Shorten(path.Base(written)) + " does not parse, so " + call.Name + " fails here, and Terragrunt with it"
		s.invalid(syntax.Problem{Pos: syntax.At(call.NameRange), Message: message, Hint: "correct " + syntax.Shorten(name)})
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

// failsWithoutFile reports whether a call's first argument names a file for which it has no fallback.
func failsWithoutFile(call *hclsyntax.FunctionCallExpr) bool {
	switch call.Name {
	case "find_in_parent_folders", "read_terragrunt_config", "read_tfvars_file", "file":
		return len(call.Args) == 1 && !call.ExpandFinal
	case "templatefile":
		return len(call.Args) == 2
	}
	return false
}

// fileCallsOf lists the calls that fail without their file, and that no condition or try guards.
func fileCallsOf(exprs ...hclsyntax.Expression) (calls []*hclsyntax.FunctionCallExpr) {
	for _, expr := range exprs {
		var inner []hclsyntax.Expression
		switch e := expr.(type) {
		case *hclsyntax.FunctionCallExpr:
			if failsWithoutFile(e) || decodedFile(e) != nil {
				calls = append(calls, e)
			}
			if e.Name != "try" && e.Name != "can" {
				inner = e.Args
			}
		case *hclsyntax.TemplateExpr:
			inner = e.Parts
		case *hclsyntax.TemplateWrapExpr:
			inner = append(inner, e.Wrapped)
		case *hclsyntax.RelativeTraversalExpr:
			inner = append(inner, e.Source)
		case *hclsyntax.ObjectConsExpr:
			for _, item := range e.Items {
				inner = append(inner, item.ValueExpr)
			}
		}
		calls = append(calls, fileCallsOf(inner...)...)
	}
	return calls
}
