package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// DeadPin is the rule dead-pin.
var DeadPin = Rule{
	ID: "dead-pin", Severity: Warning, Repair: ByHand,
	Summary: "Providers are pinned or locked in a folder that no root loads.",
	all:     deadPin,
}

func deadPin(r Input) []Finding {
	// A source that is built from variables shows only in a root's tree.
	loaded := map[string]bool{}
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			for _, name := range root.Tree.Reads {
				loaded[name] = true
			}
		}
	}
	var findings []Finding
	for _, group := range r.Locks {
		if group.Lock.Kind == survey.Stray {
			findings = append(findings, Finding{
				Severity: Notice, Pos: group.Lock.At(1), Subject: "lock of " + group.Dirs[0],
				Message: "this lock has no configuration beside it, so nothing shows that it is used",
				Details: []string{"if no tool generates the configuration there, delete the lock"},
			})
		}
	}
	for _, folder := range r.Folders {
		if folder.DeadPins.IsZero() || loaded[folder.Path] {
			continue
		}
		findings = append(findings, Finding{
			Pos: folder.DeadPins, Subject: folder.Path,
			Message: fmt.Sprintf("these pins have no effect: no root loads %s", folderName(folder.Path)),
			Details: []string{"the engine reads only a root's folder and the modules it calls; link or copy this file into each root"},
		})
	}
	return findings
}
