package pipeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/module"
)

// withNewest returns the result with the newest version of each provider, and of each module that the repository itself calls.
func (r Result) withNewest(ctx context.Context) *Result {
	facts := r.found.Facts
	facts.Audits = r.auditor(r.wish).WithLatest(ctx, facts.Audits, facts.Locks)
	modules, gaps := r.head.session.newestModules(ctx, facts.Locks)
	r.modules, r.found.Facts = modules, facts
	r.found.Gaps = slices.Concat(r.found.Gaps, gap.InNewest(facts.Audits), gaps)
	return &r
}

func (s *Session) newestModules(ctx context.Context, groups []survey.LockGroup) (_ []report.ModuleStatus, gaps gap.List) {
	calls := slices.DeleteFunc(callsIn(groups), func(call rootCall) bool { return !call.InRepository })
	rows := iter.Mapper[rootCall, report.ModuleStatus]{MaxGoroutines: moduleRequests}.Map(calls, func(call *rootCall) report.ModuleStatus {
		versions, err := s.fetcher.Versions(ctx, *call.Remote)
		return report.ModuleStatus{
			Root: call.root, Source: change.ModuleSource(call.Origin), Version: call.Version, Allowed: versions.Allowed, Newest: versions.Newest, Cause: causeOf(err),
		}
	})
	slices.SortFunc(rows, func(a, b report.ModuleStatus) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), a.Source.Compare(b.Source), change.CompareVersions(a.Version, b.Version), cmp.Compare(a.Allowed, b.Allowed))
	})
	for _, row := range rows {
		if row.Cause != "" {
			gaps = append(gaps, gap.Gap{Kind: gap.NewestModule, Subject: row.Source.String()})
		}
	}
	return slices.Compact(rows), gaps
}

// causeOf words the failure of a module's host, with the next step. It is empty for nil.
func causeOf(err error) string {
	var failure *module.FetchError
	switch {
	case err == nil:
		return ""
	case errors.As(err, &failure) && failure.Hint != "":
		return failure.Cause + "; " + failure.Hint
	}
	return err.Error()
}

// notesOnNewest gives each cause of an unknown newest version once, and says if the known ones may be stale.
func (r *Result) notesOnNewest(shown report.Report) (notes []string) {
	registry := shown.Facts.Audits
	if registry.Latest == nil {
		return nil
	}
	causes := map[string]bool{}
	for address := range registry.Latest {
		causes[registry.WhyNoNewest(address)] = true
	}
	for _, row := range shown.Coverage {
		causes[registry.WhyNoNewest(row.Provider)] = true
	}
	for _, row := range r.modules {
		causes[row.Cause] = true
	}
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		switch {
		case cause != "":
			notes = append(notes, "some of the newest versions are unknown: "+cause)
		case r.head.settings.Offline:
			notes = append(notes, "the run is offline, so a registry's newest versions are as the cache last saw them")
		}
	}
	return notes
}
