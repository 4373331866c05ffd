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
	// byPart is that for each provider's packages alone and, under the zero address, for what concerns no provider.
	byPart map[provider.Address]map[where]rules.Step
	// trust lacks the dependencies whose hashes are all true, and those that are not there.
	trust map[dependency]rules.Trust
	// discords holds the ways in which it disagrees with its engine.
	discords map[rules.Discord]bool
}

// dependency is a provider or a module's package.
type dependency struct {
	provider provider.Address
	module   string
}

func dependencyOf(f rules.Finding) dependency {
	if f.Provider.IsZero() {
		return dependency{module: f.Subject}
	}
	return dependency{provider: f.Provider}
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
		if len(f.Effect.Fails) == 0 && f.Effect.Trust == rules.AllTrue && f.Effect.Discord == 0 {
			continue
		}
		for _, dir := range f.Roots {
			state, known := states[dir]
			if !known {
				state = State{
					fails: map[where]rules.Step{}, byPart: map[provider.Address]map[where]rules.Step{},
					trust: map[dependency]rules.Trust{}, discords: map[rules.Discord]bool{},
				}
				states[dir] = state
			}
			state.add(f, folders[dir].Platforms)
		}
	}
	return states
}

func (s State) add(f rules.Finding, wanted []provider.Platform) {
	s.trust[dependencyOf(f)] = max(s.trust[dependencyOf(f)], f.Effect.Trust)
	s.discords[f.Effect.Discord] = true
	if s.byPart[f.Provider] == nil {
		s.byPart[f.Provider] = map[where]rules.Step{}
	}
	for _, failure := range f.Effect.Fails {
		named, counted := placesOf(failure, wanted)
		for _, place := range slices.Concat(named, counted) {
			s.fails[place] = max(s.fails[place], failure.Step)
			if len(failure.Platforms)+failure.Unnamed > 0 || f.Provider.IsZero() {
				s.byPart[f.Provider][place] = max(s.byPart[f.Provider][place], failure.Step)
			}
		}
	}
}

// ofPart returns the state as it would be if only one part could fail.
func (s State) ofPart(address provider.Address) State {
	s.fails = s.byPart[address]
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

// losesTrustBy reports whether a finding lowers the trust of a dependency. One that could not be verified is a gap, not a fault.
func (s State) losesTrustBy(f rules.Finding) bool {
	return f.Effect.Trust > max(s.trust[dependencyOf(f)], rules.SomeUnverified)
}

// isBrokenBy reports whether a finding makes a step fail where it passes in s. Steps below least do not count.
// A new discord counts like the last step.
func (s State) isBrokenBy(f rules.Finding, wanted []provider.Platform, least rules.Step) bool {
	if f.Effect.Discord != 0 && !s.discords[f.Effect.Discord] && least == rules.Validate {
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
