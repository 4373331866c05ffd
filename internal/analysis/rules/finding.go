// Package rules turns the facts of one side of a change into findings. A rule is a pure function: it
// never looks anything up, and never decides whether a finding is old.
package rules

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Finding is one thing to tell the user. Its texts may quote the repository or
// a registry, so whatever shows them must escape them.
type Finding struct {
	Rule     ID
	Severity Severity
	// Message is one line. Details are further lines: the consequence and the next step.
	Message string
	Details []string
	// Roots are the folders that it concerns, sorted.
	Roots []string
	// Pos is the line to change. It is zero for a finding with no place, such as an unreachable host.
	Pos syntax.Pos
	// Quote is the text of that line, where there is one to show.
	Quote   string
	Related []Related

	Provider  provider.Address
	Version   provider.Version
	Platforms []provider.Platform
	// Shortfall is how many more platforms are known to be missing, by count alone.
	Shortfall int
	// Subject tells apart findings of one rule that the root and provider do
	// not, such as two unread modules. It never depends on a line number.
	Subject string

	// Common is what reports join findings by, if it is set. Otherwise they join those with one message.
	Common Common
	// Urgent is set for a finding that matters more than others of its severity, and says why in a few words.
	Urgent string

	// Fixable says that fix, with this run's options, removes the finding.
	Fixable bool
	// Advised is the command that should remove a finding which is not Fixable: fix with an option, or with the network.
	Advised string
	// Existing says that the base of the change has the finding too.
	Existing bool

	Effect Effect
}

// Common is what findings share that differ in their provider, version or root.
type Common struct {
	// Many follows their count, as in "3 entries lack a platform".
	Many string
	// Remedy tells apart those that call for different things.
	Remedy string
}

// IsAlarm reports whether the finding is one that a change cannot silence for itself.
// An edit that the run cannot even read could be any alarm.
func (f Finding) IsAlarm() bool {
	return f.Rule.Rule().Kind == Alarm || f.Effect.Gap != nil && f.Effect.Gap.Kind == gap.LeftOut
}

// maxRelated bounds the places that a finding cites where there may be very many.
const maxRelated = 10

// Related is another place that explains a finding.
type Related struct {
	Pos     syntax.Pos
	Message string
}

// ByPlace orders findings as a reader of the repository meets them.
func ByPlace(a, b Finding) int {
	return cmp.Or(
		a.Pos.Compare(b.Pos),
		cmp.Compare(b.Severity, a.Severity),
		cmp.Compare(a.Rule, b.Rule),
		a.Provider.Compare(b.Provider),
		cmp.Compare(a.Message, b.Message),
		slices.Compare(a.Roots, b.Roots),
	)
}

// ByImportance puts the findings that matter most first: by severity, then the urgent
// ones, then by the rule's rank, then by the number of roots concerned.
func ByImportance(a, b Finding) int {
	order := cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.Urgent, a.Urgent))
	switch {
	case order != 0:
		return order
	case a.Rule != b.Rule:
		return cmp.Compare(a.Rule.rank(), b.Rule.rank())
	}
	return cmp.Or(cmp.Compare(len(b.Roots), len(a.Roots)), ByPlace(a, b))
}
