package choose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// review holds each move against what the registries said of its two releases. It reports whether that changed one.
func (r *round) review(opens []*open) (changed bool) {
	for _, o := range opens {
		move := r.moves.Of(o.Group, o.Address)
		if o.refused || move.To.IsZero() {
			continue
		}
		next := r.audits.Answer(move.Proposal(o.Group, o.Provider))
		var old audit.Entry
		if o.HasEntry() && o.Fit != survey.Seeded {
			old = r.audits.Of(o.Group, o.Provider)
		}
		move.Failed = next.Errors
		move.Hold = cmp.Or(refusalOfOld(old), refusalOfNext(next))
		switch {
		case move.Hold != nil:
			move.To, o.refused, changed = provider.Version{}, true, true
		case o.kept == nil && old.Hashes.Extra != nil:
			o.kept, changed = old.Hashes.Extra, true
		}
		r.set(o.Question, move)
	}
	return changed
}

// refusalOfOld says why an entry may not be replaced.
func refusalOfOld(old audit.Entry) *survey.Hold {
	if old.IsUntrusted() {
		return &survey.Hold{Pos: old.Group.Lock.At(old.Entry.Line), Reason: "this entry cannot be trusted, and a move would hide that"}
	}
	for _, failed := range old.ReleaseErrors() {
		// A release whose files are gone is as good as withdrawn.
		if !failed.IsAnswer() && !failed.Err.FileGone {
			hold := errorHold(failed)
			hold.Reason = "its old entry could not be verified first (" + hold.Reason + "); if that lasts, delete the entry"
			return hold
		}
	}
	return nil
}

// refusalOfNext says why a release that the user asks for may not be locked.
func refusalOfNext(next audit.Entry) *survey.Hold {
	target, asked := next.Group.Targets[next.Address]
	if asked && len(next.Errors) > 0 {
		return errorHold(next.Errors[0])
	}
	published := next.Published.Checksums
	isForeign := func(zh provider.Hash) bool { return !slices.Contains(published, zh) }
	if len(published) > 0 && slices.ContainsFunc(target.Checksums, isForeign) {
		return &survey.Hold{Reason: fmt.Sprintf("%s has a checksum that the published %s does not, so it may have run other packages", target.From, next.Version)}
	}
	return nil
}

func errorHold(failed audit.LookupError) *survey.Hold {
	return &survey.Hold{Reason: failed.Err.Host + ": " + failed.Err.Cause, Unanswered: !failed.IsAnswer()}
}
