package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
)

// LookalikeSource is the rule lookalike-source.
var LookalikeSource = Rule{
	ID: "lookalike-source", Severity: Warning, Repair: ByHand,
	Summary: "A host or namespace is one slip away from a better known one.",
	all:     lookalikeSource,
}

func lookalikeSource(r Input) (findings []Finding) {
	var base change.Sources
	if r.Base != nil {
		base = r.Base.Sources
	}
	lookalikes := change.SourcesOf(slices.Concat(r.Locks, r.Libraries, r.Unaffected)).Lookalikes(base)
	if len(lookalikes) == 0 {
		return nil
	}
	for _, use := range r.usesOf(func(source change.Source) bool { return lookalikes[source] != change.Lookalike{} }) {
		f, lookalike := use.finding(), lookalikes[use.source]
		f.Message = fmt.Sprintf("the %s %s comes from %q, which looks like %q", use.source.Kind, use.source.Short(), lookalike.Found, lookalike.Meant)
		f.Details = append(f.Details, "anyone can register such a name; correct it, or add an ignore block if it is meant")
		findings = append(findings, f)
	}
	return findings
}
