package terragrunt

import (
	"errors"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// cannotRead names a file by its last element, so that units with the same problem share the message.
func cannotRead(pos syntax.Pos, name string, err error) *syntax.Problem {
	problem := &syntax.Problem{Pos: pos, Message: syntax.Shorten(path.Base(name)) + " cannot be read: " + err.Error()}
	if errors.Is(err, errNotListed) || errors.Is(err, treefs.ErrOutside) {
		problem.Hint = "commit the file to this repository"
	}
	return problem
}

// unreadable returns an error only for an untracked file, which a clean checkout lacks.
// Terragrunt may well be able to read any other, so its value is merely unknown.
func unreadable(pos syntax.Pos, name string, err error) (result, error) {
	failed := result{cty.DynamicVal, cannotRead(pos, name, err)}
	if errors.Is(err, errNotListed) {
		return failed, err
	}
	return failed, nil
}

// load reads a text file that a function names. Its path counts from the file that makes the call.
func (s *scope) load(target string) (name string, src []byte, err error) {
	if name, err = s.find(s.fileDir, target); err != nil {
		return "", nil, err
	}
	if src, err = s.read(name); err != nil {
		return "", nil, err
	}
	switch {
	case s.spend(len(src) / bytesPerStep):
		return "", nil, errors.New("the unit reads too much")
	case !utf8.Valid(src):
		return "", nil, errors.New("it is not UTF-8")
	}
	return name, src, nil
}

func (s *scope) readText(c call) (result, error) {
	_, src, err := s.load(c.text(0))
	if err != nil {
		return unreadable(c.pos, c.text(0), err)
	}
	return text(string(src)), nil
}

func (s *scope) fileExists(c call) (result, error) {
	_, err := s.find(s.fileDir, c.text(0))
	if err != nil && !errors.Is(err, errNotListed) {
		return unreadable(c.pos, c.text(0), err)
	}
	return result{value: cty.BoolVal(err == nil)}, nil
}

// fileSet lists the committed files that match, and makes the unit depend on all below the pattern's fixed start.
func (s *scope) fileSet(c call) (result, error) {
	fixed, _ := doublestar.SplitPattern(c.text(1))
	dir, err := locate(s.fileDir, c.text(0))
	start := path.Join(dir, fixed)
	if err != nil {
		return unreadable(c.pos, c.text(0), err)
	}
	if s.copies != nil || strings.Contains(c.text(1), "..") || s.withoutLinks(start) != start {
		return unknown(c.pos, "fileset is not followed out of its folder, through a link or into a stack", hintLiteral), nil
	}
	s.reads[start+AllBelow] = true
	below := treefs.Below(s.listed, start)
	if s.spend(len(below)) {
		return result{cty.DynamicVal, tooMuchWork(c.pos)}, nil
	}
	var names []cty.Value
	for _, name := range below {
		name = relativePath(dir, name)
		matches, err := doublestar.Match(path.Clean(c.text(1)), name)
		if err != nil {
			return result{value: cty.DynamicVal}, err
		}
		if matches {
			names = append(names, cty.StringVal(name))
		}
	}
	if len(names) == 0 {
		return result{value: cty.SetValEmpty(cty.String)}, nil
	}
	return result{value: cty.SetVal(names)}, nil
}

func (s *scope) templateFile(c call) (result, error) {
	inner, template, why, err := s.openTemplate(c.text(0), result{value: c.args[1]}, c.pos)
	if why != nil {
		return result{cty.DynamicVal, why}, err
	}
	return inner.eval(template), nil
}

// openTemplate parses a template file, and returns the scope in which it sees vars.
func (s *scope) openTemplate(target string, vars result, pos syntax.Pos) (*scope, hclsyntax.Expression, *syntax.Problem, error) {
	name, src, err := s.load(target)
	if err != nil {
		failed, err := unreadable(pos, target, err)
		return nil, nil, failed.why, err
	}
	template, problem := s.parseSharedTemplate(name, src)
	if problem != nil {
		return nil, nil, problem, nil
	}
	inner := *s
	inner.bound = map[string]result{}
	for name, value := range members(vars.value) {
		inner.bound[name] = result{value, vars.why}
	}
	if !vars.value.IsKnown() {
		for _, traversal := range template.Variables() {
			inner.bound[traversal.RootName()] = result{cty.DynamicVal, vars.why}
		}
	}
	return &inner, template, nil, nil
}

// readTfvars is read_tfvars_file, which gives the variables as JSON.
func (s *scope) readTfvars(c call) (result, error) {
	name, src, err := s.load(absolute(s.dir, c.text(0)))
	if err != nil {
		return unreadable(c.pos, c.text(0), err)
	}
	if strings.HasSuffix(name, ".json") {
		return text(string(src)), nil
	}
	f, problem := s.parseShared(name)
	if problem != nil {
		return result{cty.DynamicVal, problem}, problem
	}
	vars := s.newScope(f, s.dir).lazyAttributes(f.attributes)(&usage{whole: true})
	encoded, err := s.pure().Functions["jsonencode"].Call([]cty.Value{vars.value})
	return result{encoded, vars.why}, err
}
