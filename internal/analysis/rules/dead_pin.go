package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/survey"
)

func deadPin(facts survey.Facts) []Finding {
	// A source that is built from variables shows only in a root's tree.
	loaded := map[string]bool{}
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			for _, name := range root.Tree.Reads {
				loaded[name] = true
			}
		}
	}
	var findings []Finding
	for _, folder := range facts.Folders {
		if folder.DeadPins.IsZero() || loaded[folder.Path] {
			continue
		}
		findings = append(findings, Finding{
			Rule: DeadPin, Pos: folder.DeadPins, Subject: folder.Path,
			Message: fmt.Sprintf("these pins have no effect: no root loads %s", folderName(folder.Path)),
			Details: []string{"the engine reads only a root's folder and the modules it calls; link or copy this file into each root"},
		})
	}
	return findings
}
