package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// chooser decides the selections that are open: those with no version that fits, and those that are asked to move.
type chooser struct {
	Resolver
	facts  RegistryFacts
	byRoot map[string]*LockGroup
	// seedUsers holds, by the path of a lock, the groups that a wrapper supplies with it.
	seedUsers   map[string][]*LockGroup
	lockedBelow func() map[place]map[provider.Version][]string
	// open has a followed root's selections before those of its followers.
	open []*openSelection
}

// openSelection is an open selection, with what has been learnt about its move.
type openSelection struct {
	group *LockGroup
	slot  *Selection
	// found is the selection before any choice.
	found Selection
	// refused says that the move turned out not to be safe, which is final.
	refused bool
	// kept are the further platforms that the old entry turned out to cover.
	kept []provider.Platform
}

func (r Resolver) isOpen(group LockGroup, sel Selection) bool {
	target, asked := group.Targets[sel.Address]
	return sel.Needed && (!group.fits(sel) || asked && (target.Version != sel.Version || target.Rival != ""))
}

// mayMove reports whether this run's fix may give a provider of a lock another version.
func (r Resolver) mayMove(group LockGroup, address provider.Address) bool {
	if r.Request.IsNarrow() && slices.ContainsFunc(group.Lock.Entries, func(e lockfile.Entry) bool { return e.Conflicted && !group.Concerns(e.Address) }) {
		return false
	}
	return !r.HashesOnly && !group.Untouched && group.CanWriteLock() && (!r.Request.IsNarrow() || group.Concerns(address))
}

func (r Resolver) newChooser(groups, followed []LockGroup, facts RegistryFacts) *chooser {
	c := &chooser{Resolver: r, facts: facts, seedUsers: map[string][]*LockGroup{}}
	c.lockedBelow = sync.OnceValue(func() map[place]map[provider.Version][]string { return versionsByPlace(r.AllLocks()) })
	for i := range groups {
		if seed := groups[i].seed.Path; groups[i].usesSeed() {
			c.seedUsers[seed] = append(c.seedUsers[seed], &groups[i])
		}
		for j, sel := range groups[i].Selections {
			if !sel.Skipped && r.isOpen(groups[i], sel) {
				c.open = append(c.open, &openSelection{group: &groups[i], slot: &groups[i].Selections[j], found: sel})
			}
		}
	}
	if len(c.open) > 0 {
		c.byRoot = LocksByRoot(groups, followed)
		slices.SortStableFunc(c.open, func(a, b *openSelection) int { return cmp.Compare(c.leaders(a.group), c.leaders(b.group)) })
	}
	return c
}

// leaders counts the roots that a group follows, directly or through others.
func (c *chooser) leaders(group *LockGroup) (most int) {
	for _, root := range group.Roots {
		count := 0
		for next := c.byRoot[root.Follows.Dir]; next != nil && count < len(c.byRoot); count++ {
			at := slices.IndexFunc(next.Roots, func(r Root) bool { return r.Path == root.Follows.Dir })
			root = next.Roots[at]
			next = c.byRoot[root.Follows.Dir]
		}
		most = max(most, count)
	}
	return most
}

// chooseAll makes each choice afresh, but for the moves that were refused.
func (c *chooser) chooseAll(ctx context.Context) {
	for _, o := range c.open {
		if o.refused {
			continue
		}
		*o.slot = c.questionOf(ctx, o).answer(o.found)
		o.slot.Outcome().Kept = o.kept
		o.slot.Skipped = c.OnlyRequested && o.slot.Origin == Locked && o.slot.Hold != nil && o.slot.MoveError == nil
	}
}

func (c *chooser) questionOf(ctx context.Context, o *openSelection) question {
	q := question{chooser: c, ctx: ctx, group: *o.group, list: c.facts.VersionLists[o.found.Address], locked: o.found.Replaces.Version}
	q.need, _ = o.group.Need(o.found.Address)
	if !o.found.Version.IsZero() {
		q.locked = o.found.Version
	}
	local := o.group.LocalPackages(o.found.Address)
	if len(local) > 0 {
		q.list = versionsOf(local)
	}
	return q
}

