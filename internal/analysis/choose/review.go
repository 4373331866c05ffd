package choose

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// review holds each move against what the registries said of its two releases. It reports whether that changed one.
func (r *round) review(opens []*open) (changed bool) {
	for _, o := range opens {
		move := r.moves.Of(o.Group, o.Address)
		if move.To.IsZero() {
			continue
		}
		next := r.audits.Answer(move.Proposal(o.Group, o.Provider))
		var old audit.Entry
		if o.HasEntry() && o.Fit != survey.Seeded {
			old = r.audits.Of(o.Group, o.Provider)
		}
		hold := cmp.Or(refusalOfOld(old), refusalOfNext(next, o.Target), r.refusalToMigrate(o, next))
		switch {
		case hold != nil || !next.CanCreate():
			move, o.refused, changed = heldBy(hold), true, true
		case o.Kept == nil && old.Hashes.Extra != nil:
			o.Kept, changed = old.Hashes.Extra, true
		}
		if next.Windows == audit.Wished && !o.wantsWindows {
			o.wantsWindows, changed = true, true
		}
		move.Failed = next.Errors
		r.moves.set(o.Group, o.Address, move)
	}
	return changed
}

// refusalOfOld says why an entry may not be replaced.
func refusalOfOld(old audit.Entry) *survey.Hold {
	if old.IsUntrusted() {
		return &survey.Hold{Pos: old.Group.Lock.At(old.Entry.Line), Reason: "this entry cannot be trusted, and a move would hide that; `lock-guard check` says why"}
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
func refusalOfNext(next audit.Entry, target *permit.Target) *survey.Hold {
	if target == nil {
		return nil
	}
	if len(next.Errors) > 0 {
		return errorHold(next.Errors[0])
	}
	published := next.Published.Checksums
	isForeign := func(zh provider.Hash) bool { return !slices.Contains(published, zh) }
	if len(published) > 0 && slices.ContainsFunc(target.Checksums, isForeign) {
		return &survey.Hold{Reason: fmt.Sprintf("%s has a checksum that the published %s does not, so it may have run other packages", target.From, next.Version)}
	}
	return nil
}

// refusalToMigrate keeps a provider from a registry that has it for fewer of the wanted platforms than its entry covers.
func (r *round) refusalToMigrate(o *open, next audit.Entry) *survey.Hold {
	lacking := slices.DeleteFunc(slices.Clone(next.Hashes.Unpublished), func(p provider.Platform) bool { return slices.Contains(next.Kept, p) })
	if len(lacking) == 0 || !o.Group.Migrates(o.Provider) || r.Policy.Waives(LossLimit, o.Group.Dirs, next.Release()) {
		return nil
	}
	isWider := func(e lockfile.Entry) bool { return e.CountH1() > len(o.Group.Platforms)-len(lacking) }
	if !slices.ContainsFunc(o.Group.Misplaced(o.Need), isWider) {
		return nil
	}
	return &survey.Hold{Reason: fmt.Sprintf("%s has no package of %s for %s", next.Address.Host, next.Version, provider.JoinPlatforms(lacking))}
}

func errorHold(failed audit.LookupError) *survey.Hold {
	return &survey.Hold{Reason: failed.Err.Host + ": " + failed.Err.Cause, Unanswered: !failed.IsAnswer()}
}
