package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// EngineMismatch is the rule engine-mismatch.
var EngineMismatch = Rule{
	ID: "engine-mismatch", Severity: Error, Repair: ByHand,
	Summary: "The pinned version of Terraform or OpenTofu fails a root's constraint.",
	Kind:    Lack,
	lock:    engineMismatch,
}

func engineMismatch(group *survey.LockGroup) (findings []Finding) {
	for _, root := range group.Roots {
		found := refusedPins(root)
		if len(found) == 0 {
			found = refusedWorkflows(root)
		}
		// No pin can fit constraints that exclude each other.
		isMoot := len(found) > 0 && len(root.EngineConflict()) > 0
		for _, f := range found {
			findings = append(findings, f.hiddenIf(isMoot))
		}
		for _, problem := range root.Setup.Problems() {
			findings = append(findings, Finding{
				Severity: Notice, Roots: []string{root.Path}, Pos: problem.Pos, Subject: problem.Pos.File,
				Message: problem.Pos.File + " was not searched for the engine's version: " + problem.Message, Details: lines(problem.Hint),
			})
		}
	}
	return findings
}

// engineFinding starts a finding on the first of some requirements, and cites the others.
func engineFinding(root survey.Root, needs []module.EngineRequirement) Finding {
	f := Finding{Roots: []string{root.Path}, Pos: needs[0].Pos, Subject: string(root.Engine), Details: requiredIn(needs[0].Remote, needs[0].Chain)}
	if root.Probable || root.Presumed {
		f.Severity = Notice
	}
	for _, need := range needs[1:] {
		cited := asksFor(need.Pos, need.Remote, need.Constraint)
		if !slices.Contains(f.Related, cited) {
			f.Related = append(f.Related, cited)
		}
	}
	return f
}

func citePins(pins []toolchain.Pin) (related []Related) {
	for _, pin := range pins[:min(len(pins), maxRelated)] {
		message := "pins " + pin.Version.String()
		if pin.Version.IsZero() {
			message = "names " + pin.Engine.Title()
		}
		related = append(related, Related{Pos: pin.Pos, Message: message})
	}
	return related
}

func refusedPins(root survey.Root) (findings []Finding) {
	for _, pin := range root.Pins() {
		refusers := root.EngineRefusers(pin.Version)
		if len(refusers) == 0 {
			continue
		}
		f := engineFinding(root, refusers)
		f.Message = fmt.Sprintf("%s is pinned to %s in %s, which does not fit %q", root.Engine.Title(), pin.Version, pin.Pos.File, refusers[0].Constraint)
		f.Related = append(citePins([]toolchain.Pin{pin}), f.Related...)
		f.Details = append(f.Details, "init fails; move the pin, or loosen the constraint")
		if refusers[0].ImpliedBy != "" {
			f.Message = fmt.Sprintf("%s is pinned to %s in %s, which has no %s", root.Engine.Title(), pin.Version, pin.Pos.File, refusers[0].ImpliedBy)
			f.Details = []string{fmt.Sprintf("init fails; move the pin to a version that fits %q", refusers[0].Constraint)}
		}
		findings = append(findings, f.failing(Init))
	}
	return findings
}

// refusedWorkflows cannot tell which workflow runs the root, so any one that fits will do.
func refusedWorkflows(root survey.Root) []Finding {
	pins, areAll := root.Setup.InWorkflows(root.Engine)
	fits := func(pin toolchain.Pin) bool { return len(root.EngineRefusers(pin.Version)) == 0 }
	if len(pins) == 0 || !areAll || slices.ContainsFunc(pins, fits) {
		return nil
	}
	var versions []string
	var refusers []module.EngineRequirement
	for _, pin := range pins {
		if !slices.Contains(versions, pin.Version.String()) {
			versions = append(versions, pin.Version.String())
			refusers = append(refusers, root.EngineRefusers(pin.Version)...)
		}
	}
	f := engineFinding(root, refusers)
	f.Related = slices.DeleteFunc(f.Related, func(cited Related) bool { return cited.Pos == f.Pos })
	f.Message = fmt.Sprintf("the workflows install %s %s, and this root takes no such version", root.Engine.Title(), safetext.List(versions, 3))
	f.Related = append(citePins(pins), f.Related...)
	f.Details = append(f.Details, fmt.Sprintf("it asks for %q, so init fails if one of them runs it; move a pin, or loosen the constraint", refusers[0].Constraint))
	f.Subject += " in workflows"
	if f.Severity != Notice {
		f.Severity = Warning
	}
	f.Effect.Discord = WorkflowsAgainstConstraints
	return []Finding{f}
}
