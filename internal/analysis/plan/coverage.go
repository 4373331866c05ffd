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
	for _, site := range facts.Sites {
		for _, row := range siteCoverage(site, facts.Registry) {
			if n := len(all); n > 0 && maps.Equal(all[n-1].Marks, row.Marks) {
				row.Marks = all[n-1].Marks
			}
			for _, row.Root = range site.Dirs {
				all = append(all, row)
			}
		}
	}
	slices.SortFunc(all, func(a, b Coverage) int { return cmp.Or(cmp.Compare(a.Root, b.Root), a.Provider.Compare(b.Provider)) })
	return all
}

func siteCoverage(site survey.Site, known survey.Knowledge) []Coverage {
	var rows []Coverage
	judged := map[provider.Address]bool{}
	for _, c := range site.Choices {
		if c.Origin == survey.Locked && c.Judged() {
			judged[c.Address] = true
			rows = append(rows, Coverage{Provider: c.Address, Version: c.Version, Marks: marksOf(known.Standing(site, c))})
		}
	}
	borrows := slices.ContainsFunc(site.Roots, func(r survey.Root) bool { return r.Borrows })
	for _, need := range site.Needs {
		if judged[need.Address] || borrows {
			continue
		}
		row := Coverage{Provider: need.Address, Marks: map[provider.Platform]Mark{}}
		mark := Missing
		if entries := site.Lock.Find(need.Address); len(entries) > 0 {
			row.Version, mark = entries[len(entries)-1].Version, Unknown
		} else if !site.Lock.Readable() {
			mark = Unknown
		}
		setMarks(row.Marks, site.Platforms, mark)
		rows = append(rows, row)
	}
	return rows
}

func marksOf(standing survey.Standing) map[provider.Platform]Mark {
	marks := map[provider.Platform]Mark{}
	setMarks(marks, standing.Covered, Covered)
	setMarks(marks, standing.Unpublished, Unpublished)
	setMarks(marks, standing.Undecided, Unknown)
	lacking, _ := standing.Lacking()
	setMarks(marks, lacking, Missing)
	return marks
}

func setMarks(marks map[provider.Platform]Mark, platforms []provider.Platform, mark Mark) {
	for _, platform := range platforms {
		marks[platform] = mark
	}
}
