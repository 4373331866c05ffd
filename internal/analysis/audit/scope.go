package audit

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Depth says how much is learnt of one provider of one lock.
type Depth int

// The depths.
const (
	// Counted: no host is asked, and the entry's hashes are only counted.
	Counted Depth = iota
	// Skipped: nothing is said of it, since nothing depends on it, or not until its move is known.
	Skipped
	// Forbidden: the user's policy forbids the provider, so its host is not asked.
	Forbidden
	// Denied: the policy forbids its version, so its host is asked only for others.
	Denied
	// Described: its release is looked up, but no package.
	Described
	// Proposed: it is a release that fix would lock. Only a run that writes it downloads its packages.
	Proposed
	// Outgoing: the entry is to be replaced. Packages are downloaded only where a hash may be false or may be lost.
	Outgoing
	// Added: the wanted platforms are checked, and each hash that the change adds is matched.
	Added
	// Whole: the wanted platforms are checked, and every h1 is matched.
	Whole
)

func (d Depth) asksHost() bool { return d >= Described }

// IsSilent reports whether nothing is said of an entry's hashes, not even their number.
func (d Depth) IsSilent() bool { return d != Counted && !d.asksHost() }

// Policy is what the user's settings keep from being looked up.
type Policy interface {
	// ForbidsLookup reports whether the folders may not use a release; with no version, whether they may use none.
	ForbidsLookup(dirs []string, id provider.ReleaseID) bool
	// ReportsUnused reports whether an entry that the folders do not need is a finding.
	ReportsUnused(dirs []string, address provider.Address) bool
}

// Scope is what a run is to find out.
type Scope struct {
	Verify Verify
	// Compared says that the run has a base.
	Compared bool
	// Permit says where providers are asked to go, and which of the faults that a change leaves alone must be known exactly.
	Permit permit.Permit
	// Repair says that fix may write what is learnt.
	Repair bool
	// Policy may be nil.
	Policy Policy
}

// OnlyTargets reports whether nothing matters but what the user names. A run with a base is a gate, and checks all that the change touches.
func (s Scope) OnlyTargets() bool { return s.Repair && !s.Compared && s.Permit.Intent.Goal.IsNarrow() }

// Question asks about one provider of one lock.
type Question struct {
	Group *survey.LockGroup
	survey.Provider
	Depth Depth
	// Target is where the user asks the provider to go, or nil.
	Target *permit.Target
	// Kept are the platforms that the entry is to cover besides the group's.
	Kept []provider.Platform
	// Written says that fix may write the entry.
	Written bool
	ofBase  bool
}

// IsLeftAlone reports whether neither the change nor the user bears on the provider.
func (q Question) IsLeftAlone() bool { return q.LeftAlone && q.Target == nil }

// About returns the question for an entry that stays as it is.
func (s Scope) About(group *survey.LockGroup, p survey.Provider) Question {
	q := Question{Group: group, Provider: p, Depth: Whole, Target: s.Permit.Targets(group)[p.Address]}
	q.Written = s.Repair && s.Permit.Ask(permit.RepairOf(group, p)).Granted
	if s.Compared && s.Verify != VerifyAll {
		q.Depth = Added
	}
	switch {
	case s.forbids(group, provider.ReleaseID{Address: p.Address}):
		q.Depth = Forbidden
	case !p.Version.IsZero() && s.forbids(group, p.Release()):
		q.Depth = Denied
	}
	return q
}

func (s Scope) forbids(group *survey.LockGroup, id provider.ReleaseID) bool {
	return s.Policy != nil && s.Policy.ForbidsLookup(group.Dirs, id)
}

func (s Scope) askedAtHead(groups []survey.LockGroup) (questions []Question) {
	for i := range groups {
		for _, p := range groups[i].Providers {
			q := s.About(&groups[i], p)
			if q.Depth.asksHost() {
				q.Depth = s.depthOf(q)
			}
			if q.Depth != Counted {
				questions = append(questions, q)
			}
		}
	}
	return questions
}

