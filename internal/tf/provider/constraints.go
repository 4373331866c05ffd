package provider

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/apparentlymart/go-versions/versions/constraints"
)

// Constraints is a pool of version terms in the engines' normal form. The zero
// value has no terms and allows every release.
type Constraints struct {
	terms constraints.IntersectionSpec
}

// ParseConstraints reads a provider's comma-separated version terms.
func ParseConstraints(text string) (Constraints, error) {
	malformed := func(cause string) error {
		return fmt.Errorf("%q is not a version constraint such as \"~> 1.2\": %s", text, cause)
	}
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "":
		return Constraints{}, malformed("it is empty")
	case strings.HasSuffix(trimmed, ","):
		return Constraints{}, malformed("it ends in a comma")
	case hasOversizedNumber(text):
		return Constraints{}, malformed("a number is too large")
	}
	terms, err := constraints.ParseRubyStyleMulti(text)
	if err != nil {
		return Constraints{}, malformed(err.Error())
	}
	for i := range terms {
		terms[i].Boundary = terms[i].Boundary.ConstrainToZero()
	}
	return normalised(terms), nil
}

// Pool returns the terms of c and other together.
func (c Constraints) Pool(other Constraints) Constraints {
	switch {
	case other.IsZero():
		return c
	case c.IsZero():
		return other
	}
	return normalised(slices.Concat(c.terms, other.terms))
}

func normalised(terms constraints.IntersectionSpec) Constraints {
	slices.SortFunc(terms, compareTerms)
	return Constraints{terms: slices.Compact(terms)}
}

// IsZero reports whether c has no terms.
func (c Constraints) IsZero() bool { return len(c.terms) == 0 }

// Allows reports whether v meets every term. A prerelease does so only if a term names it exactly.
func (c Constraints) Allows(v Version) bool {
	return versions.MeetingConstraints(c.terms).Has(v.parsed)
}

// Admits is Allows by plain ordering, with no special treatment of prereleases.
// It tells which terms of a pool are the ones that turn a version away.
func (c Constraints) Admits(v Version) bool {
	return versions.MeetingConstraintsExact(c.terms).Has(v.parsed)
}

// Includes reports whether c admits every version that other admits. Both are unions of ranges
// between their terms' versions, so those versions and their neighbours decide it.
func (c Constraints) Includes(other Constraints) bool {
	probes := []versions.Version{{Patch: 1}, {Major: math.MaxUint32}}
	for _, term := range slices.Concat(c.terms, other.terms) {
		major, minor, patch := term.Boundary.Major.Num, term.Boundary.Minor.Num, term.Boundary.Patch.Num
		probes = append(probes,
			versions.Version{Major: major, Minor: minor, Patch: patch, Prerelease: versions.VersionExtra(term.Boundary.Prerelease)},
			versions.Version{Major: major, Minor: minor, Patch: patch + 1},
			versions.Version{Major: major, Minor: minor + 1}, versions.Version{Major: major + 1})
	}
	return !slices.ContainsFunc(probes, func(probe versions.Version) bool {
		return other.Admits(Version{probe, true}) && !c.Admits(Version{probe, true})
	})
}

// Newest returns the highest of the candidates that c allows.
func (c Constraints) Newest(candidates []Version) (Version, bool) {
	var newest Version
	for _, v := range candidates {
		if (newest.IsZero() || v.Compare(newest) > 0) && c.Allows(v) {
			newest = v
		}
	}
	return newest, !newest.IsZero()
}

// HasCeiling reports whether some term keeps arbitrarily high versions out.
func (c Constraints) HasCeiling() bool {
	return slices.ContainsFunc(c.terms, func(term constraints.SelectionSpec) bool {
		op := term.Operator
		return op != constraints.OpGreaterThan && op != constraints.OpGreaterThanOrEqual && op != constraints.OpNotEqual
	})
}

// String returns the normal form, the only spelling that the engines accept in a lock.
func (c Constraints) String() string {
	texts := make([]string, len(c.terms))
	for i, term := range c.terms {
		texts[i] = termText(term)
	}
	return strings.Join(texts, ", ")
}

// spelling gives an operator's text, and its place among terms of one version.
func spelling(op constraints.SelectionOp) (text string, rank int) {
	switch op {
	case constraints.OpGreaterThan:
		return "> ", 0
	case constraints.OpGreaterThanOrEqual:
		return ">= ", 1
	case constraints.OpGreaterThanOrEqualPatchOnly:
		return "~> ", 3
	case constraints.OpGreaterThanOrEqualMinorOnly:
		return "~> ", 4
	case constraints.OpLessThanOrEqual:
		return "<= ", 5
	case constraints.OpLessThan:
		return "< ", 6
	case constraints.OpNotEqual:
		return "!= ", 7
	default:
		return "", 2
	}
}

func termText(term constraints.SelectionSpec) string {
	operator, _ := spelling(term.Operator)
	bound := term.Boundary
	text := fmt.Sprintf("%s%d.%d", operator, bound.Major.Num, bound.Minor.Num)
	if term.Operator != constraints.OpGreaterThanOrEqualMinorOnly {
		text += fmt.Sprintf(".%d", bound.Patch.Num)
	}
	if bound.Prerelease != "" {
		text += "-" + bound.Prerelease
	}
	if bound.Metadata != "" {
		text += "+" + bound.Metadata
	}
	return text
}

func compareTerms(a, b constraints.SelectionSpec) int {
	_, rankA := spelling(a.Operator)
	_, rankB := spelling(b.Operator)
	return cmp.Or(
		cmp.Compare(a.Boundary.Major.Num, b.Boundary.Major.Num),
		cmp.Compare(a.Boundary.Minor.Num, b.Boundary.Minor.Num),
		cmp.Compare(a.Boundary.Patch.Num, b.Boundary.Patch.Num),
		comparePrereleases(a.Boundary.Prerelease, b.Boundary.Prerelease),
		cmp.Compare(a.Boundary.Metadata, b.Boundary.Metadata),
		cmp.Compare(rankA, rankB),
	)
}

// comparePrereleases puts a release after its prereleases, and those in byte order.
func comparePrereleases(a, b string) int {
	if a == "" || b == "" {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}
