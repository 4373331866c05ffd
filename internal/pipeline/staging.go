package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// staging is what a hook knows of the files that the user has yet to stage.
type staging struct {
	// ofCommit says that the run is about the index.
	ofCommit bool
	// forgotten are the untracked locks, and the sum file, of the roots that the commit touches. They stop it, however old the lack is.
	forgotten []string
	// remedies are other files whose content in the working tree may mend a finding.
	remedies []string
}

// besideWorkingTree finds the files that the working tree has and the checked index lacks. The plan leaves them as they are.
func (r *Result) besideWorkingTree(ctx context.Context) *Result {
	working := r.head.session.working
	unstaged := working.Unstaged()
	lacks := &staging{ofCommit: true, forgotten: r.forgotten(unstaged)}
	edited := map[string]bool{}
	for _, change := range r.plan.Changes {
		if !isIn(change.Path, unstaged) {
			continue
		}
		// Git may list a file that is the same.
		content, err := working.ReadFile(change.Path)
		if err != nil || change.Before == nil || !bytes.Equal(content, change.Before) {
			edited[change.Path], lacks.remedies = true, append(lacks.remedies, change.Path)
		}
	}
	invalid := r.groupsBreaking(rules.InvalidConfig)
	for _, name := range unstaged {
		if len(invalid) > 0 && slices.ContainsFunc(invalid, r.head.settings.index([]string{name}).touchesGroup) {
			lacks.remedies = append(lacks.remedies, name)
		}
	}
	if len(edited) > 0 {
		r = r.without(ctx, edited)
	}
	r.staging = lacks
	return r
}

func (r *Result) forgotten(unstaged []string) (names []string) {
	isUntracked := func(name string) bool { return isIn(name, unstaged) && !r.head.snapshot.Tracked(name) }
	for _, group := range r.groupsBreaking(rules.MissingLock) {
		if isUntracked(group.Lock.Path) {
			names = append(names, group.Lock.Path)
		}
	}
	callsRemote := func(group survey.LockGroup) bool {
		return !group.Untouched && slices.ContainsFunc(group.Roots, func(root survey.Root) bool { return len(root.Tree.Remotes) > 0 })
	}
	hadSums := r.base != nil && r.base.Sums.Exists
	if isUntracked(sumfile.Name) && (hadSums || slices.ContainsFunc(r.facts.Locks, callsRemote)) {
		names = append(names, sumfile.Name)
	}
	return names
}

// groupsBreaking lists the groups that the change touches and that have a finding of a rule.
func (r *Result) groupsBreaking(rule rules.Rule) []survey.LockGroup {
	broken := map[string]bool{}
	for _, f := range r.found.Findings {
		for _, root := range f.Roots {
			broken[root] = broken[root] || f.Rule == rule.ID
		}
	}
	return slices.DeleteFunc(slices.Clone(r.facts.Locks), func(group survey.LockGroup) bool {
		return group.Untouched || !slices.ContainsFunc(group.Dirs, func(dir string) bool { return broken[dir] })
	})
}

// withStaging fails a hook whose commit would go through without a file, and says what to stage.
func (r *Result) withStaging(shown report.Report, written bool) report.Report {
	if r.staging == nil {
		return shown
	}
	var names, unrepaired []string
	if r.head.settings.FailOn != rules.Off {
		names = slices.Clone(r.staging.forgotten)
	}
	for _, change := range r.plan.Changes {
		switch {
		case !written:
			unrepaired = append(unrepaired, change.Path)
		// pre-commit itself notices a tracked file that has changed.
		case r.staging.ofCommit || !r.head.snapshot.Tracked(change.Path):
			names = append(names, change.Path)
		}
	}
	if len(names) > 0 {
		shown = shown.WithSetback(verdict.Setback{Code: verdict.Findings})
	}
	if !r.staging.ofCommit {
		unrepaired = nil
	}
	names = slices.Concat(names, r.staging.remedies, unrepaired)
	if shown.Code() == verdict.Pass || len(names) == 0 {
		return shown
	}

	add := r.head.session.addCommand(names)
	if len(unrepaired) > 0 {
		shown.Notes = append(shown.Notes, "run `"+shown.FixCommand+"`, then `"+add+"`, and commit again")
	} else {
		shown.Notes, shown.FixCommand = append(shown.Notes, "the working tree has what the commit lacks; run `"+add+"`, and commit again"), add
	}
	return shown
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
