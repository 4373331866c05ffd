package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Join makes one finding of those that have one cause, and sorts them by place. It keeps new findings apart from existing ones.
func Join(findings []Finding) []Finding {
	type blocker struct {
		rule     ID
		kind     gap.Kind
		host     string
		severity Severity
		existing bool
	}
	var apart []Finding
	blocked := map[blocker][]Finding{}
	for _, f := range findings {
		g := f.Effect.Gap
		if g == nil || g.Host == "" {
			apart = append(apart, f)
			continue
		}
		key := blocker{f.Rule, g.Kind, g.Host, f.Severity, f.Existing}
		blocked[key] = append(blocked[key], f)
	}
	for _, parts := range blocked {
		apart = append(apart, joinGaps(parts))
	}
	return joinByPlace(apart)
}

// joinByPlace makes one finding of those that differ only in their roots.
func joinByPlace(findings []Finding) []Finding {
	type cause struct {
		rule             ID
		pos              syntax.Pos
		message, subject string
		provider         provider.Address
		existing         bool
	}
	var joined []Finding
	places := map[cause]int{}
	for _, f := range findings {
		key := cause{f.Rule, syntax.Pos{File: f.Pos.File, Line: f.Pos.Line}, f.Message, f.Subject, f.Provider, f.Existing}
		i, seen := places[key]
		if !seen {
			places[key] = len(joined)
			f.Roots = slices.Clone(f.Roots)
			joined = append(joined, f)
			continue
		}
		joined[i].Roots = append(joined[i].Roots, f.Roots...)
		joined[i].Severity = max(joined[i].Severity, f.Severity)
	}
	for i := range joined {
		slices.Sort(joined[i].Roots)
		joined[i].Roots = slices.Compact(joined[i].Roots)
	}
	slices.SortFunc(joined, ByPlace)
	return joined
}

// joinGaps words all that one host, or one other cause, has kept from us.
func joinGaps(parts []Finding) Finding {
	if parts[0].Effect.Gap.IsUnread() {
		return joinUnread(joinByPlace(parts))
	}
	f, gaps := parts[0], make(gap.List, len(parts))
	f.Roots, f.Provider, f.Version = nil, provider.Address{}, provider.Version{}
	for i, part := range parts {
		f.Roots, gaps[i] = append(f.Roots, part.Roots...), *part.Effect.Gap
	}
	switch gaps[0].Kind {
	case gap.Date:
		return undatedReleases(f, gaps)
	case gap.Package:
		return uncheckedPackages(f, gaps)
	}
	return uncheckedProviders(f, gaps)
}
