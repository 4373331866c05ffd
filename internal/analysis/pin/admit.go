package pin

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Replacement puts new text in the place of some bytes of a value.
type Replacement struct {
	Start, End int
	Text       string
}

// Replaced returns a text with replacements, which are in order.
func Replaced(text string, replacements []Replacement) string {
	for _, r := range slices.Backward(replacements) {
		text = text[:r.Start] + r.Text + text[r.End:]
	}
	return text
}

// term splits one term of a constraint into its operator, which JSON may have escaped, and its version.
var term = regexp.MustCompile(`((?:[<>=!~]|\\u00(?:3[cCdDeE]|7[eE]|21))*)\s*v?(\d[\w.+-]*)`)

// Unescaped returns a constraint as JSON's decoder gives it.
func Unescaped(constraint string) string {
	decoded, err := strconv.Unquote(`"` + constraint + `"`)
	if err != nil {
		return constraint
	}
	return decoded
}

// Admit returns the least change after which a constraint takes a version. Only a term that excludes the version changes.
// It keeps its operator and, if that can be done, its number of parts. admits judges one term, by its own tool's rules.
// It fails where no number would do, as for "!=".
func Admit(constraint string, v provider.Version, admits func(term string) bool) (replacements []Replacement, ok bool) {
	for _, at := range term.FindAllStringSubmatchIndex(constraint, -1) {
		operator, old := Unescaped(constraint[at[2]:at[3]]), constraint[at[4]:at[5]]
		fits := func(bound string) bool { return admits(operator + " " + bound) }
		if fits(old) {
			continue
		}
		bounds := boundsFor(operator, numbersOf(old), v)
		i := slices.IndexFunc(bounds, fits)
		if i < 0 {
			return nil, false
		}
		replacements = append(replacements, Replacement{at[4], at[5], bounds[i]})
	}
	return replacements, true
}

// numbers are the parts of a version before any suffix.
type numbers []uint64

func numbersOf(version string) (parts numbers) {
	core, _, _ := strings.Cut(strings.ReplaceAll(version, "+", "-"), "-")
	for part := range strings.SplitSeq(core, ".") {
		// The constraint has been parsed.
		n, _ := strconv.ParseUint(part, 10, 64)
		parts = append(parts, n)
	}
	return parts[:min(len(parts), 3)]
}

func (n numbers) String() string {
	texts := make([]string, len(n))
	for i, part := range n {
		texts[i] = strconv.FormatUint(part, 10)
	}
	return strings.Join(texts, ".")
}

// lastSet returns the place of the last part that is not zero.
func (n numbers) lastSet() int {
	at := len(n) - 1
	for at > 0 && n[at] == 0 {
		at--
	}
	return at
}

// above raises one part, and zeroes those after it.
func (n numbers) above(at int) numbers {
	next := make(numbers, len(n))
	copy(next, n[:at+1])
	next[at]++
	return next
}

func (n numbers) below() numbers {
	previous := slices.Clone(n)
	previous[n.lastSet()] = max(n[n.lastSet()], 1) - 1
	return previous
}

// boundsFor lists what may follow an operator in place of old, the best first.
func boundsFor(operator string, old numbers, v provider.Version) []string {
	cut := numbersOf(v.String())[:len(old)]
	switch operator {
	case "!=":
		return nil
	case "<":
		// A ceiling at a major stays one at a major.
		return []string{cut.above(old.lastSet()).String()}
	case "<=":
		return []string{cut.String(), cut.above(len(cut) - 1).String()}
	case ">":
		return []string{cut.String(), cut.below().String()}
	}
	return []string{cut.String(), v.String()}
}
