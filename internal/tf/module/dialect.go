package module

import (
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Dialect names the tool that reads a source. The Fetcher knows what differs between them.
type Dialect uint8

// The dialects.
const (
	// AnyEngine is a module block under a release of Terraform or OpenTofu that is not known.
	AnyEngine Dialect = iota
	// OldEngine is one under a release before 1.10, and NewEngine under a later one.
	OldEngine
	NewEngine
	// TerraformStack is a component, or a module block at any depth below one.
	TerraformStack
	// TerragruntUnit is a unit's own source, and TerragruntTemplate that of a block in a Terragrunt stack.
	TerragruntUnit
	TerragruntTemplate
	// TerragruntRegistry is a tfr:// source, once it is spelt as a registry address and a version.
	TerragruntRegistry
)

// engineEras holds the releases of each dialect of the engines.
var engineEras = sync.OnceValue(func() map[Dialect]*toolchain.Constraint {
	// Both constraints parse.
	before, _ := toolchain.ParseConstraint("< 1.10.0")
	since, _ := toolchain.ParseConstraint(">= 1.10.0")
	return map[Dialect]*toolchain.Constraint{OldEngine: before, NewEngine: since}
})

// findDialect returns that of the tree's calls. It goes by the pins of the engine, and else by the root's own required_version.
func (w *walk) findDialect() Dialect {
	if w.stack {
		return TerraformStack
	}
	mayBeOld, mayBeNew := w.mayRun(engineEras()[OldEngine]), w.mayRun(engineEras()[NewEngine])
	switch {
	case mayBeOld == mayBeNew:
		return AnyEngine
	case mayBeOld:
		return OldEngine
	}
	return NewEngine
}

// mayRun reports whether one of some releases may run the root.
func (w *walk) mayRun(releases *toolchain.Constraint) bool {
	if len(w.root.EnginePins) > 0 {
		return slices.ContainsFunc(w.root.EnginePins, func(pin toolchain.Pin) bool { return releases.Allows(pin.Version) })
	}
	constraints := []*toolchain.Constraint{releases}
	for _, r := range w.engineRequirements {
		if len(r.Chain) == 0 && r.Constraint != nil && r.Binds(w.root.Engine, provider.Version{}) {
			constraints = append(constraints, r.Constraint)
		}
	}
	return len(toolchain.Conflicting(constraints)) == 0
}
