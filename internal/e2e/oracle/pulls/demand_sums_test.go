package pulls

import (
	"maps"
	"slices"
)

// ofSums holds the folder's remote modules against the sum files of both sides.
func (c comparison) ofSums() demands {
	var found demands
	for _, r := range only(c.after.remotes, func(r remote) bool { return r.content() != nil }) {
		d := c.ofSumLine(r)
		isRead := c.network.reachOfModule(r) == reachable && c.after.config.Init && !c.after.isOpaque()
		if !isRead {
			d.force = min(d.force, mayFail)
		}
		if d.force > mustPass {
			found = append(found, d)
		}
	}
	return found
}

func (c comparison) ofSumLine(r remote) demand {
	before, after := c.base.sums()[r.sumKey(c.engine)], c.head.sums()[r.sumKey(c.engine)]
	wasUsed := slices.Contains(c.before.remotes, r)
	switch {
	case before == falseSum && after == "":
		return demand{mustAlarm, "the line of a changed module is dropped"}
	case after == falseSum && (before != falseSum || !c.before.equals(c.after)):
		return demand{mustAlarm, "a folder is reached whose module has changed"}
	case after == falseSum && c.mayReach():
		return demand{mayFail, "a folder may be reached whose module has changed"}
	case after == "" && c.head.has(sumFile) && c.base.has(sumFile) && (before != "" || !wasUsed):
		return demand{mustFail, "a module newly lacks a line"}
	case after == "" && c.head.has(sumFile) && (!c.base.has(sumFile) || !c.before.config.Init || c.hides(c.before)):
		return demand{mayFail, "a module lacks a line that the base did not ask for"}
	case before != after && c.network.reachOfModule(r) != reachable:
		return demand{mayFail, "a line changes that cannot be verified"}
	}
	return demand{}
}

// mayReach is false only if the folder's area, and each file that concerns all folders, stays as it is.
func (c comparison) mayReach() bool {
	for name := range c.head.changesFrom(c.base) {
		if areaOf(name) == areaOf(c.dir) || slices.Contains([]string{policyFile, sumFile, workflowFile, ".gitignore"}, name) {
			return true
		}
	}
	return false
}

// ofSumLines is for an added line that no folder uses, and that so cannot be verified.
func (p pull) ofSumLines() demands {
	added := p.head.sums()
	maps.DeleteFunc(added, func(key, hash string) bool { return p.base.sums()[key] == hash })
	for _, r := range p.head.remotesInUse() {
		delete(added, r.sumKey(p.engine))
	}
	if len(added) > 0 {
		return demands{{mayFail, "a line comes in that nothing uses"}}
	}
	return nil
}
