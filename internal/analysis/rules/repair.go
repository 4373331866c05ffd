package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Grounds returns what some findings call for. Those among isNew are a change's own; with nil, all are.
func Grounds(findings []Finding, isNew KeySet) permit.Grounds {
	found := map[permit.Ground]permit.Age{}
	for _, f := range findings {
		act := f.Rule.Rule().Act
		if act == 0 {
			continue
		}
		for _, dir := range f.Folders() {
			ground, age := permit.Ground{Act: act, Dir: dir, Provider: f.Provider, Module: f.Subject}, permit.Old
			if isNew == nil || isNew.Has(f, dir) {
				age = permit.New
			}
			found[ground] = max(found[ground], age)
		}
	}
	return permit.Grounds{Found: found}
}

// aboutRepair says what the reader of a finding would not expect of the edit that it calls for:
// that it is refused, or that it leads to another major.
func aboutRepair(edit permit.Edit, allowed permit.Permit, subjects []subject) (details []string) {
	if edit.Act == 0 {
		return nil
	}
	refusal, isChoice := allowed.Ask(edit).Refusal, edit.Act == permit.Choose || edit.Act == permit.Migrate
	// The line that holds a version back is listed with the moves. A rule itself tells of what is unread.
	isNews := refusal != nil && (refusal.Pos.IsZero() || !isChoice) && edit.Group.CanChoose() && edit.Group.Lock.Readable()
	if isNews {
		return []string{"fix leaves this, since " + refusal.Reason}
	}
	for _, s := range subjects {
		isChosen := isChoice && !s.move.To.IsZero()
		if !isChosen || !edit.Provider.IsZero() && edit.Provider != s.Address {
			continue
		}
		from := s.Group.Anchor(s.Provider)
		if !from.IsZero() && from.StepTo(s.move.To) == provider.MajorStep {
			details = append(details, fmt.Sprintf("fix would take %s from %s to %s, which is another major", s.Address.Short(), from, s.move.To))
		}
	}
	return details
}
