package action

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
)

// secrets are the tokens in the step's environment, the longest first. The
// runner masks its log, but not what is sent through the API or written to a file.
type secrets []string

func secretsIn(env map[string]string) (found secrets) {
	for name, value := range env {
		value = strings.TrimSpace(value)
		isToken := strings.HasPrefix(name, "TF_TOKEN_") || strings.HasSuffix(name, "_TOKEN") || name == runner.InputVariable("github-token")
		if isToken && len(value) >= safetext.ShortestSecret {
			found = append(found, value)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.Compact(found)
}

// withoutRunnerSecrets returns the environment that expressions in the repository may see.
func withoutRunnerSecrets(env map[string]string) map[string]string {
	env = maps.Clone(env)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return strings.HasPrefix(name, "INPUT_") || strings.HasPrefix(name, "ACTIONS_")
	})
	return env
}

func (s secrets) mask(stdout io.Writer) {
	for _, secret := range s {
		// If this cannot be written, neither can what it would hide.
		_ = runner.Mask(stdout, secret)
	}
}

func (s secrets) hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "(hidden)")
	}
	return text
}

func (s secrets) hideInEach(texts []string) []string {
	hidden := make([]string, len(texts))
	for i, text := range texts {
		hidden[i] = s.hide(text)
	}
	return hidden
}

func (s secrets) hideInChanges(changes []plan.Change) []plan.Change {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Steps = s.hideInEach(changes[i].Steps)
	}
	return changes
}

func (s secrets) hideInDependencies(dependencies []change.Dependency) []change.Dependency {
	dependencies = slices.Clone(dependencies)
	for i := range dependencies {
		d := &dependencies[i]
		d.Source.Host, d.Source.Path, d.From, d.To = s.hide(d.Source.Host), s.hide(d.Source.Path), s.hide(d.From), s.hide(d.To)
	}
	return dependencies
}

// hideInReport comes before rendering, whose escapes would disguise a secret.
func (s secrets) hideInReport(r report.Report) report.Report {
	r.Notes, r.Changes, r.Findings = s.hideInEach(r.Notes), s.hideInChanges(r.Changes), slices.Clone(r.Findings)
	r.Dependencies, r.Moves.Dependencies, r.Held = s.hideInDependencies(r.Dependencies), s.hideInDependencies(r.Moves.Dependencies), slices.Clone(r.Held)
	for i := range r.Held {
		held := &r.Held[i]
		held.Source.Host, held.Source.Path, held.Version = s.hide(held.Source.Host), s.hide(held.Source.Path), s.hide(held.Version)
		held.Reason = s.hide(held.Reason)
	}
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Message, f.Quote, f.Details, f.Related = s.hide(f.Message), s.hide(f.Quote), s.hideInEach(f.Details), slices.Clone(f.Related)
		for j := range f.Related {
			f.Related[j].Message = s.hide(f.Related[j].Message)
		}
	}
	return r
}
