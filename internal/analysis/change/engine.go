package change

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// compareEngines notes what happens to a folder's engine and its pins. Of a new folder, only a pin in a changed file is news.
func compareEngines(was, is Folder, changed map[string]bool, note noter) {
	if !is.IsJudged() {
		return
	}
	before, now := was.Root, is.Root
	source := EngineSource(now.Engine)
	switch {
	case before == nil:
		pins := slices.DeleteFunc(now.Pins(), func(pin toolchain.Pin) bool { return !changed[pin.Pos.File] })
		comparePins(source, nil, pins, note)
	case before.Engine == now.Engine && isForOtherEngine(was) && !isForOtherEngine(is):
		// The base is read under the head's settings, so only its lock shows the engine that it had.
		noteSwitch(before.Engine.Other(), before, now, note)
	case before.Engine == now.Engine:
		comparePins(source, before.Pins(), now.Pins(), note)
		comparePins(source, before.WorkflowPins(), now.WorkflowPins(), note)
	case before.Module.EngineGuessed || now.Module.EngineGuessed:
		// One side names no engine, so nothing shows a switch.
		comparePins(source, before.Setup.Governing(now.Engine), now.Pins(), note)
		comparePins(EngineSource(before.Engine), before.Pins(), now.Setup.Governing(before.Engine), note)
	default:
		noteSwitch(before.Engine, before, now, note)
	}
}

func isForOtherEngine(f Folder) bool { return slices.ContainsFunc(f.Group.Providers, f.Group.Migrates) }

func noteSwitch(old provider.Engine, before, now *survey.Root, note noter) {
	note(Move{Source: EngineSource(old), Type: Removed, From: firstVersion(before.Setup.Governing(old))}, "")
	note(Move{Source: EngineSource(now.Engine), Type: Added, To: firstVersion(now.Pins())}, "")
}

func firstVersion(pins []toolchain.Pin) string {
	if len(pins) == 0 {
		return ""
	}
	return pins[0].Version.String()
}

// comparePins pairs the versions that go with those that come. One more or fewer pin of a version that stays is no move.
func comparePins(source Source, before, now []toolchain.Pin, note noter) {
	gone, came := versionsBeyond(before, now), versionsBeyond(now, before)
	paired := min(len(gone), len(came))
	for i := range paired {
		from, to := gone[i], came[i]
		note(Move{Source: source, Type: direction(from, to), From: from.String(), To: to.String(), Step: from.StepTo(to)}, "")
	}
	for _, version := range came[paired:] {
		if indexOfVersion(before, version) < 0 {
			note(Move{Source: source, Type: Added, To: version.String()}, "")
		}
	}
	for _, version := range gone[paired:] {
		if indexOfVersion(now, version) < 0 {
			note(Move{Source: source, Type: Removed, From: version.String(), StillNeeded: true}, "")
		}
	}
}

func indexOfVersion(pins []toolchain.Pin, version provider.Version) int {
	return slices.IndexFunc(pins, func(pin toolchain.Pin) bool { return pin.Version == version })
}

// versionsBeyond returns the versions of those pins that have no counterpart among the others.
func versionsBeyond(pins, others []toolchain.Pin) (versions []provider.Version) {
	others = slices.Clone(others)
	for _, pin := range pins {
		i := indexOfVersion(others, pin.Version)
		if i < 0 {
			versions = append(versions, pin.Version)
		} else {
			others = slices.Delete(others, i, i+1)
		}
	}
	return versions
}

// engineUse is what a root says of its engine.
func engineUse(root survey.Root) Use {
	use := Use{Root: root.Path, Source: EngineSource(root.Engine), Version: firstVersion(root.Pins()), Pins: slices.Concat(root.Pins(), root.WorkflowPins())}
	for _, need := range root.EngineNeeds() {
		if need.Constraint != nil {
			use.Demands = append(use.Demands, Demand{need.Constraint.String(), need.Pos, need.Remote, need.Chain})
		}
	}
	return use
}
