// Package toolchain knows which binary of an engine a repository runs, and which ones its configuration takes.
//
// A Pin is a line that installs an engine: in a version manager's file, in Atlantis's projects or in a workflow.
// A Finder gives each folder its Setup, the pins that bear on it. A Constraint is what a module asks of the version.
// No list of an engine's releases is ever looked up.
package toolchain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/tf/provider"
)

// maxConstraintBytes is far above real use, and bounds the search for a version that fits.
const maxConstraintBytes = 1024

// Constraint is a required_version or its like. Unlike a provider's, "~> 1" sets no ceiling, and a "v" is allowed.
type Constraint struct {
	text  string
	terms version.Constraints
	// edges are each version that it names, and the one after that. The lowest version that fits any constraints is among their edges, or is 0.0.0.
	edges []*version.Version
}

// ParseConstraint reads a constraint as the engines and Terragrunt do.
func ParseConstraint(text string) (*Constraint, error) {
	if len(text) > maxConstraintBytes {
		return nil, fmt.Errorf("the constraint is longer than %d bytes", maxConstraintBytes)
	}
	terms, err := version.NewConstraint(text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a version constraint", text)
	}
	c := &Constraint{text: strings.Join(strings.Fields(text), " "), terms: terms, edges: []*version.Version{release(0, 0, 0)}}
	for _, term := range terms {
		named, err := version.NewVersion(strings.TrimLeft(strings.TrimSpace(term.String()), "=!<>~ \t\r\n"))
		if err == nil {
			parts := named.Segments64()
			c.edges = append(c.edges, release(parts[0], parts[1], parts[2]), release(parts[0], parts[1], parts[2]+1))
		}
	}
	return c, nil
}

func release(major, minor, patch int64) *version.Version {
	// A patch beyond the largest number stays at that.
	return version.Must(version.NewVersion(fmt.Sprintf("%d.%d.%d", major, minor, max(patch, patch-1))))
}

// String returns the constraint as it is written.
func (c *Constraint) String() string { return c.text }

// NamesPrerelease reports whether a term has a prerelease, which the engines refuse.
func (c *Constraint) NamesPrerelease() bool {
	return slices.ContainsFunc(c.terms, (*version.Constraint).Prerelease)
}

// Allows reports whether a binary takes the constraint. A prerelease counts as its release.
func (c *Constraint) Allows(v provider.Version) bool {
	parsed, err := version.NewVersion(v.String())
	return err == nil && c.terms.Check(parsed.Core())
}

// Conflicting returns those of some constraints that keep every version, published or not, from meeting them all.
func Conflicting(constraints []*Constraint) []*Constraint {
	if canAllHold(constraints...) {
		return nil
	}
	notMatching := func(holds func(*Constraint) bool) []*Constraint {
		return slices.DeleteFunc(slices.Clone(constraints), holds)
	}
	alone := notMatching(func(c *Constraint) bool { return canAllHold(c) })
	if len(alone) > 0 {
		return alone
	}
	inPairs := notMatching(func(c *Constraint) bool {
		return !slices.ContainsFunc(constraints, func(other *Constraint) bool { return !canAllHold(c, other) })
	})
	if len(inPairs) > 0 {
		return inPairs
	}
	return constraints
}

func canAllHold(constraints ...*Constraint) bool {
	fits := func(v *version.Version) bool {
		return !slices.ContainsFunc(constraints, func(c *Constraint) bool { return !c.terms.Check(v) })
	}
	return len(constraints) == 0 || slices.ContainsFunc(constraints, func(c *Constraint) bool { return slices.ContainsFunc(c.edges, fits) })
}
