package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

func coverageOf(facts survey.Facts) []Coverage {
	var all []Coverage
	for _, group := range facts.Locks {
		for _, row := range lockCoverage(group, facts.Registry) {
			if n := len(all); n > 0 && maps.Equal(all[n-1].Marks, row.Marks) {
				row.Marks = all[n-1].Marks
			}
			if list, listed := facts.Registry.Latest[row.Provider]; listed {
				row.Newest, _ = provider.Constraints{}.Newest(list.Versions())
				if need, needed := group.Need(row.Provider); needed && group.CanChoose() {
					row.NewestAllowed, _ = need.Constraints.Newest(list.Versions())
				}
			}
			for _, row.Root = range group.Dirs {
				all = append(all, row)
			}
		}
	}
	slices.SortFunc(all, func(a, b Coverage) int { return cmp.Or(cmp.Compare(a.Root, b.Root), a.Provider.Compare(b.Provider)) })
	return all
}

func lockCoverage(group survey.LockGroup, registry survey.RegistryFacts) []Coverage {
	var rows []Coverage
	judged := map[provider.Address]bool{}
	for _, sel := range group.Selections {
		if sel.Origin == survey.Locked && sel.HasHashes() {
			judged[sel.Address] = true
			if !registry.IsSpared(group, sel) {
				rows = append(rows, Coverage{Provider: sel.Address, Version: sel.Version, Marks: marksOf(registry.Audit(group, sel))})
			}
		}
	}
	usesSeed := slices.ContainsFunc(group.Roots, func(r survey.Root) bool { return r.UsesSeed })
	for _, need := range group.Needs {
		if judged[need.Address] || usesSeed {
			continue
		}
		row := Coverage{Provider: need.Address, Marks: map[provider.Platform]Mark{}}
		mark := Missing
		if entries := group.Lock.Find(need.Address); len(entries) > 0 {
			row.Version, mark = entries[len(entries)-1].Version, Unknown
		} else if !group.Lock.Readable() {
			mark = Unknown
		}
		setMarks(row.Marks, group.Platforms, mark)
		rows = append(rows, row)
	}
	return rows
}

func marksOf(audit survey.HashAudit) map[provider.Platform]Mark {
	marks := map[provider.Platform]Mark{}
	setMarks(marks, audit.Covered, Covered)
	setMarks(marks, audit.Unpublished, Unpublished)
	setMarks(marks, audit.Undecided, Unknown)
	lacking, _ := audit.MissingForSure()
	setMarks(marks, lacking, Missing)
	return marks
}

func setMarks(marks map[provider.Platform]Mark, platforms []provider.Platform, mark Mark) {
	for _, platform := range platforms {
		marks[platform] = mark
	}
}
