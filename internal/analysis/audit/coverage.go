package audit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Coverage tells for which platforms one root's lock holds one provider.
type Coverage struct {
	Root     string
	Provider provider.Address
	// Version is zero for a needed provider that is not locked.
	Version provider.Version
	// Newest and NewestAllowed are zero if they were not asked for, or are unknown.
	Newest, NewestAllowed provider.Version
	// Marks has a key for each platform that is wanted in this root. Rows may share one map.
	Marks map[provider.Platform]Mark
}

// Mark is the state of one platform in one entry.
type Mark int

// The marks, from best to worst.
const (
	Covered Mark = iota + 1
	// Unpublished: the release has no build for the platform.
	Unpublished
	// Unknown: the platform's hash could not be learnt.
	Unknown
	Missing
)

func (m Mark) String() string {
	return [...]string{Covered: "covered", Unpublished: "unpublished", Unknown: "unknown", Missing: "missing"}[m]
}

// CoverageOf returns a row for each provider of each folder, sorted by root, then provider. An entry that was only counted has none.
func (r Result) CoverageOf(groups []survey.LockGroup) (all []Coverage) {
	for i := range groups {
		group := &groups[i]
		for _, row := range r.lockCoverage(group) {
			if n := len(all); n > 0 && maps.Equal(all[n-1].Marks, row.Marks) {
				row.Marks = all[n-1].Marks
			}
			if list, listed := r.Latest[row.Provider]; listed {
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

func (r Result) lockCoverage(group *survey.LockGroup) (rows []Coverage) {
	marked := func(mark Mark) map[provider.Platform]Mark {
		marks := map[provider.Platform]Mark{}
		setMarks(marks, group.Platforms, mark)
		return marks
	}
	if !group.Lock.Readable() {
		for _, need := range group.Needs {
			rows = append(rows, Coverage{Provider: need.Address, Marks: marked(Unknown)})
		}
	}
	for _, p := range group.Providers {
		depth, row := r.DepthOf(group, p), Coverage{Provider: p.Address, Version: p.Entry.Version}
		switch {
		case p.Needed() && !group.Lock.Has(p.Address):
			row.Version, row.Marks = provider.Version{}, marked(Missing)
		case depth == Counted:
			continue
		case group.Keeps(p) && depth.asksHost():
			row.Marks = marksOf(r.Of(group, p).Hashes)
		case p.Needed():
			row.Marks = marked(Unknown)
		default:
			continue
		}
		rows = append(rows, row)
	}
	return rows
}

func marksOf(hashes HashAudit) map[provider.Platform]Mark {
	marks := map[provider.Platform]Mark{}
	setMarks(marks, hashes.Covered, Covered)
	setMarks(marks, hashes.Unpublished, Unpublished)
	setMarks(marks, hashes.Undecided, Unknown)
	lacking, _ := hashes.MissingForSure()
	setMarks(marks, lacking, Missing)
	return marks
}

func setMarks(marks map[provider.Platform]Mark, platforms []provider.Platform, mark Mark) {
	for _, platform := range platforms {
		marks[platform] = mark
	}
}
