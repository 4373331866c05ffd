package verdict

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/rules"
)

// applyPolicy gives each finding its severity, and returns those that are shown, joined by cause.
func (j Judge) applyPolicy(findings []judged, earlier rules.Policy, gaps gap.List) []rules.Finding {
	explained := explainedFolders(findings)
	head, base := j.Settings.Policy.Filter(), earlier.Filter()
	shown := make([]rules.Finding, 0, len(findings))
	for _, each := range findings {
		f, usual := j.weigh(each)
		if !f.IsAlarm() && !j.keepSelected(&f) {
			continue
		}
		decided, kept := head.Apply(usual, f)
		if f.IsAlarm() && !f.Existing {
			// A change cannot silence its own alarm.
			before, wasKept := base.Apply(usual, f)
			if wasKept && (!kept || before.Severity > decided.Severity || len(before.Roots) > len(decided.Roots)) {
				decided, kept = before, true
			}
		}
		isUnexplained := slices.ContainsFunc(f.Roots, func(dir string) bool { return !explained[dir] })
		isOnlyWord := j.Base != nil && each.standing != existing && isUnexplained
		if kept && (!f.Effect.Hidden || isOnlyWord) {
			shown = append(shown, decided)
		}
	}
	allAnswered := !gaps.Has(gap.Provider) && !gaps.Has(gap.Date)
	// A change leaves some findings unlooked for, so only a full run can tell that an ignore block matches none.
	for _, f := range head.Unused(j.Whole && j.Base == nil && allAnswered) {
		// It is time that makes a block expire, and not the change.
		f.Existing = j.Base != nil
		if f, kept := head.Apply(rules.UnusedIgnore.Severity, f); kept {
			shown = append(shown, f)
		}
	}
	return rules.Join(shown)
}

// weigh returns a finding as its standing makes it, and its severity unless the user has set another.
func (j Judge) weigh(each judged) (rules.Finding, rules.Severity) {
	f := each.Finding
	usual := f.Rule.Rule().Severity
	switch {
	case each.standing == worse:
		f.Severity, usual = rules.Off, rules.Error
	case each.standing == unproved:
		f, usual = rules.Unproved(f), rules.Unchecked.Severity
	case each.standing == brought && j.Base != nil && f.Urgent != "":
		usual = max(usual, rules.Warning)
	case each.standing == existing && f.Rule.Rule().Kind == rules.Inconclusive:
		// The change needs no host for this, so the host's failure is only news.
		f.Severity = rules.Notice
	case each.standing == existing:
		f.Existing = true
	}
	return f, usual
}

// explainedFolders returns the folders in which a finding that is not hidden tells of a new error.
func explainedFolders(findings []judged) map[string]bool {
	explained := map[string]bool{}
	for _, f := range findings {
		isNewError := f.standing == worse || f.standing == brought && usualSeverity(f.Finding) == rules.Error
		if isNewError && !f.Effect.Hidden && f.Effect.Gap == nil {
			for _, dir := range f.Roots {
				explained[dir] = true
			}
		}
	}
	return explained
}

// keepSelected takes the dropped folders out of a finding, and reports whether anything is left of it.
func (j Judge) keepSelected(f *rules.Finding) bool {
	if j.Base == nil || len(j.Base.Dropped) == 0 || len(f.Roots) == 0 {
		return true
	}
	f.Roots = slices.DeleteFunc(slices.Clone(f.Roots), func(dir string) bool { return j.Base.Dropped[dir] })
	return len(f.Roots) > 0
}

// stricter returns the threshold that fails more.
func stricter(a, b rules.Severity) rules.Severity {
	if a == rules.Off || b == rules.Off {
		return max(a, b)
	}
	return min(a, b)
}
