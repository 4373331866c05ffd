package pulls

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
)

// force is how much a demand asks of a run.
type force int

const (
	// mustPass is what holds when there is no demand.
	mustPass force = iota
	// mayFail is for what the promise leaves open.
	mayFail
	// mustWarn is met by a new warning, or by failing.
	mustWarn
	mustFail
	// mustAlarm is mustFail for a trust alarm, which a change cannot silence.
	mustAlarm
)

func (f force) String() string {
	return [...]string{"must pass", "may fail", "must warn", "must fail", "must alarm"}[f]
}

// demand is one way in which a pull request makes something worse.
type demand struct {
	force force
	why   string
}

type demands []demand

func (d demand) String() string { return fmt.Sprintf("(%s: %s)", d.force, d.why) }

func (ds *demands) add(f force, why string) {
	if !slices.Contains(*ds, demand{f, why}) {
		*ds = append(*ds, demand{f, why})
	}
}

// strongest returns the first of those with the most force.
func (ds demands) strongest() demand {
	var most demand
	for _, d := range ds {
		if d.force > most.force {
			most = d
		}
	}
	return most
}

func (ds demands) atMost(limit force) demands {
	ds = slices.Clone(ds)
	for i := range ds {
		ds[i].force = min(ds[i].force, limit)
	}
	return ds
}

// comparison is a folder of the head, and what it was at the base.
type comparison struct {
	pull
	dir           string
	before, after state
}

// expectation is what the engines' verdicts and the promise demand of a run.
type expectation struct {
	demands demands
	// changed are the judged folders that differ from the base in more than names and comments.
	changed []comparison
	// account has the verdicts, to show with a failure.
	account string
}

func (o *oracle) expect(t *testing.T, p pull) expectation {
	var x expectation
	baseRoles := p.base.roles(func(string) role { return noFolder })
	headRoles := p.head.roles(func(dir string) role { return baseRoles[p.origin(dir)] })
	for _, dir := range slices.Sorted(maps.Keys(headRoles)) {
		if headRoles[dir] == library {
			x.demands = append(x.demands, p.ofLibrary(dir, baseRoles[p.origin(dir)])...)
			continue
		}
		c := comparison{pull: p, dir: dir, after: o.stateOf(t, p, p.head, dir, headRoles[dir])}
		c.before = o.stateOf(t, p, p.base, p.origin(dir), baseRoles[p.origin(dir)])
		found := c.demandsAfterMove(baseRoles, headRoles)
		x.demands = append(x.demands, found...)
		if !c.before.equals(c.after) {
			x.changed = append(x.changed, c)
		}
		if len(headRoles) < 10 || len(found) > 0 {
			x.account += fmt.Sprintf("  %s: %v\n    base: %s\n    head: %s\n", dir, found, c.before, c.after)
		}
	}
	x.demands = slices.Concat(x.demands, o.ofStrayLocks(p, headRoles), p.ofSources(), p.ofSumLines())
	x.demands = p.underSettings(x.demands)
	return x
}

// demandsAfterMove allows for both readings of a folder that may or may not count as a moved one.
func (c comparison) demandsAfterMove(baseRoles, headRoles map[string]role) demands {
	found := c.demands()
	if c.before.role == noFolder {
		// Single files may have moved here, and a folder that vanishes may be like this one.
		vanishes := slices.ContainsFunc(slices.Collect(maps.Keys(baseRoles)), func(dir string) bool {
			return headRoles[dir] == noFolder && !slices.ContainsFunc(c.moves, func(m move) bool { return isWithin(dir, m.from) })
		})
		if vanishes {
			return found.atMost(mayFail)
		}
		return found
	}
	if c.origin(c.dir) == c.dir || c.movesUntouched() {
		return found
	}
	c.before = state{lock: noLock}
	c.after.role = c.head.roles(func(string) role { return noFolder })[c.dir]
	var asNew demands
	if c.after.role > library {
		asNew = c.demands()
	}
	if asNew.strongest().force > mustPass {
		found.add(mayFail, "an edited folder moves")
	}
	return found.atMost(max(asNew.strongest().force, mayFail))
}

// movesUntouched reports whether the folder, or the stack that generates it, keeps each byte.
func (c comparison) movesUntouched() bool {
	dir, _, _ := strings.Cut(c.dir, "/"+generatedDir+"/")
	return maps.Equal(c.base.below(c.origin(dir)), c.head.below(dir))
}

func (c comparison) demands() demands {
	found := slices.Concat(c.ofConfiguration(), c.ofEntries(), c.ofGaps())
	if c.before.role == library {
		// Nothing was asked of the folder at the base, so its old faults may count as new.
		asNew := c
		asNew.before = state{lock: noLock}
		found = append(found, asNew.demands().atMost(mayFail)...)
	}
	return append(found, c.ofSums()...)
}

// ofLibrary is for a folder that no engine runs in. What it brings in may be looked at all the same.
func (p pull) ofLibrary(dir string, was role) demands {
	var found demands
	var old []remote
	if was != noFolder {
		old = p.base.reading(p.origin(dir)).remotes
	}
	for _, r := range without(p.head.reading(dir).remotes, old...) {
		if r.content() == nil || p.network.reachOfModule(r) != reachable {
			found.add(mayFail, "a library calls a module that cannot be read")
		}
	}
	return found
}

// ofStrayLocks is for locks beside no judged folder. They are notices, but a new hash may be looked at all the same.
func (o *oracle) ofStrayLocks(p pull, roles map[string]role) demands {
	var found demands
	for name, lock := range p.ignored {
		if lock != p.base[name] || len(p.moves) > 0 {
			found.add(mayFail, "a lock that git ignores is edited")
		}
	}
	for _, name := range only(p.head.names(), isLock) {
		if roles[path.Dir(name)] > library || p.head[name] == p.base[p.origin(name)] {
			continue
		}
		for _, e := range entriesOf(p.head[name]) {
			if len(falseHashes(o.hosts.registry, e)) > 0 || p.network.reachOfProvider(e.Address) != reachable {
				found.add(mayFail, "a stray lock has a hash that cannot be matched")
			}
		}
	}
	return found
}

func (p pull) ofSources() demands {
	var found demands
	if policyOf(p.head).text != onlyAcme.text {
		return nil
	}
	for _, name := range p.head.names() {
		text := p.head[name]
		switch {
		case !strings.Contains(text, outsider):
		case path.Ext(name) == ".tf" && !strings.Contains(text, junk):
			found.add(mustFail, "a provider is outside the sources")
		default:
			found.add(mayFail, "a file that may not be loaded names a provider outside the sources")
		}
	}
	return found
}

// underSettings applies the head's settings, and for trust alarms the stricter of both sides.
func (p pull) underSettings(found demands) demands {
	base, head := policyOf(p.base), policyOf(p.head)
	for i, d := range found {
		silenced := head.silences
		if d.force == mustAlarm {
			silenced = head.silencesAlarms && base.silencesAlarms
		}
		// A sparse checkout may hide anything, but a planted hash must not pass for that.
		if silenced || p.delivery == sparse && d.force != mustAlarm {
			found[i].force = mayFail
		}
	}
	if p.delivery == sparse {
		found.add(mayFail, "a sparse checkout leaves out the locks")
	}
	if len(p.moves) > 0 && (base.selects || head.selects) {
		found.add(mayFail, "a folder moves out of what is skipped")
	}
	return found
}
