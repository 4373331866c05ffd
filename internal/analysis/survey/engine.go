package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Pins returns the exact pins that govern the root's engine.
func (r Root) Pins() []toolchain.Pin { return r.Setup.Governing(r.Engine) }

// WorkflowPins returns the exact pins of the root's engine in the workflows.
func (r Root) WorkflowPins() []toolchain.Pin {
	pins, _ := r.Setup.InWorkflows(r.Engine)
	return pins
}

// OtherPins returns those that may run the root, and do not govern it.
func (r Root) OtherPins() []toolchain.Pin {
	own := r.Pins()
	outranked := slices.DeleteFunc(r.Setup.InFiles(r.Engine), func(pin toolchain.Pin) bool { return slices.Contains(own, pin) })
	return append(outranked, r.WorkflowPins()...)
}

// EngineNeeds returns what the root asks of its engine, as far as the binaries that run it take heed.
func (r Root) EngineNeeds() (needs []module.EngineRequirement) {
	pins := r.Pins()
	for _, need := range r.Tree.Engine {
		bindsPin := func(pin toolchain.Pin) bool { return need.Binds(r.Engine, pin.Version) }
		if need.Binds(r.Engine, provider.Version{}) || slices.ContainsFunc(pins, bindsPin) {
			needs = append(needs, need)
		}
	}
	return needs
}

// EngineRefusers returns the requirements that turn one version of the root's engine away.
func (r Root) EngineRefusers(v provider.Version) (refusers []module.EngineRequirement) {
	for _, need := range r.Tree.Engine {
		if need.Constraint != nil && need.Binds(r.Engine, v) && !need.Constraint.Allows(v) {
			refusers = append(refusers, need)
		}
	}
	return refusers
}

// EngineConflict returns the requirements that no version of the engine meets together. It is empty if some version fits.
func (r Root) EngineConflict() []module.EngineRequirement {
	needs := slices.DeleteFunc(r.EngineNeeds(), func(need module.EngineRequirement) bool { return need.Constraint == nil })
	var constraints []*toolchain.Constraint
	for _, need := range needs {
		if !slices.Contains(constraints, need.Constraint) {
			constraints = append(constraints, need.Constraint)
		}
	}
	culprits := toolchain.Conflicting(constraints)
	return slices.DeleteFunc(needs, func(need module.EngineRequirement) bool { return !slices.Contains(culprits, need.Constraint) })
}
