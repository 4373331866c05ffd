package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Loss is a repair of an earlier run that the Changes lack, though it may still be needed.
type Loss struct {
	Path string
	// Cause says why this run cannot tell that the repair is outdated.
	Cause string
}

// WouldLose returns the first of an earlier run's repairs that the Changes may not take the place of.
// Only a complete run may drop a file, and only one that knows all about a file's own roots may give it other content.
func (r *Result) WouldLose(earlier []plan.Change) (Loss, bool) {
	planned := plan.ContentsOf(r.Changes())
	incomplete := whyInDoubt(r.proof.Gaps, r.facts.Locks)
	for _, repair := range earlier {
		// An absent file differs from any repair.
		present, _ := r.head.snapshot.ReadFile(repair.Path)
		result, replaced := planned[repair.Path]
		if !replaced {
			result = present
		}
		var cause string
		switch {
		case bytes.Equal(repair.After, present), bytes.Equal(repair.After, result):
		case !replaced && incomplete != "":
			cause = incomplete
		case repair.Path == r.facts.Sums.Path:
			cause = r.doubtAboutSums(repair, result, incomplete)
		default:
			cause = r.doubtAboutFile(repair, result)
		}
		if cause != "" {
			return Loss{Path: repair.Path, Cause: cause}, true
		}
	}
	return Loss{}, false
}

// doubtAboutSums goes line by line, since the file belongs to all roots: one unread root must not keep it from growing.
func (r *Result) doubtAboutSums(repair plan.Change, result []byte, incomplete string) string {
	before, proposed, now := sumfile.Parse(repair.Before), sumfile.Parse(repair.After), sumfile.Parse(result)
	if now.Version < proposed.Version && incomplete != "" {
		return incomplete
	}
	for _, line := range slices.Concat(proposed.Entries, before.Entries) {
		was, _ := before.Find(line.Key)
		wanted, _ := proposed.Find(line.Key)
		is, _ := now.Find(line.Key)
		present, _ := r.facts.Sums.Find(line.Key)
		switch {
		case wanted.Content == was.Content, wanted.Content == is.Content:
		case incomplete != "":
			return incomplete
		case wanted.Sum != "" && is.Sum != "" && is.Content != present.Content && !is.Agrees(wanted):
			return fmt.Sprintf("%s now has other content than when its line was proposed", line.Name())
		}
	}
	return ""
}

// doubtAboutFile says what is unknown or still wrong in the roots that use a lock or read a file of configuration.
func (r *Result) doubtAboutFile(repair plan.Change, result []byte) (cause string) {
	for _, group := range r.facts.Locks {
		reads := func(root survey.Root) bool {
			dir := path.Dir(repair.Path)
			return root.Path == dir || slices.Contains(root.Tree.Reads, dir) || slices.Contains(root.Tree.Reads, repair.Path)
		}
		switch {
		case group.Lock.Path == repair.Path:
			return cmp.Or(r.unknownOf(group), r.unrepairedIn(group, lostEntries(repair, result)))
		case cause == "" && path.Base(repair.Path) != lockfile.Name && slices.ContainsFunc(group.Roots, reads):
			cause = r.unknownOf(group)
		}
	}
	return cause
}

// whyInDoubt says what is unknown about some locks, or "" if nothing is. No assumption of the user's covers an outage here.
func whyInDoubt(gaps gap.List, groups []survey.LockGroup) string {
	metOutage := func(group survey.LockGroup) bool { return slices.ContainsFunc(group.Roots, survey.Root.MetOutage) }
	if gaps.Complete() && slices.ContainsFunc(groups, metOutage) {
		return "a host did not answer"
	}
	return strings.Join(gaps.Lines(), " and ")
}

// unknownOf says what the run could not learn about a lock's roots, or "" if there is nothing.
func (r *Result) unknownOf(group survey.LockGroup) string {
	return whyInDoubt(r.found.Gaps.In(group.Dirs), []survey.LockGroup{group})
}

// lostEntries returns the providers whose entry a repair of a lock changes, and of which result lacks the version or a hash.
func lostEntries(repair plan.Change, result []byte) (lost []provider.Address) {
	before, now := lockfile.Parse(repair.Before), lockfile.Parse(result)
	for _, entry := range lockfile.Parse(repair.After).Entries {
		holds := func(other lockfile.Entry) bool {
			lacks := func(hash provider.Hash) bool { return !slices.Contains(other.Hashes, hash) }
			return other.Version == entry.Version && !slices.ContainsFunc(entry.Hashes, lacks)
		}
		if !slices.ContainsFunc(before.Find(entry.Address), holds) && !slices.ContainsFunc(now.Find(entry.Address), holds) {
			lost = append(lost, entry.Address)
		}
	}
	return lost
}

// unrepairedIn names a finding that the plan leaves for one of a lock's providers, and that makes init fail.
// It guards against a reply that is well-formed but lacks a version or a platform.
func (r *Result) unrepairedIn(group survey.LockGroup, providers []provider.Address) string {
	for _, f := range r.proof.Findings {
		fails := max(f.Severity, f.Rule.Rule().Severity) == rules.Error || f.Rule == rules.UnavailablePlatform.ID
		concerns := slices.Contains(providers, f.Provider) || f.Rule == rules.MissingLock.ID
		if fails && concerns && slices.ContainsFunc(f.Roots, func(root string) bool { return slices.Contains(group.Dirs, root) }) {
			return fmt.Sprintf("its root still has the finding `%s`", f.Rule)
		}
	}
	return ""
}
