package change

import (
	"bytes"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// callPair is one call on both sides of a change.
type callPair struct{ before, now module.Remote }

func sameName(before, now module.Remote) bool { return slices.Equal(before.Names, now.Names) }

// pairCalls pairs the calls of each package one to one. It returns the pairs that differ in version, and the calls that are left.
func pairCalls(was, is Folder) (moved []callPair, gone, came []module.Remote) {
	gone, came = slices.Clone(was.Modules), slices.Clone(is.Modules)
	// A call of the same name comes first, and then one of the same version, so that renaming a call is no move.
	for _, matches := range []func(before, now module.Remote) bool{sameName, sameVersion, func(_, _ module.Remote) bool { return true }} {
		came = slices.DeleteFunc(came, func(now module.Remote) bool {
			i := slices.IndexFunc(gone, func(before module.Remote) bool { return samePackage(before, now) && matches(before, now) })
			if i < 0 {
				return false
			}
			if !sameVersion(gone[i], now) {
				moved = append(moved, callPair{gone[i], now})
			}
			gone = slices.Delete(gone, i, i+1)
			return true
		})
	}
	return moved, gone, came
}

func compareModules(was, is Folder, tags map[survey.Claim]survey.ClaimedTag, note noter) {
	moved, gone, came := pairCalls(was, is)
	for _, call := range moved {
		d := note(moveBetween(asClaimed(call.before, tags), asClaimed(call.now, tags)), "")
		narrowing := call.before.NarrowingTo(call.now)
		d.Narrowing, d.MayMisfit = d.Narrowing.With(narrowing), d.MayMisfit || call.now.MayMisfit(narrowing)
	}
	for _, now := range came {
		if !hasVersion(was.Modules, now) {
			through := ""
			if len(now.Names) > 1 {
				through = now.Names[0]
			}
			note(Move{Source: ModuleSource(now.Origin), Type: Added, To: now.Version}, through)
		}
	}
	for _, before := range gone {
		// What the head could not read may still call it.
		if !hasVersion(is.Modules, before) && (is.Complete || len(before.Names) <= 1 && len(is.InvalidFiles()) == 0) {
			note(Move{Source: ModuleSource(before.Origin), Type: Removed, From: before.Version}, "")
		}
	}
}

func samePackage(a, b module.Remote) bool { return a.Host == b.Host && a.Path == b.Path }

// sameVersion also holds for one range of which only one side could learn the version.
func sameVersion(a, b module.Remote) bool {
	return a.Version == b.Version && a.Query == b.Query || a.Registry && a.Unread != b.Unread && a.Constraint == b.Constraint
}

func hasVersion(calls []module.Remote, call module.Remote) bool {
	return slices.ContainsFunc(calls, func(other module.Remote) bool { return samePackage(other, call) && sameVersion(other, call) })
}

// asClaimed gives a call that is pinned to a commit the version in its comment, if that tag is the commit.
func asClaimed(call module.Remote, tags map[survey.Claim]survey.ClaimedTag) module.Remote {
	if tag := tags[survey.Claim{Origin: call.Origin, Tag: call.Claim}]; tag.Pinned {
		return call.AtVersion(tag.Name)
	}
	return call
}

func moveBetween(before, now module.Remote) Move {
	move := Move{Source: ModuleSource(now.Origin), Type: Repointed, From: before.Version, To: now.Version, Unread: now.Unread}
	switch from, to := before.ParsedVersion(), now.ParsedVersion(); {
	case before.Query != now.Query:
		move.From, move.To = move.From+"?"+before.Query, move.To+"?"+now.Query
	case now.Ref == module.RefBranch || before.Ref == module.RefCommit && now.Ref != module.RefCommit:
		// A branch is no version whatever its name, and a tag can move where the commit could not.
	case !from.IsZero() && !to.IsZero() && from != to:
		move.Type, move.Step = direction(from, to), from.StepTo(to)
	}
	return move
}

// compareSums notes each module whose call stays while its line of the sum file changes.
func compareSums(before, now survey.Sums, was, is Folder, note noter) {
	if bytes.Equal(before.Content, now.Content) || !before.Readable() || !now.Readable() {
		return
	}
	for _, call := range is.Modules {
		i := slices.IndexFunc(was.Modules, func(other module.Remote) bool { return samePackage(other, call) && sameVersion(other, call) })
		if i < 0 {
			continue
		}
		old, _ := before.Find(was.Modules[i].Key)
		line, _ := now.Find(call.Key)
		if line.Agrees(old) {
			continue
		}
		move := Move{Source: ModuleSource(call.Origin), Type: Hashes, From: call.Version, To: call.Version, NewContent: old.Sum != "" && line.Sum != ""}
		// Both sides resolve a range today, so only the base's file tells what it stood for.
		if locked := lockedBelow(before, call); old.Sum == "" && call.Ref == module.RefRange && locked.Version != "" {
			move = moveBetween(locked, call)
		}
		note(move, "")
	}
}

// lockedBelow returns the call as it would be at the highest lower version that has a line. Its Version is empty if there is none.
func lockedBelow(sums survey.Sums, call module.Remote) module.Remote {
	lower := ""
	for _, line := range sums.Entries {
		if v := line.Key.Version; line.Key.Source == call.Key.Source && CompareVersions(v, call.Version) < 0 && CompareVersions(v, lower) > 0 {
			lower = v
		}
	}
	return call.AtVersion(lower)
}

// countSums counts the added lines of the sum file. One that no checked root uses cannot be verified.
func (s *Summary) countSums(before survey.Sums, facts survey.Facts) {
	if bytes.Equal(before.Content, facts.Sums.Content) {
		return
	}
	verified := facts.VerifiedLines()
	for _, line := range facts.Sums.Entries {
		old, _ := before.Find(line.Key)
		if line.Content == old.Content || line.Partial && line.Sum == old.Sum {
			continue
		}
		s.AddedHashes++
		if _, found := verified[line.Key]; found {
			s.VerifiedHashes++
		}
	}
}
