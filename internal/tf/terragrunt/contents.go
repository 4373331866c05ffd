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

// maxVariants bounds the courses of one template that are compared.
const maxVariants = 64

// contents is a generated file. Without a cause, what is unknown of it cannot
// add a provider or module, other than where module.UnknownText shows it.
type contents struct {
	text     []byte
	origin   syntax.Pos
	verbatim bool
	why      *syntax.Problem
}

// variant is one course through a template's forks.
type variant struct {
	rendering
	// needs is nil if the text does not parse.
	needs needs
	why   *syntax.Problem
}

// contents renders the file name. Where the course of the template is unknown,
// each branch is rendered once, to see whether it changes what init needs.
func (s *scope) contents(name string, expr hclsyntax.Expression) contents {
	base := s.variant(name, expr, nil)
	result := contents{text: base.text, origin: cmp.Or(base.origin, syntax.At(expr.Range())), why: base.why}
	result.verbatim = base.aligned && !base.origin.IsZero()
	sure := base.needs != nil || len(base.holes)+len(base.forks) == 0
	seen := map[hclsyntax.Expression]bool{}
	for pending := []*variant{base}; len(pending) > 0 && sure; pending = pending[1:] {
		for _, fork := range pending[0].forks {
			if seen[fork.expr] {
				continue
			}
			if seen[fork.expr] = true; len(seen) > maxVariants {
				result.why, sure = cmp.Or(result.why, fork.why), false
				break
			}
			taken := map[hclsyntax.Expression]bool{fork.expr: true}
			maps.Copy(taken, pending[0].taken)
			other := s.variant(name, expr, taken)
			if other.why != nil || !maps.Equal(base.needs, other.needs) {
				result.why = cmp.Or(result.why, fork.why)
				// Only what every course needs may be demanded of the lock.
				sure = sure && (other.needs == nil || other.needs.includes(base.needs))
			}
			pending = append(pending, other)
		}
	}
	if !sure {
		result.text = emptyFile(name)
	}
	return result
}

func (s *scope) variant(name string, expr hclsyntax.Expression, taken map[hclsyntax.Expression]bool) *variant {
	isJSON := strings.HasSuffix(name, ".json")
	v := &variant{rendering: rendering{taken: taken, aligned: true}}
	v.render(s, expr)
	if len(v.holes)+len(v.forks)+len(taken) == 0 {
		return v
	}
	var firstWhy *syntax.Problem
	if len(v.holes) > 0 {
		firstWhy = v.holes[0].why
	} else if len(v.forks) > 0 {
		firstWhy = v.forks[0].why
	}
	switch {
	case s.spend(len(v.text) / bytesPerStep):
		v.why = tooMuchWork(syntax.At(expr.Range()))
	case isJSON:
		v.needs = needsOfJSON(name, v.text)
	default:
		v.settle(s.Reader, name)
	}
	if v.needs == nil {
		v.why = cmp.Or(v.why, firstWhy, &syntax.Problem{Pos: syntax.At(expr.Range()), Message: "a branch of it does not parse"})
	}
	return v
}

// settle parses a variant. A hole on a line of its own may stand for whole
// blocks or attributes: it is left out, and is a cause if they could matter.
func (v *variant) settle(r *Reader, name string) {
	if v.needs = r.needsOfText(v.text); v.needs != nil {
		return
	}
	probe, blanked, statements := v.withoutStatements()
	body, problem := syntax.Parse(name, probe)
	if len(statements) == 0 || problem != nil {
		return
	}
	for _, line := range slices.Sorted(maps.Keys(statements)) {
		if mattersAt(body, line) {
			v.why = cmp.Or(v.why, statements[line])
		}
	}
	v.text, v.needs = blanked, r.needsOfText(blanked)
}

// withoutStatements returns the text with an attribute for each line that holds
// only holes, and with nothing for it, and the causes of those lines by number.
func (v *variant) withoutStatements() (probe, blanked []byte, causes map[int]*syntax.Problem) {
	causes = map[int]*syntax.Problem{}
	holes, offset, number := v.holes, 0, 0
	for line := range bytes.Lines(v.text) {
		for len(holes) > 0 && holes[0].offset < offset {
			holes = holes[1:]
		}
		offset, number = offset+len(line), number+1
		rest := bytes.ReplaceAll(line, []byte(module.UnknownText), nil)
		if len(holes) == 0 || holes[0].offset >= offset || len(bytes.TrimSpace(rest)) > 0 {
			probe, blanked = append(probe, line...), append(blanked, line...)
			continue
		}
		causes[number] = holes[0].why
		probe = append(probe, module.UnknownText+strconv.Itoa(number)+" = 0\n"...)
		blanked = append(blanked, '\n')
	}
	return probe, blanked, causes
}

// mattersAt reports whether a block or attribute on that line could change what init needs.
func mattersAt(body *hclsyntax.Body, line int) bool {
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

// bears reports whether the file needs any provider or module.
func (c contents) bears(r *Reader) bool {
	found := r.needsOfText(c.text)
	return found == nil || len(found) > 0
}
