package rules

import (
	"fmt"
)

// DeadPin is the rule dead-pin.
var DeadPin = Rule{
	ID: "dead-pin", Severity: Warning, Repair: ByHand,
	Summary: "Providers are pinned in a folder that no root loads.",
	all:     deadPin,
}

func deadPin(r run) []Finding {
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
	for _, folder := range r.Folders {
		if folder.DeadPins.IsZero() || loaded[folder.Path] {
			continue
		}
		findings = append(findings, Finding{
			Pos: folder.DeadPins, Subject: folder.Path, about: []string{""},
			Message: fmt.Sprintf("these pins have no effect: no root loads %s", folderName(folder.Path)),
			Details: []string{"the engine reads only a root's folder and the modules it calls; link or copy this file into each root"},
		})
	}
	return findings
}
