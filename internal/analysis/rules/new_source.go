package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
)

// NewSource is the rule new-source.
var NewSource = Rule{
	ID: "new-source", Severity: Warning, Repair: ByHand,
	Summary:  "A change brings in a host, namespace or git owner that the base uses nowhere.",
	OnChange: true,
	all:      newSource,
}

func newSource(r Input) (findings []Finding) {
	isNew := change.SourcesOf(slices.Concat(r.Locks, r.Libraries)).NewAmong(r.Base.Sources)
	for _, use := range r.usesOf(func(source change.Source) bool { return isNew[source] }) {
		f := use.finding()
		f.Message = fmt.Sprintf("the %s %s comes from %s, which the repository has not used before", use.source.Kind, use.source.Short(), use.source.Publisher())
		f.Details = append(f.Details, "its code will run with your credentials; check that this is the publisher you mean")
		findings = append(findings, f)
	}
	return findings
}
