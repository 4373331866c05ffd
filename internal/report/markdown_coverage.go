package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// rootMarks is a root's worst mark on each platform.
type rootMarks struct {
	root  string
	marks map[provider.Platform]audit.Mark
	worst audit.Mark
	// lacking names the providers that are not covered everywhere.
	lacking []string
}

// coverageSections gives the root by platform table, with the worst roots first.
func coverageSections(coverage []audit.Coverage) []mdSection {
	roots, platforms := marksByRoot(coverage)
	if len(platforms) == 0 {
		return nil
	}
	slices.SortStableFunc(roots, func(a, b rootMarks) int { return cmp.Compare(b.worst, a.worst) })
	withGaps := roots[0].worst > audit.Covered
	titles, rule := []string{"Root"}, "|:-|"
	for _, platform := range platforms {
		titles, rule = append(titles, mdProse(platform.String())), rule+":-:|"
	}
	if withGaps {
		titles, rule = append(titles, "Not covered"), rule+":-|"
	}
	section := mdSection{heading: "Platforms", head: mdRow(titles...) + rule + "\n"}
	complete, unchecked, used := 0, 0, map[audit.Mark]bool{}
	for _, root := range roots {
		cells := []string{mdCode(root.root)}
		for _, platform := range platforms {
			icon, _ := markIcon(root.marks[platform])
			cells = append(cells, icon)
			used[root.marks[platform]] = true
		}
		if withGaps {
			cells = append(cells, mdProse(safetext.List(root.lacking, 3)))
		}
		switch {
		case root.worst <= audit.Covered:
			complete++
		case root.worst == audit.Unknown:
			unchecked++
		}
		section.rows = append(section.rows, mdRow(cells...))
	}
	label := coverageLabel(complete, unchecked, len(roots))
	if !withGaps {
		section.fold = label
		return []mdSection{section}
	}
	var legend []string
	for _, mark := range slices.Sorted(maps.Keys(used)) {
		icon, meaning := markIcon(mark)
		legend = append(legend, icon+" "+meaning)
	}
	section.legend = "<sub>" + strings.Join(legend, " &nbsp; ") + "</sub>"
	return []mdSection{section.foldIfLong(label)}
}

// coverageLabel does not count a root that was not checked as one that lacks a platform.
func coverageLabel(complete, unchecked, all int) string {
	label := fmt.Sprintf("%s of %s locked for every wanted platform", thousands(complete), english.Plural(all-unchecked, "root", ""))
	switch unchecked {
	case 0:
		return label
	case all:
		return "The platforms of " + english.Plural(all, "root", "") + " were not checked"
	}
	return label + "; " + thousands(unchecked) + " more not checked"
}

func marksByRoot(coverage []audit.Coverage) ([]rootMarks, []provider.Platform) {
	var roots []rootMarks
	platforms := map[provider.Platform]bool{}
	for _, entry := range coverage {
		if len(roots) == 0 || roots[len(roots)-1].root != entry.Root {
			roots = append(roots, rootMarks{root: entry.Root, marks: map[provider.Platform]audit.Mark{}})
		}
		root, worst := &roots[len(roots)-1], audit.Covered
		for platform, mark := range entry.Marks {
			platforms[platform] = true
			root.marks[platform] = max(root.marks[platform], mark)
			worst = max(worst, mark)
		}
		root.worst = max(root.worst, worst)
		if worst > audit.Covered && worst != audit.Unknown {
			root.lacking = append(root.lacking, entry.Provider.Short())
		}
	}
	return roots, slices.SortedFunc(maps.Keys(platforms), provider.Platform.Compare)
}

func markIcon(mark audit.Mark) (icon, meaning string) {
	switch mark {
	case audit.Covered:
		return "✅", "locked"
	case audit.Unpublished:
		return "➖", "not published"
	case audit.Unknown:
		return "❔", "not checked"
	case audit.Missing:
		return "❌", "missing"
	}
	return "·", "not wanted in this root"
}
