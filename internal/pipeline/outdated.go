package pipeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/module"
)

// outdatedModules gives the newest versions of each module that the repository itself calls. One that fails leaves the analysis incomplete.
func (a *Analysis) outdatedModules(ctx context.Context) []report.ModuleStatus {
	calls := slices.DeleteFunc(callsIn(a.facts), func(call rootCall) bool { return !call.InRepository })
	rows := iter.Mapper[rootCall, report.ModuleStatus]{MaxGoroutines: moduleRequests}.Map(calls, func(call *rootCall) report.ModuleStatus {
		versions, err := a.head.session.fetcher.Versions(ctx, *call.Remote)
		return report.ModuleStatus{
			Root: call.root, Source: change.ModuleSource(call.Origin), Version: call.Version, Allowed: versions.Allowed, Newest: versions.Newest, Cause: causeOf(err),
		}
	})
	slices.SortFunc(rows, func(a, b report.ModuleStatus) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), a.Source.Compare(b.Source), change.CompareVersions(a.Version, b.Version), cmp.Compare(a.Allowed, b.Allowed))
	})
	unknown := map[change.Source]bool{}
	for _, row := range rows {
		if row.Cause != "" {
			unknown[row.Source] = true
		}
	}
	if len(unknown) > 0 {
		a.markNotChecked("the newest version of " + english.Plural(len(unknown), "module", "") + " could not be looked up")
	}
	return slices.Compact(rows)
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

// outdatedNotes gives each cause of an unknown newest version once, and says if the known ones may be stale.
func (a *Analysis) outdatedNotes() (notes []string) {
	registry := a.facts.Registry
	if registry.Latest == nil {
		return nil
	}
	causes := map[string]bool{}
	for address := range registry.Latest {
		causes[registry.WhyNoNewest(address)] = true
	}
	for _, row := range a.plan.Before.Coverage {
		causes[registry.WhyNoNewest(row.Provider)] = true
	}
	for _, row := range a.modules {
		causes[row.Cause] = true
	}
	for _, cause := range slices.Sorted(maps.Keys(causes)) {
		switch {
		case cause != "":
			notes = append(notes, "some of the newest versions are unknown: "+cause)
		case a.head.settings.Offline:
			notes = append(notes, "the run is offline, so a registry's newest versions are as the cache last saw them")
		}
	}
	return notes
}
