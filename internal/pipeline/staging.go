package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// staging is what a hook knows of the files that the user has yet to stage.
type staging struct {
	// ofCommit says that the analysis is of the index.
	ofCommit bool
	// forgotten are the untracked locks, and the sum file, of the roots that the commit touches. They stop it, however old the lack is.
	forgotten []string
	// remedies are other files whose content in the working tree may mend a finding.
	remedies []string
}

// compareWithWorkingTree finds the files that the working tree has and the analysed index lacks. The plan leaves them as they are.
func (a *Analysis) compareWithWorkingTree(ctx context.Context) {
	working := a.head.session.working
	unstaged := working.Unstaged()
	a.staging = &staging{ofCommit: true, forgotten: a.forgotten(unstaged)}

	edited := map[string]bool{}
	for _, change := range a.plan.Changes {
		if !isIn(change.Path, unstaged) {
			continue
		}
		// Git may list a file that is the same.
		content, err := working.ReadFile(change.Path)
		if err != nil || change.Before == nil || !bytes.Equal(content, change.Before) {
			edited[change.Path], a.staging.remedies = true, append(a.staging.remedies, change.Path)
		}
	}
	if len(edited) > 0 {
		a.replan(ctx, func(planner plan.Planner) plan.Plan { return planner.Without(a.plan, edited) })
	}

	invalid := a.groupsBreaking(rules.InvalidConfig)
	for _, name := range unstaged {
		if len(invalid) > 0 && slices.ContainsFunc(invalid, a.head.index([]string{name}).touchesGroup) {
			a.staging.remedies = append(a.staging.remedies, name)
		}
	}
}

func (a *Analysis) forgotten(unstaged []string) (names []string) {
	isUntracked := func(name string) bool { return isIn(name, unstaged) && !a.head.snapshot.Tracked(name) }
	for _, group := range a.groupsBreaking(rules.MissingLock) {
		if isUntracked(group.Lock.Path) {
			names = append(names, group.Lock.Path)
		}
	}
	callsRemote := func(group survey.LockGroup) bool {
		return !group.Untouched && slices.ContainsFunc(group.Roots, func(root survey.Root) bool { return len(root.Tree.Remotes) > 0 })
	}
	hadSums := a.base != nil && a.base.Sums.Exists
	if isUntracked(sumfile.Name) && (hadSums || slices.ContainsFunc(a.facts.Locks, callsRemote)) {
		names = append(names, sumfile.Name)
	}
	return names
}

// groupsBreaking lists the groups that the change touches and that have a finding of a rule.
func (a *Analysis) groupsBreaking(rule rules.Rule) []survey.LockGroup {
	broken := map[string]bool{}
	for _, f := range a.advised.Findings {
		for _, root := range f.Roots {
			broken[root] = broken[root] || f.Rule == rule.ID
		}
	}
	return slices.DeleteFunc(slices.Clone(a.facts.Locks), func(group survey.LockGroup) bool {
		return group.Untouched || !slices.ContainsFunc(group.Dirs, func(dir string) bool { return broken[dir] })
	})
}

// withStaging fails a hook whose commit would go through without a file, and says what to stage.
func (a *Analysis) withStaging(outcome Outcome) Outcome {
	if a.staging == nil {
		return outcome
	}
	var names, unrepaired []string
	if a.head.settings.FailOn != rules.Off {
		names = slices.Clone(a.staging.forgotten)
	}
	for _, change := range a.plan.Changes {
		switch {
		case !a.written:
			unrepaired = append(unrepaired, change.Path)
		// pre-commit itself notices a tracked file that has changed.
		case a.staging.ofCommit || !a.head.snapshot.Tracked(change.Path):
			names = append(names, change.Path)
		}
	}
	if len(names) > 0 {
		outcome.Code = cmp.Or(outcome.Code, Findings)
	}
	if !a.staging.ofCommit {
		unrepaired = nil
	}
	names = slices.Concat(names, a.staging.remedies, unrepaired)
	if outcome.Code == Pass || len(names) == 0 {
		return outcome
	}

	r, add := &outcome.Report, a.head.session.addCommand(names)
	if len(unrepaired) > 0 {
		r.Notes = append(r.Notes, "run `"+r.FixCommand+"`, then `"+add+"`, and commit again")
	} else {
		r.Notes, r.FixCommand = append(r.Notes, "the working tree has what the commit lacks; run `"+add+"`, and commit again"), add
	}
	return outcome
}

// addCommand returns the command that stages some files, from the folder in which the user commits.
func (s *Session) addCommand(names []string) string {
	command := "git add"
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		// Both paths count from the top.
		name, _ = filepath.Rel(cmp.Or(s.config.Env["GIT_PREFIX"], s.scope.base), name)
		name = filepath.ToSlash(name)
		// Git would read these as a flag or a pattern.
		if strings.ContainsAny(name[:1], "-:") || strings.ContainsAny(name, `*?[\`) {
			name = ":(literal)" + name
		}
		command += " " + safetext.ShellWord(name)
	}
	return command
}
