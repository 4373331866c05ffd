package terragrunt

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// maxVariants bounds the variants of one template that are compared.
const maxVariants = 64

// contents is a generated file. If why is nil, its unknown parts cannot add
// a provider or module, except where module.UnknownText appears in the text.
type contents struct {
	text     []byte
	origin   syntax.Pos
	verbatim bool
	why      *syntax.Problem
	causes   map[int]syntax.Problem
}

// variant is a template's text for one choice of branches.
type variant struct {
	rendering
	// needs is nil if the text does not parse.
	needs needs
	why   *syntax.Problem
}

// contents renders the file name. Where a condition or loop cannot be evaluated,
// each branch is rendered once, to see whether it changes what init needs.
func (s *scope) contents(name string, expr hclsyntax.Expression) contents {
	base := s.variant(name, expr, nil)
	result := contents{text: base.text, origin: cmp.Or(base.origin, syntax.At(expr.Range())), why: base.why}
	result.verbatim = base.aligned && !base.origin.IsZero()
	result.causes = base.causes()
	certain := base.needs != nil || len(base.placeholders)+len(base.forks) == 0
	seen := map[hclsyntax.Expression]bool{}
	for pending := []*variant{base}; len(pending) > 0 && certain; pending = pending[1:] {
		for _, fork := range pending[0].forks {
			if seen[fork.expr] {
				continue
			}
			if seen[fork.expr] = true; len(seen) > maxVariants {
				result.why, certain = cmp.Or(result.why, fork.why), false
				break
			}
			taken := map[hclsyntax.Expression]bool{fork.expr: true}
			maps.Copy(taken, pending[0].taken)
			other := s.variant(name, expr, taken)
			if other.why != nil || !maps.Equal(base.needs, other.needs) {
				result.why = cmp.Or(result.why, fork.why)
				// The lock may be required to hold only what every variant needs.
				certain = certain && (other.needs == nil || other.needs.includes(base.needs))
			}
			pending = append(pending, other)
		}
	}
	if !certain {
		result.text = emptyFile(name)
	}
	return result
}

func (s *scope) variant(name string, expr hclsyntax.Expression, taken map[hclsyntax.Expression]bool) *variant {
	isJSON := strings.HasSuffix(name, ".json")
	v := &variant{rendering: rendering{taken: taken, aligned: true, isJSON: isJSON}}
	v.render(s, expr)
	if len(v.placeholders)+len(v.forks)+len(taken) == 0 {
		return v
	}
	var firstWhy *syntax.Problem
	if len(v.placeholders) > 0 {
		firstWhy = v.placeholders[0].why
	} else if len(v.forks) > 0 {
		firstWhy = v.forks[0].why
	}
	switch {
	case s.spend(len(v.text) / bytesPerStep):
		v.why = tooMuchWork(syntax.At(expr.Range()))
	case isJSON:
		v.needs = needsOfJSON(name, v.text)
	default:
		v.parseNative(s.Reader, name)
	}
	if v.needs == nil {
		v.why = cmp.Or(v.why, firstWhy, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: "a branch of it does not parse"})
	}
	return v
}

// parseNative parses a variant. A placeholder on a line of its own may stand for whole
// blocks or attributes. It is left out, and sets why if those could affect init.
func (v *variant) parseNative(r *Reader, name string) {
	if v.needs = r.needsOfText(v.text); v.needs != nil {
		return
	}
	probe, blanked, statements := v.withoutStatements()
	body, problem := syntax.Parse(name, probe)
	if len(statements) == 0 || problem != nil {
		return
	}
	for _, line := range slices.Sorted(maps.Keys(statements)) {
		if affectsInit(body, line) {
			v.why = cmp.Or(v.why, statements[line])
		}
	}
	v.text, v.needs = blanked, r.needsOfText(blanked)
}

// withoutStatements returns the text with an attribute for each line that holds
// only placeholders, the text with those lines empty, and why each is unknown, by line number.
func (v *variant) withoutStatements() (probe, blanked []byte, causes map[int]*syntax.Problem) {
	causes = map[int]*syntax.Problem{}
	placeholders, offset, number := v.placeholders, 0, 0
	for line := range bytes.Lines(v.text) {
		for len(placeholders) > 0 && placeholders[0].offset < offset {
			placeholders = placeholders[1:]
		}
		offset, number = offset+len(line), number+1
		rest := bytes.ReplaceAll(line, []byte(module.UnknownText), nil)
		if len(placeholders) == 0 || placeholders[0].offset >= offset || len(bytes.TrimSpace(rest)) > 0 {
			probe, blanked = append(probe, line...), append(blanked, line...)
			continue
		}
		causes[number] = placeholders[0].why
		probe = append(probe, module.UnknownText+strconv.Itoa(number)+" = 0\n"...)
		blanked = append(blanked, '\n')
	}
	return probe, blanked, causes
}

// affectsInit reports whether a block or attribute on that line could change what init needs.
func affectsInit(body *hclsyntax.Body, line int) bool {
	outer := blockAt(body, line)
	switch {
	case outer == nil:
		return true
	case outer.Type == "terraform":
		inner := blockAt(outer.Body, line)
		return inner == nil || inner.Type == "required_providers"
	}
	return outer.Type == "module" && blockAt(outer.Body, line) == nil
}

func blockAt(body *hclsyntax.Body, line int) *hclsyntax.Block {
	at, _ := slices.BinarySearchFunc(body.Blocks, line, func(b *hclsyntax.Block, line int) int {
		return cmp.Compare(b.CloseBraceRange.End.Line, line)
	})
	if at < len(body.Blocks) && body.Blocks[at].TypeRange.Start.Line <= line {
		return body.Blocks[at]
	}
	return nil
}

// hasNeeds reports whether the file needs any provider or module.
func (c contents) hasNeeds(r *Reader) bool {
	found := r.needsOfText(c.text)
	return found == nil || len(found) > 0
}
