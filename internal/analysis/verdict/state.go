package verdict

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/provider"
)

// State is how well one folder works on one side of a change. The zero value is a folder with no fault.
type State struct {
	// fails holds the earliest step that fails on each platform.
	fails map[where]rules.Step
	// byEntry is that for each provider's packages alone.
	byEntry map[provider.Address]map[where]rules.Step
	// trust lacks the entries whose hashes are all true, and those that are not there.
	trust map[provider.Address]rules.Trust
}

// where is a platform or, since offline only their number may be known, the nth of those that fail.
type where struct {
	platform provider.Platform
	nth      int
}

// statesOf gives the state of each folder that has a finding.
func statesOf(findings []rules.Finding, folders change.Inventory) map[string]State {
	states := map[string]State{}
	for _, f := range findings {
		if len(f.Effect.Fails) == 0 && f.Effect.Trust == rules.AllTrue {
			continue
		}
		for _, dir := range f.Roots {
			state, known := states[dir]
			if !known {
				state = State{fails: map[where]rules.Step{}, byEntry: map[provider.Address]map[where]rules.Step{}, trust: map[provider.Address]rules.Trust{}}
				states[dir] = state
			}
			state.add(f, folders[dir].Platforms)
		}
	}
	return states
}

func (s State) add(f rules.Finding, wanted []provider.Platform) {
	s.trust[f.Provider] = max(s.trust[f.Provider], f.Effect.Trust)
	if s.byEntry[f.Provider] == nil {
		s.byEntry[f.Provider] = map[where]rules.Step{}
	}
	for _, failure := range f.Effect.Fails {
		named, counted := placesOf(failure, wanted)
		for _, place := range slices.Concat(named, counted) {
			s.fails[place] = max(s.fails[place], failure.Step)
			if len(failure.Platforms)+failure.Unnamed > 0 {
				s.byEntry[f.Provider][place] = max(s.byEntry[f.Provider][place], failure.Step)
			}
		}
	}
}

// ofEntry returns the state as it would be if only one provider's packages could fail.
func (s State) ofEntry(address provider.Address) State {
	s.fails = s.byEntry[address]
	return s
}

// placesOf returns the platforms of a failure by name, and all of them by number.
func placesOf(failure rules.Failure, wanted []provider.Platform) (named, counted []where) {
	platforms := failure.Platforms
	if len(platforms) == 0 && failure.Unnamed == 0 {
		platforms = wanted
	}
	for _, platform := range platforms {
		named = append(named, where{platform: platform})
	}
	for nth := range len(platforms) + failure.Unnamed {
		counted = append(counted, where{nth: nth + 1})
	}
	return named, counted
}

// isWorsenedBy reports whether a finding makes a step fail where it passes in s, or lowers the trust of an entry.
// Steps below least do not count.
func (s State) isWorsenedBy(f rules.Finding, wanted []provider.Platform, least rules.Step) bool {
	// An entry that could not be verified is a gap, not a fault.
	if f.Effect.Trust > max(s.trust[f.Provider], rules.SomeUnverified) {
		return true
	}
	for _, failure := range f.Effect.Fails {
		places, counted := placesOf(failure, wanted)
		if failure.Unnamed > 0 {
			places = append(places, counted...)
		}
		passes := func(place where) bool { return s.fails[place] < failure.Step }
		if failure.Step >= least && slices.ContainsFunc(places, passes) {
			return true
		}
	}
	return false
}
