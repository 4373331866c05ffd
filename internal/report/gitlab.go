package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// gitlabItem is what GitLab calls a degradation. Its parser stops without a word at the first that lacks a field.
type gitlabItem struct {
	Description string         `json:"description"`
	CheckName   string         `json:"check_name"`
	Fingerprint string         `json:"fingerprint"`
	Severity    gitlabSeverity `json:"severity"`
	Location    gitlabLocation `json:"location"`
}

type gitlabLocation struct {
	Path  string `json:"path"`
	Lines struct {
		Begin int `json:"begin"`
	} `json:"lines"`
}

type gitlabSeverity string

const (
	gitlabInfo     gitlabSeverity = "info"
	gitlabMinor    gitlabSeverity = "minor"
	gitlabMajor    gitlabSeverity = "major"
	gitlabCritical gitlabSeverity = "critical"
)

// GitLab writes the findings as a Code Quality report. GitLab calls whatever a report lacks
// fixed, and the format has no status, so each cause of an incomplete run is an item too.
func GitLab(w io.Writer, r Report) error {
	places := rootPlacesOf(r)
	wholeRun := places.of(rules.Finding{Roots: each(r.Roots, func(root discover.Root) string { return root.Path })})
	items := each(r.Gaps.Lines(), func(cause string) gitlabItem {
		return gitlabItem{
			Description: safetext.Visible("not everything was checked, so a finding that seems fixed may remain: " + cause),
			CheckName:   "incomplete", Fingerprint: digest(cause), Severity: gitlabMajor, Location: gitlabLocationAt(wholeRun),
		}
	})
	for _, f := range slices.SortedStableFunc(slices.Values(r.shown()), rules.ByPlace) {
		items = append(items, gitlabItem{
			Description: safetext.Visible(strings.Join(append([]string{f.Message}, Explanation(f)...), "; ")),
			CheckName:   string(f.Rule),
			Fingerprint: fingerprintOf(f),
			Severity:    [...]gitlabSeverity{rules.Notice: gitlabInfo, rules.Warning: gitlabMinor, rules.Error: gitlabCritical}[f.Severity],
			Location:    gitlabLocationAt(cmp.Or(places.of(f), wholeRun)),
		})
	}
	// GitLab keeps only one of the items that share a fingerprint.
	seen := map[string]int{}
	for i, item := range items {
		seen[item.Fingerprint]++
		items[i].Fingerprint = fmt.Sprintf("%s:%d", item.Fingerprint, seen[item.Fingerprint])
	}
	return writeJSON(w, items)
}

// gitlabLocationAt puts what has no place at all on the file that starts the job.
func gitlabLocationAt(pos syntax.Pos) (location gitlabLocation) {
	location.Path, location.Lines.Begin = cmp.Or(pos.File, ".gitlab-ci.yml"), max(pos.Line, 1)
	return location
}