// prefetchDates tries the first choice of every provider side by side. The choices
// themselves are made in order, and would else wait for one provider's dates after another's.
func (c *chooser) prefetchDates(ctx context.Context) {
	if c.MinimumAge == 0 {
		return
	}
	first := map[provider.Address]*openSelection{}
	for _, o := range slices.Backward(c.open) {
		first[o.found.Address] = o
	}
	gather(slices.Collect(maps.Values(first)), func(o *openSelection) Selection { return c.questionOf(ctx, o).answer(o.found) })
}

// review holds each move against what the registries said of its two releases. It reports whether that changed one.
func (c *chooser) review() (changed bool) {
	for _, o := range c.open {
		next := o.slot.Outcome()
		if o.refused || next.Origin != Chosen {
			continue
		}
		old, judged := o.group.Outgoing(*o.slot)
		hold, failed := c.refusal(*o.group, old, *next)
		switch {
		case hold != nil && o.slot.Next != nil:
			*o.slot = o.found
			o.slot.MoveError = failed
			fallthrough
		case hold != nil:
			o.slot.Hold, o.refused, changed = hold, true, true
		case judged && o.kept == nil:
			o.kept = c.facts.Audit(*o.group, old).Extra
			changed = changed || o.kept != nil
		}
	}
	return changed
}

// refusal says why old may not give way to next, with the failed lookup that no other finding would report.
func (c *chooser) refusal(group LockGroup, old, next Selection) (*Hold, *LookupError) {
	if !old.Version.IsZero() && !old.Skipped {
		if c.facts.IsUntrusted(group, old) {
			return &Hold{Pos: group.Lock.At(old.Entry.Line), Reason: "this entry cannot be trusted, and a move would hide that"}, nil
		}
		for _, failed := range c.facts.releaseErrors(group, old) {
			// A release whose files are gone is as good as withdrawn.
			if !failed.IsAnswer() && !failed.Err.FileGone {
				hold := errorHold(failed)
				hold.Reason = "its old entry could not be verified first (" + hold.Reason + "); if that lasts, delete the entry"
				return hold, &failed
			}
		}
	}
	if errs := c.facts.releaseErrors(group, next); len(errs) > 0 {
		if _, asked := group.Targets[next.Address]; asked {
			return errorHold(errs[0]), &errs[0]
		}
	}
	release, target := c.facts.ReleaseOf(next), group.Targets[next.Address]
	if len(release.Checksums) > 0 && slices.ContainsFunc(target.Checksums, func(zh provider.Hash) bool { return !slices.Contains(release.Checksums, zh) }) {
		return &Hold{Reason: fmt.Sprintf("%s has a checksum that the published %s does not, so it may have run other packages", target.From, next.Version)}, nil
	}
	return nil, nil
}

// Outgoing returns the audited entry that a selection's move replaces, if there is one.
func (g LockGroup) Outgoing(sel Selection) (Selection, bool) {
	if sel.Next != nil {
		return sel, true
	}
	for _, old := range g.Replaced {
		if old.Address == sel.Address && old.Version == sel.Replaces.Version {
			return old, true
		}
	}
	return Selection{}, false
}

// replacedEntries returns the entries that do not fit, but must be judged: before they go, or because a change adds hashes to them.
func (r Resolver) replacedEntries(group LockGroup) (replaced []Selection) {
	for _, sel := range group.Selections {
		if sel.Replaces.Address.IsZero() {
			continue
		}
		// An entry for the other engine's registry is not looked up there on this engine's behalf.
		old := Selection{Address: sel.Replaces.Address, outgoing: sel.Origin == Chosen && !sel.Skipped && sel.Replaces.Address == sel.Address}
		old.keep(Locked, sel.Replaces, group.Lock.Path)
		if r.describe(group, &old); !old.Skipped && (old.outgoing || old.GainsHashes()) {
			replaced = append(replaced, old)
		}
	}
	return replaced
}
