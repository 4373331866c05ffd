package pulls

import (
	"maps"
	"slices"
)

const newlyUnused = "an entry is no longer used"

// takesAllSteps is false for a folder that plain init alone judges.
func (c comparison) takesAllSteps() bool {
	return c.after.role == certainRoot || c.before.ownsLock && c.after.ownsLock
}

// ofConfiguration compares how the lock's providers and versions suit the configuration.
func (c comparison) ofConfiguration() demands {
	var found demands
	if c.after.lock == brokenLock && c.before.lock != brokenLock {
		found.add(mustFail, "a lock no longer parses")
	}
	if why := c.breaks(c.before.config, c.after.config); why != "" {
		found.add(c.forceOfBreak(), why)
	}
	if c.before.question == c.after.question && c.before.upgrades && !c.after.upgrades {
		found.add(c.forceOfBreak(), "local packages make init -upgrade fail too")
	}
	if c.takesAllSteps() && len(without(c.after.unused(), c.before.unused()...)) > 0 && c.before.config.Init && !c.hides(c.after) {
		found.add(mustWarn, newlyUnused)
	}
	if c.isUnsuitable() && !c.isUnsuitableAsBefore() {
		found.add(mayFail, "the configuration is faulty in another way")
	}
	if len(c.after.strayPackages) > 0 && !c.before.equals(c.after) {
		found.add(mayFail, "a package has no entry")
	}
	return found
}

// breaks says how the head's answer is worse than the base's, or returns "".
func (c comparison) breaks(before, after suitability) string {
	isNew := c.before.role == noFolder
	switch {
	case isNew && c.after.role == certainRoot && c.after.failsReadOnly(after):
		return "a new root fails"
	case isNew:
		return ""
	case before.Init && !after.Init:
		return "plain init newly fails"
	case !c.takesAllSteps() || !c.after.failsReadOnly(after):
		return ""
	case !c.before.failsReadOnly(before):
		return "read-only init newly fails"
	case c.before.role == probableRoot && c.after.role == certainRoot:
		return "a faulty probable root becomes certain"
	case before.Init && c.before.lock == readableLock && len(without(c.after.missing(after), c.before.missing(before)...)) > 0:
		return "a faulty lock lacks a further entry"
	}
	return ""
}

// forceOfBreak asks only for a warning where the cause lies in a part that lock-guard cannot read.
func (c comparison) forceOfBreak() force {
	switch {
	case c.network.outage.denies:
		// The false reply makes the base look broken too.
		return mayFail
	case !c.hides(c.after):
		return mustFail
	case !c.after.isOpaque() && !c.hidesSource() && c.breaks(c.before.visible, c.after.visible) != "":
		return mustFail
	case policyOf(c.head).assumesComplete:
		return mayFail
	}
	return mustWarn
}

func (c comparison) isUnsuitable() bool {
	isAskedForLock := c.after.role == certainRoot || c.after.lock != noLock
	return !c.after.config.Init || isAskedForLock && c.after.failsReadOnly(c.after.config)
}

func (c comparison) isUnsuitableAsBefore() bool {
	if c.before.role != c.after.role || c.before.lock != c.after.lock {
		return false
	}
	if c.before.question == c.after.question && slices.Equal(c.before.remotes, c.after.remotes) {
		return c.before.isOpaque() == c.after.isOpaque()
	}
	bothInitialise := c.before.config.Init && c.after.config.Init
	lacksNoMore := len(without(c.after.missing(c.after.config), c.before.missing(c.before.config)...)) == 0
	return bothInitialise && lacksNoMore && !c.hides(c.before)
}

func (c comparison) ofEntries() demands {
	var found demands
	for _, address := range c.after.addresses() {
		old, e := c.before.entries[address], c.after.entries[address]
		found = slices.Concat(found, c.ofTrust(old, e), c.ofPlatforms(old, e))
	}
	if c.hidesSource() && slices.ContainsFunc(slices.Collect(maps.Values(c.after.entries)), func(e entryState) bool { return len(e.packages) > 0 }) {
		return found.atMost(mayFail)
	}
	return found
}

// ofTrust takes an entry that the base lacks or cannot read for one whose hashes were all true.
func (c comparison) ofTrust(old, e entryState) demands {
	var found demands
	oldFalse, oldForged := old.untrue, old.forged
	if old.Version != e.Version {
		oldFalse, oldForged = nil, nil
	}
	alarm := mustAlarm
	if c.network.reachOfProvider(e.Address) != reachable || e.Version == absentVersion {
		// The run cannot know that the hash is false, so it fails by an ordinary rule.
		alarm = mustFail
	}
	if len(without(e.untrue, oldFalse...)) > 0 {
		found.add(alarm, "a false hash comes in")
	}
	if len(without(e.forged, oldForged...)) > 0 {
		found.add(alarm, "a forged package comes in")
	}
	hadTrueHashes := old.Address == "" || len(old.Hashes) > 0 && len(old.untrue) == 0
	if len(e.Hashes) == 0 && hadTrueHashes {
		found.add(mustFail, "an entry is left with no hash")
	}
	if !e.isTrusted() && !c.leavesAlone(old, e) {
		found.add(mayFail, "an entry that cannot be trusted changes")
	}
	return found
}

// leavesAlone reports whether an entry stays as it is, and comes into no new use.
func (c comparison) leavesAlone(old, e entryState) bool {
	return old.equals(e) && (c.before.needs(e.Address) || !c.after.needs(e.Address))
}

func (c comparison) ofPlatforms(old, e entryState) demands {
	var found demands
	for _, f := range without(e.failures, c.failuresAtBase(old, e)...) {
		switch {
		case !c.after.needs(e.Address), f.step != plainInit && !c.takesAllSteps():
		case c.network.outage.denies:
			found.add(mayFail, "an entry changes while its release seems withdrawn")
		case c.before.role == noFolder && c.after.role != certainRoot:
		default:
			found.add(mustFail, "an entry newly fails "+f.step)
		}
	}
	isPlain := func(e entryState) bool { return e.isTrusted() && len(e.packages) == 0 && e.Version != partialVersion }
	lacksNoMore := isPlain(old) && isPlain(e) && c.before.needs(e.Address) && len(without(e.failures, old.failures...)) == 0
	if len(e.failures) > 0 && !c.leavesAlone(old, e) && !lacksNoMore {
		found.add(mayFail, "an entry fails in another way")
	}
	return append(found, c.ofWindows(old, e)...)
}

// failuresAtBase returns the entry's own, or for one that was not in use those of the whole folder.
func (c comparison) failuresAtBase(old, e entryState) []failure {
	if old.Address != "" && c.before.needs(e.Address) {
		return old.failures
	}
	var failures []failure
	if c.before.role != noFolder {
		for _, platform := range allPlatforms {
			failures = append(failures, c.before.failures(platform)...)
		}
	}
	return failures
}

// ofWindows leaves open the loss of a Windows hash that was locked by choice, which may count as wanted.
func (c comparison) ofWindows(old, e entryState) demands {
	if old.hasWindows && !e.hasWindows && !old.hasAllPlatforms && policyOf(c.head).platforms == nil {
		return demands{{mayFail, "an entry loses Windows"}}
	}
	return nil
}
