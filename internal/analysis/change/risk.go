package change

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// NoStep is the MaxStep of a change that moves no version.
const NoStep provider.Step = "none"

// steps runs from the smallest to the largest.
var steps = []provider.Step{NoStep, provider.PatchStep, provider.MinorStep, provider.MajorStep}

// LargerStep returns the larger of two steps, either of which may be empty.
func LargerStep(a, b provider.Step) provider.Step {
	if slices.Index(steps, b) > slices.Index(steps, a) {
		return b
	}
	return a
}

// MaxStep returns the largest step of the change, by which a team can gate a merge. Whatever brings
// in code that no upgrade vouches for is a major one: an addition, a downgrade, another ref, new content, the engine.
func (s Summary) MaxStep() provider.Step {
	largest := NoStep
	for _, d := range s.Dependencies {
		isUnvouched := d.Type == Added || d.Type == Downgraded || d.Type == Repointed
		if isUnvouched || d.NewContent || d.Source.Kind == EngineKind {
			return provider.MajorStep
		}
		largest = LargerStep(largest, d.Step)
	}
	return largest
}

// rank is lowest for the riskiest.
func (d Dependency) rank() int {
	return slices.Index([]bool{
		d.Lookalike != Lookalike{}, d.NewContent, d.NewPublisher, d.Type == Downgraded, d.Type == Repointed,
		d.Step == provider.MajorStep, d.Type == Added, d.Step == provider.MinorStep, d.Step == provider.PatchStep, d.Type == Removed, true,
	}, true)
}

func byRisk(a, b Dependency) int {
	return cmp.Or(
		cmp.Compare(a.rank(), b.rank()), a.Source.Compare(b.Source), cmp.Compare(a.Type, b.Type),
		CompareVersions(a.To, b.To), CompareVersions(a.From, b.From),
	)
}

// CompareVersions orders the texts of a Move: versions by precedence, after the refs that are none.
func CompareVersions(a, b string) int {
	return cmp.Or(module.Origin{Version: a}.ParsedVersion().Compare(module.Origin{Version: b}.ParsedVersion()), cmp.Compare(a, b))
}
