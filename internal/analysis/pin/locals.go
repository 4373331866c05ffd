package pin

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// follower takes a value apart, and follows its references to the locals that they name.
type follower struct {
	*Editor
	others func() []string
}

// maxHops bounds how many locals lead to one piece.
const maxHops = 8

var (
	unfollowed     = []piece{{text: "\x00"}}
	interpolations = regexp.MustCompile(interpolation)
	wholeValue     = regexp.MustCompile(`^(?:` + quoted + `|` + reference + `)$`)
	referenceStep  = regexp.MustCompile(`[\w-]+`)
)

// argument returns the pieces of a match of quoted or reference.
func (f follower) argument(name, text string, at []int) []piece { return f.value(name, text, at, 0) }

func (f follower) value(name, text string, at []int, hops int) (pieces []piece) {
	start, end := at[2], at[3]
	if start < 0 {
		return f.local(name, text[at[4]:at[5]], hops)
	}
	done := start
	for _, hole := range interpolations.FindAllStringIndex(text[start:end], -1) {
		opens, closes := start+hole[0], start+hole[1]
		pieces = append(pieces, piece{file: name, start: done, text: text[done:opens]})
		pieces = append(pieces, f.local(name, strings.TrimSpace(text[opens+len("${"):closes-len("}")]), hops)...)
		done = closes
	}
	return append(pieces, piece{file: name, start: done, text: text[done:end]})
}

// local follows a reference such as local.versions.aws, or include.root.locals.aws.
func (f follower) local(from, reference string, hops int) []piece {
	if hops > maxHops || !wholeValue.MatchString(reference) || strings.HasPrefix(reference, `"`) {
		return unfollowed
	}
	steps, others := referenceStep.FindAllString(reference, -1), slices.DeleteFunc(f.others(), func(name string) bool { return name == from })
	at := slices.Index(steps, "locals")
	var pieces []piece
	switch {
	case at >= 0:
		pieces = f.inFiles(others, steps[at+1:], hops)
	case steps[0] == "local":
		pieces = f.inFiles(append([]string{from}, others...), steps[1:], hops)
		if pieces == nil {
			// The first local may stand for all those of another file.
			pieces = f.inFiles(others, steps[2:], hops)
		}
	}
	if pieces == nil {
		return unfollowed
	}
	return pieces
}

// inFiles returns the pieces of the first local that some steps lead to, or nil.
func (f follower) inFiles(names, steps []string, hops int) []piece {
	for _, name := range names {
		name, text := f.text(name)
		start, end, found := findLocal(name, text, steps)
		if !found {
			continue
		}
		at := wholeValue.FindStringSubmatchIndex(text[start:end])
		if at == nil {
			return unfollowed
		}
		for i := range at {
			if at[i] >= 0 {
				at[i] += start
			}
		}
		pieces := slices.Clone(f.value(name, text, at, hops+1))
		for i := range pieces {
			pieces[i].locals = append(slices.Clip(pieces[i].locals), steps[len(steps)-1])
		}
		return pieces
	}
	return nil
}

// otherUse finds a line that takes a piece's local for something else than a version or a source. Reading the files again would not show that.
func (e *Editor) otherUse(value Value, p piece) *syntax.Problem {
	if len(p.locals) == 0 {
		return nil
	}
	names := strings.Join(p.locals, "|")
	use := e.pattern(`\blocals?(?:\.[\w-]+)*?(?:\.|\[")(?:` + names + `)(?:$|[^\w.-])`)
	key := e.pattern(`([\w-]+)` + afterName + `[=:]\s[^=]*?(?:\?[^ ]*)?$`)
	harmless := slices.Concat(p.locals, []string{"version", "source", "required_version", "terraform_version_constraint"})
	for _, name := range append([]string{value.pos.File, p.file}, value.others()...) {
		name, text := e.text(name)
		for _, at := range use.FindAllStringIndex(text, -1) {
			lead := text[strings.LastIndexByte(text[:at[0]], '\n')+1 : at[0]]
			argument := key.FindStringSubmatch(lead)
			if !isInComment(lead) && (argument == nil || !slices.Contains(harmless, argument[1])) {
				pos := syntax.Pos{File: name, Line: strings.Count(text[:at[0]], "\n") + 1}
				return &syntax.Problem{Pos: pos, Message: "this line uses the local that holds the version, and would change too", Hint: "give the version a local of its own"}
			}
		}
	}
	return nil
}

// findLocal returns where the value of a local, or of a key in it, is written.
func findLocal(name, text string, steps []string) (start, end int, found bool) {
	if len(steps) == 0 || !strings.Contains(text, steps[0]) {
		return 0, 0, false
	}
	// A file that does not parse has no blocks.
	body, _ := syntax.Outline(name, []byte(text))
	for _, block := range body.Blocks {
		attribute, isSet := block.Attribute(steps[0])
		if block.Type != "locals" || !isSet {
			continue
		}
		value, _ := attribute.Value.Parse()
		for _, key := range steps[1:] {
			value = itemOf(value, key)
		}
		if value != nil {
			return value.Range().Start.Byte, value.Range().End.Byte, true
		}
	}
	return 0, 0, false
}

func itemOf(value hclsyntax.Expression, key string) hclsyntax.Expression {
	object, isObject := value.(*hclsyntax.ObjectConsExpr)
	if !isObject {
		return nil
	}
	for _, item := range slices.Backward(object.Items) {
		if eval.KeyName(item.KeyExpr) == key {
			return item.ValueExpr
		}
	}
	return nil
}