// depthOf lessens the depth of a question wherever the result does not need all of it.
func (s Scope) depthOf(q Question) Depth {
	group, p := q.Group, q.Provider
	switch {
	case s.OnlyTargets() && !s.Permit.Concerns(group, p.Address), s.prunes(q):
		return Skipped
	case p.Fit == survey.Misplaced && len(p.AddedHashes()) == 0:
		// The other engine's registry is not asked on this engine's behalf.
		return Skipped
	case s.spares(q):
		return Counted
	case !p.HasEntry():
		return Described
	case q.Target != nil && s.Repair && p.Fit == survey.Fits:
		return Skipped
	case !group.Keeps(p) && p.Fit != survey.Seeded:
		return Outgoing
	}
	return q.Depth
}

func (s Scope) prunes(q Question) bool {
	if !s.Repair || q.Fit != survey.Unneeded || s.Policy == nil {
		return false
	}
	drop := permit.Edit{Act: permit.Drop, Group: q.Group, Provider: q.Address}
	return s.Permit.Ask(drop).Granted && s.Policy.ReportsUnused(q.Group.Dirs, q.Address)
}

// spares reports whether no host can tell anything that matters. A change cannot worsen what it leaves alone,
// and without a change, a folder that may be a mere example gets no lock.
func (s Scope) spares(q Question) bool {
	group := q.Group
	isExample := group.IsDoubtful() && !group.Lock.Exists() && q.Target == nil
	if !q.IsLeftAlone() {
		return isExample && !s.Compared
	}
	return isExample || s.Verify != VerifyAll && !s.mendsOld(q)
}

// mendsOld reports whether the lock itself shows a fault that this run is to mend, however old it is.
func (s Scope) mendsOld(q Question) bool {
	repair := permit.RepairOf(q.Group, q.Provider)
	looksWhole := repair.Act == permit.AddPlatforms && q.Entry.CountH1() >= len(q.Group.Platforms) && hasZH(q.Entry)
	return !looksWhole && s.Permit.On(permit.AllOld).Ask(repair).Granted
}

// askedAtBase asks about the base's side of each provider that is looked up at the head.
func (s Scope) askedAtBase(groups []survey.LockGroup, head []Question) (questions []Question) {
	if len(groups) == 0 {
		return nil
	}
	asked := map[use]bool{}
	for _, q := range head {
		// The entry of a provider that is to move is looked up once its move is known.
		isDeferred := q.Depth == Skipped && q.Target != nil
		for _, dir := range q.Group.Dirs {
			asked[use{dir, q.Address}] = q.Depth.asksHost() || isDeferred
		}
	}
	for i := range groups {
		for _, p := range groups[i].Providers {
			q := Question{Group: &groups[i], Provider: p, ofBase: true}
			switch {
			case s.forbids(q.Group, provider.ReleaseID{Address: p.Address}):
				q.Depth = Forbidden
			case p.Fit == survey.Misplaced:
				q.Depth = Skipped
			case slices.ContainsFunc(q.Group.Dirs, func(dir string) bool { return asked[use{dir, p.Address}] }):
				q.Depth = Described
			}
			if q.Depth != Counted {
				questions = append(questions, q)
			}
		}
	}
	return questions
}

// use is one provider of one folder.
type use struct {
	dir     string
	address provider.Address
}

// behindFaults asks for the packages of the base's entries wherever the head's have a fault, which may be an old one.
func (r Result) behindFaults(head, base []Question) (questions []Question) {
	if len(base) == 0 {
		return nil
	}
	faulty := map[use]bool{}
	for _, q := range head {
		if q.Depth >= Added && r.Of(q.Group, q.Provider).hasFault() {
			for _, dir := range q.Group.Dirs {
				faulty[use{dir, q.Address}] = true
			}
		}
	}
	for _, q := range base {
		isBehind := slices.ContainsFunc(q.Group.Dirs, func(dir string) bool { return faulty[use{dir, q.Address}] })
		if isBehind && q.Depth == Described && q.HasEntry() {
			q.Depth = Added
			questions = append(questions, q)
		}
	}
	return questions
}
