package testkit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Report is a run's JSON report. It uses none of the product's types, so that it checks them.
// Its assertions return it, and can be chained.
type Report struct {
	Result `json:"-"`
	Roots  []struct {
		Path, Engine, Kind, Lock string
		Probable                 bool
	}
	Findings     []Finding
	ChangedFiles []string `json:"changed"`
	Notes        []string
	Dependencies []struct {
		Kind, Address, Change, From, To, Bump string
		Roots                                 []string
	}
	Held []struct {
		Provider, Version, Asked, File, Reason string
		Line                                   int
		Roots                                  []string
	}
	MaxBump     string `json:"max_bump"`
	Complete    bool
	SafeToMerge bool `json:"safe_to_merge"`
	Review      []string

	t *testing.T
}

// Finding is a finding of a Report.
type Finding struct {
	Rule, Severity, Message, File, Provider, Version string
	Details, Roots, Platforms                        []string
	Line                                             int
	Fixable, Existing                                bool
}

// String has the form "severity rule file:line platforms... [fixable] [existing]". A lock file's name is shortened to LOCK.
func (f Finding) String() string {
	words := []string{f.Severity, f.Rule}
	if f.File != "" {
		words = append(words, fmt.Sprintf("%s:%d", strings.Replace(f.File, Lock, "LOCK", 1), f.Line))
	}
	words = append(words, f.Platforms...)
	if f.Fixable {
		words = append(words, "fixable")
	}
	if f.Existing {
		words = append(words, "existing")
	}
	return strings.Join(words, " ")
}

// Rules returns the rules that have findings of a severity, sorted and each once.
func (r Report) Rules(severity string) []string {
	var rules []string
	for _, f := range r.Findings {
		if f.Severity == severity {
			rules = append(rules, f.Rule)
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// Is asserts the exit code and all findings, in the form of Finding.String.
func (r Report) Is(code int, findings ...string) Report {
	r.t.Helper()
	var got []string
	for _, f := range r.Findings {
		got = append(got, f.String())
	}
	if r.Code != code || !slices.Equal(got, findings) {
		r.t.Errorf("exit %d, want %d; findings (-want +got):\n%s\n%s", r.Code, code, cmp.Diff(findings, got), r.Output)
	}
	return r
}

// Changed asserts all the files that were changed.
func (r Report) Changed(paths ...string) Report {
	r.t.Helper()
	if !slices.Equal(r.ChangedFiles, paths) {
		r.t.Errorf("changed %q, want %q", r.ChangedFiles, paths)
	}
	return r
}

// Checked asserts all the roots that were checked.
func (r Report) Checked(roots ...string) Report {
	r.t.Helper()
	var got []string
	for _, root := range r.Roots {
		got = append(got, root.Path)
	}
	if !slices.Equal(got, roots) {
		r.t.Errorf("checked %q, want %q", got, roots)
	}
	return r
}

// Says asserts that each text is somewhere in the report. Quotes need no escaping.
func (r Report) Says(texts ...string) Report {
	r.t.Helper()
	Contains(r.t, strings.ReplaceAll(r.Stdout, `\"`, `"`), texts...)
	return r
}

// Contains asserts that each text is in output.
func Contains(t testing.TB, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in:\n%s", text, output)
		}
	}
}

// Moves asserts the largest bump, and all dependencies, each as "address change from>to bump roots...".
func (r Report) Moves(maxBump string, dependencies ...string) Report {
	r.t.Helper()
	var got []string
	for _, d := range r.Dependencies {
		line := fmt.Sprintln(strings.TrimPrefix(d.Address, TFHost+"/"), d.Change, d.From+">"+d.To, d.Bump, strings.Join(d.Roots, " "))
		got = append(got, strings.Join(strings.Fields(line), " "))
	}
	if !slices.Equal(got, dependencies) || r.MaxBump != maxBump {
		r.t.Errorf("got %s %q, want %s %q", r.MaxBump, got, maxBump, dependencies)
	}
	return r
}

// NeedsReview asserts that each text is part of a reason why the change is not safe to merge. With no text, it must be safe.
func (r Report) NeedsReview(texts ...string) Report {
	r.t.Helper()
	if r.SafeToMerge != (len(texts) == 0) || r.SafeToMerge != (len(r.Review) == 0) {
		r.t.Errorf("safe_to_merge is %t, for the reasons %q", r.SafeToMerge, r.Review)
	}
	Contains(r.t, strings.Join(r.Review, "\n"), texts...)
	return r
}

// IsComplete asserts whether everything was read and verified.
func (r Report) IsComplete(want bool) Report {
	r.t.Helper()
	if r.Complete != want {
		r.t.Errorf("complete is %t:\n%s", r.Complete, r.Stdout)
	}
	return r
}

// HeldBack asserts all that was held back, each as "roots... at version file:line: reason". A want may stop short of the reason's end.
func (r Report) HeldBack(want ...string) Report {
	r.t.Helper()
	var got []string
	for _, h := range r.Held {
		got = append(got, fmt.Sprintf("%s at %s %s:%d: %s", strings.Join(h.Roots, " "), h.Version, strings.Replace(h.File, Lock, "LOCK", 1), h.Line, h.Reason))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		r.t.Errorf("held back %q, want %q", got, want)
	}
	return r
}
