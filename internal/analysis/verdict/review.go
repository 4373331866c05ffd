package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// SafeToMerge reports whether the change is a routine upgrade that needs nobody's review.
func (v Verdict) SafeToMerge() bool { return len(v.Review()) == 0 }

// Review lists the reasons why a person should look at the change before it is merged.
func (v Verdict) Review() (reasons []string) {
	if !v.Compared() {
		return []string{"the run has no base to compare with"}
	}
	if code := v.Code(); code != Pass {
		reasons = append(reasons, fmt.Sprintf("the run exits with %d", code))
	}
	if !v.Gaps.Complete() {
		reasons = append(reasons, "not everything was checked")
	}
	if slices.ContainsFunc(v.Findings, func(f rules.Finding) bool { return !f.Existing && f.Severity >= rules.Warning }) {
		reasons = append(reasons, "there is a new error or warning")
	}
	switch {
	case len(v.Dependencies) == 0 && len(v.Asks) > 0:
		return append(reasons, "a constraint changes, and no version")
	case len(v.Dependencies) == 0:
		return append(reasons, "no dependency changes")
	}
	for _, d := range v.Dependencies {
		if concern := concernOf(d.Move); concern != "" {
			reasons = append(reasons, d.Source.Short()+" "+concern)
		}
		if d.MayMisfit {
			reasons = append(reasons, d.Source.Short()+" may break a use that cannot be checked")
		}
	}
	if v.RemovedHashes > 0 {
		reasons = append(reasons, "a version that stays loses hashes")
	}
	if slices.ContainsFunc(v.Dependencies, func(d change.Dependency) bool { return d.Source.Kind == change.EngineKind }) {
		// The edits would call an engine's pin something else than a version.
		return distinct(reasons)
	}
	head := change.InventoryOf(v.Facts.Facts)
	reasons = slices.Concat(reasons, concernsOfEdits(v.Edits, head), v.aheadOfFollowed(head))
	return distinct(reasons)
}

// concernOf says why a move is no routine one, or is empty if it is.
func concernOf(move change.Move) string {
	switch {
	case move.Source.Kind == change.EngineKind:
		return "is the engine, and changes"
	case move.NewContent:
		return "gets other content for the same version"
	case move.Type == change.Hashes:
		return ""
	case move.Type != change.Upgraded:
		return "is " + string(move.Type)
	case move.Step == provider.MajorStep:
		return "takes a major step, to " + move.To
	case module.Origin{Version: move.To}.ParsedVersion().IsPrerelease():
		return "moves to the prerelease " + move.To
	case move.Unread:
		return move.To + " was not read"
	}
	return ""
}

// aheadOfFollowed names the roots that move past what the root that they follow had at the base.
func (v Verdict) aheadOfFollowed(head change.Inventory) (reasons []string) {
	atBase := change.InventoryOf(survey.Facts{Locks: slices.Concat(v.Base.Facts.Followed, v.Base.Facts.Locks)})
	for _, d := range v.Dependencies {
		for _, dir := range d.Roots {
			root := head[dir].Root
			if d.Type != change.Upgraded || root == nil || root.Follows.Dir == "" {
				continue
			}
			tested := atBase[root.Follows.Dir].HighestOf(d.Source)
			if tested != "" && change.CompareVersions(d.To, tested) > 0 && strings.TrimPrefix(d.To, "v") != strings.TrimPrefix(tested, "v") {
				reasons = append(reasons, fmt.Sprintf("%s takes %s %s, and %s had only %s before this change", dir, d.Source.Short(), d.To, root.Follows.Dir, tested))
			}
		}
	}
	return reasons
}

func distinct(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		isRepeat := seen[text]
		seen[text] = true
		return isRepeat
	})
}
