package pulls

import "slices"

// worstReach returns that of the remote module which is hardest to read.
func (c comparison) worstReach(s state) reach {
	worst := reachable
	for _, r := range s.remotes {
		worst = max(worst, c.network.reachOfModule(r))
	}
	return worst
}

// hides reports whether lock-guard may fail to read a part of the folder.
func (c comparison) hides(s state) bool { return s.isOpaque() || c.worstReach(s) != reachable }

// hidesSource reports whether that part may be all of a unit's configuration.
func (c comparison) hidesSource() bool {
	return slices.ContainsFunc(c.after.remotes, func(r remote) bool { return r.family == unitSource && c.network.reachOfModule(r) != reachable })
}

// forceOfGap is for something of that reach which the change itself brings in.
func forceOfGap(r reach) force {
	if r == unreachable {
		return mustFail
	}
	return mayFail
}

// ofGaps finds what the change itself brings in, or takes away, that cannot be checked.
func (c comparison) ofGaps() demands {
	found := c.ofUnreadParts()
	if policyOf(c.head).assumesComplete {
		found = c.assumingComplete(found)
	}
	for _, address := range c.after.addresses() {
		old, e := c.before.entries[address], c.after.entries[address]
		switch reach := c.network.reachOfProvider(address); {
		case reach == reachable:
		case old.Version != e.Version, len(without(e.Hashes, old.Hashes...)) > 0:
			found.add(forceOfGap(reach), "an entry or hash comes in that cannot be verified")
		case !old.equals(e), c.changesRequirement(sourceOf(address)):
			found.add(mayFail, "an entry that cannot be verified is touched")
		}
	}
	for source := range c.after.constraints() {
		address := addressOf(c.engine, source)
		_, isLocked := c.after.entries[address]
		isTouched := c.changesRequirement(source) || c.before.entries[address].Address != ""
		if !isLocked && isTouched && c.network.reachOfProvider(address) != reachable {
			found.add(mayFail, "plain init would choose from versions that cannot be listed")
		}
	}
	return found
}

func (c comparison) changesRequirement(source string) bool {
	before, after := sortedSet(c.before.constraints()[source]), sortedSet(c.after.constraints()[source])
	return !slices.Equal(before, after) || c.before.config.Init != c.after.config.Init
}

func (c comparison) ofUnreadParts() demands {
	var found demands
	for _, r := range without(c.after.remotes, c.before.remotes...) {
		if reach := c.network.reachOfModule(r); reach != reachable {
			found.add(forceOfGap(reach), "a module comes in that cannot be read")
		}
	}
	deletesEntry := len(without(c.before.addresses(), c.after.addresses()...)) > 0
	switch {
	case !c.hides(c.after):
	case deletesEntry && c.takesAllSteps():
		found.add(forceOfGap(c.worstReach(c.after)), "an entry is deleted beside an unread part")
	case deletesEntry, c.before.ownsLock && !c.after.ownsLock:
		found.add(mayFail, "a lock that may not be needed is deleted beside an unread part")
	}
	return found
}

// assumingComplete takes away the gaps, since an unread part is none under assume-complete.
// A false 404 is no gap but a missing module, and the sum file still wants its modules read.
func (c comparison) assumingComplete(found demands) demands {
	if c.network.outage.denies || c.head.has(sumFile) {
		return found.atMost(mayFail)
	}
	return nil
}
