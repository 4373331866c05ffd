package rules

import (
	"slices"
	"strings"
)

// command is how a finding's details name an option of fix.
func (r Repair) command() string { return "`lock-guard fix " + string(r) + "`" }

// Advises reports whether the finding names an option of fix as its remedy.
func (f Finding) Advises(option Repair) bool {
	return slices.ContainsFunc(f.Details, func(detail string) bool { return strings.Contains(detail, option.command()) })
}

// Advising returns the finding with the whole command in place of its option's.
func (f Finding) Advising(command string) Finding {
	f.Advised, f.Details = command, slices.Clone(f.Details)
	for i, detail := range f.Details {
		f.Details[i] = strings.Replace(detail, f.Rule.Rule().Repair.command(), "`"+command+"`", 1)
	}
	return f
}

// ByHand returns the finding with the edit to make in place of its option, which would refuse it for a reason.
func (f Finding) ByHand(reason string) Finding {
	option := f.Rule.Rule().Repair
	edit := map[Repair]string{ByPin: pinByHand, ByPinModules: "give it an exact version", ByPrune: "delete the entry"}[option]
	f.Details, f.Common.Remedy = slices.Clone(f.Details), edit
	for i, detail := range f.Details {
		if before, _, advises := strings.Cut(detail, option.command()); advises {
			f.Details[i] = before + edit
			f.Details = slices.Insert(f.Details, i+1, "fix cannot: "+reason)
			break
		}
	}
	return f
}
