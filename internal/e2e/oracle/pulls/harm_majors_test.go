package pulls

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// footing is an entry from which a step may count.
type footing struct {
	entryState
	name string
}

// The catalogue has no version below 1.0, where a minor would count.
func majorOf(version string) string {
	major, _, _ := strings.Cut(version, ".")
	return major
}

// judgeMajors asks that a version which fix chose stays in its major, if the engine takes any release of that.
func (f repairedFolder) judgeMajors(t *testing.T, v *verdict, all []repairedFolder) {
	if f.before.state.lock == brokenLock {
		return
	}
	for _, c := range f.entryChanges() {
		if c.fixed.Version == c.old.Version || f.mayGoAnywhere(c.fixed.LockEntry) {
			continue
		}
		footings := f.footings(t, c)
		if len(footings) == 0 {
			continue
		}
		// An entry that had Windows may want it, and then no release without it fits.
		wanted := f.wanted()
		hadWindows := c.old.hasWindows || slices.ContainsFunc(footings, func(from footing) bool { return from.hasWindows })
		if hadWindows && f.namedPlatforms() == nil {
			wanted = append(slices.Clip(wanted), windows)
		}
		staysAt := func(from footing) []string {
			return only(releases[sourceOf(c.fixed.Address)], func(version string) bool {
				return majorOf(version) == majorOf(from.Version) && f.suitsAll(t, all, c.fixed.Address, version, wanted)
			})
		}
		from := footings[0]
		v.meets("a version is chosen, counting from " + from.name)
		switch {
		case slices.ContainsFunc(footings, func(from footing) bool { return majorOf(from.Version) == majorOf(c.fixed.Version) }):
		case slices.ContainsFunc(footings, func(from footing) bool { return len(staysAt(from)) == 0 }):
			v.meets("a major is left in which nothing fits")
		default:
			account := fmt.Sprintf("%s: %s goes from %s to %s, though %v would fit", f.dir, c.fixed.Address, from.Version, c.fixed.Version, staysAt(from))
			v.breaks(keepsMajor, "it leaves that of "+from.name, account)
		}
	}
}

// mayGoAnywhere reports whether something other than the smallest step may have chosen an entry's version.
func (f repairedFolder) mayGoAnywhere(e testkit.LockEntry) bool {
	locksIt := func(name string) bool { return isLock(name) && locksRelease(f.before.head[name], e) }
	followsNeighbour := f.request.selects("nearest") && slices.ContainsFunc(f.before.head.names(), locksIt)
	return f.request.asksFor(e) || followsNeighbour || f.isMisled()
}

// isMisled reports whether a registry falsely says that each release which is not in the cache lacks a platform.
func (r repair) isMisled() bool {
	return r.network.outage.denies && r.network.outage.Kind == registrytest.Metadata
}

// footings returns where the step counts from, or nothing if the choice is free. Of several, any may count.
func (f repairedFolder) footings(t *testing.T, c entryChange) []footing {
	in := func(content tree, dir, name string) []footing {
		if content.roles(func(string) role { return noFolder })[dir] == noFolder {
			return nil
		}
		e, found := f.oracle.stateOf(t, f.pull, content, dir, certainRoot).entryFor(f.engine, sourceOf(c.fixed.Address))
		if !found {
			return nil
		}
		return []footing{{e, name}}
	}
	// The manual's nearest counts from the locked version, and does not ask git for one.
	isNearest := f.request.selects("nearest")
	var own []footing
	if c.old.Version != "" {
		own = []footing{{c.old, "the locked version"}}
	} else if !isNearest {
		own = in(f.committed(), f.dir, "HEAD's version")
	}
	if !f.request.has("since") {
		return own
	}
	atBase, isMoved := in(f.base, f.origin(f.dir), "the base's version"), f.origin(f.dir) != f.dir
	switch {
	case len(atBase) == 0:
		return own
	case !isMoved && !isNearest:
		return atBase
	case isMoved && len(own) == 0:
		// A folder that moves and loses an entry need not be known again.
		return nil
	}
	return append(atBase, own...)
}

// suitsAll asks each folder that may share this one's lock. Those that do have the same entries.
func (f repairedFolder) suitsAll(t *testing.T, all []repairedFolder, address, version string, wanted []string) bool {
	if sourceOf(address) == widget && version == policyOf(f.head).denied {
		return false
	}
	return !slices.ContainsFunc(all, func(other repairedFolder) bool {
		mayShare := areaOf(other.dir) == areaOf(f.dir) && other.after.state.entries[address].String() == f.after.state.entries[address].String()
		return mayShare && !other.takes(t, f.target(), testkit.LockEntry{Address: address, Version: version}, wanted)
	})
}

// takes asks the engine whether a release suits the folder as it was, and can be installed on each platform.
func (f repairedFolder) takes(t *testing.T, engine provider.Engine, e testkit.LockEntry, wanted []string) bool {
	o := f.oracle
	w, release := o.workplaceOf(t, f.before.head, f.dir), o.hosts.registry.Lookup(e.Address, e.Version)
	if w.Refusal != "" || release == nil {
		return false
	}
	question := w.question(engine, func(remote) bool { return false })
	question[testkit.Lock] = renderLock(engine, []testkit.LockEntry{e})
	e.Hashes = release.Hashes(release.Platforms...)
	packages := f.after.state.entries[e.Address].packages
	lacks := func(platform string) bool { return !o.probe(t, engine, e, packages, platform).Init }
	return !slices.ContainsFunc(wanted, lacks) && o.suitability(t, engine, question).Init
}
