package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/report"
)

// outdatedModules gives the newest versions of each module that the repository itself calls.
func (a *Analysis) outdatedModules(ctx context.Context) []report.ModuleStatus {
	calls := slices.DeleteFunc(callsIn(a.facts), func(call rootCall) bool { return !call.InRepository })
	rows := iter.Mapper[rootCall, report.ModuleStatus]{MaxGoroutines: moduleRequests}.Map(calls, func(call *rootCall) report.ModuleStatus {
		versions, err := a.head.session.fetcher.Versions(ctx, *call.Remote)
		return report.ModuleStatus{
			Root: call.root, Source: change.ModuleSource(call.Origin), Version: call.Version, Allowed: versions.Allowed, Newest: versions.Newest, Unknown: err != nil,
		}
	})
	slices.SortFunc(rows, func(a, b report.ModuleStatus) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), a.Source.Compare(b.Source), change.CompareVersions(a.Version, b.Version), cmp.Compare(a.Allowed, b.Allowed))
	})
	return slices.Compact(rows)
}
