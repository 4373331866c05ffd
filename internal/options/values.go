package options

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// option describes an option whose text is parsed into a field.
func option[T any](name string, surfaces Surface, shape Shape, byDefault, help string, parse func(string) (T, error), field func(*Options) *T) Option {
	set := func(o *Options, text string) error {
		value, err := parse(text)
		if err == nil {
			*field(o) = value
		}
		return err
	}
	return Option{Name: name, Shape: shape, Default: byDefault, Help: help, surfaces: surfaces, set: set}
}

func text(name string, surfaces Surface, help string, field func(*Options) *string) Option {
	return option(name, surfaces, Single, "", help, func(text string) (string, error) { return text, nil }, field)
}

func toggle(name string, surfaces Surface, help string, field func(*Options) *bool) Option {
	return option(name, surfaces, Switch, "false", help, parseSwitch, field)
}

// choice describes an option that takes one of some words; the first is its default.
func choice[T ~string](name string, surfaces Surface, words []T, help string, field func(*Options) *T) Option {
	choices := make([]string, len(words))
	for i, word := range words {
		choices[i] = string(word)
	}
	o := option(name, surfaces, Single, choices[0], help, func(text string) (T, error) {
		i, err := oneOf(text, choices)
		return words[i], err
	}, field)
	o.Choices = choices
	return o
}

// oneOf returns which of the choices text is, in any letter case.
func oneOf(text string, choices []string) (int, error) {
	word := strings.ReplaceAll(strings.ToLower(unquote(text)), "_", "-")
	if i := slices.Index(choices, word); i >= 0 {
		return i, nil
	}
	last := len(choices) - 1
	return 0, fmt.Errorf("%q is not one of %s or %s%s", text, strings.Join(choices[:last], ", "), choices[last], Suggestion(word, choices))
}

func engineOption() Option {
	o := option("engine", anywhere, Single, "auto",
		"The engine that the roots are for: terraform, opentofu, or auto to decide for each root.",
		provider.ParseEngine, func(o *Options) *provider.Engine { return &o.Engine })
	o.Choices = []string{"auto", string(provider.Terraform), string(provider.OpenTofu)}
	return o
}

func failOnOption() Option {
	o := option("fail-on", anywhere, Single, "error",
		"The least severity that fails the run: error, warning, notice or never.",
		func(text string) (rules.Severity, error) { return parseSeverity(text, severityWords("never")) },
		func(o *Options) *rules.Severity { return &o.FailOn })
	o.Choices = severityWords("never")
	return o
}

func minSeverityOption() Option {
	words := severityWords("")[:3]
	o := option("min-severity", Flag|Input, Single, "notice",
		"The least severity that the report shows: error, warning or notice. Hidden findings still count, and those that fail the run are shown.",
		func(text string) (rules.Severity, error) { return parseSeverity(text, words) },
		func(o *Options) *rules.Severity { return &o.MinSeverity })
	o.Choices = words
	return o
}

func timeoutOption() Option {
	return option("timeout", Flag|Input, Single, "15m",
		"Stop after this long, and report what was finished.",
		parseTimeout, func(o *Options) *time.Duration { return &o.Timeout })
}

// severityWords lists the severities from the highest down, with a word for none.
func severityWords(none string) []string {
	return []string{rules.Error.String(), rules.Warning.String(), rules.Notice.String(), none}
}

// parseSeverity reads one of words, which are severityWords or the first of them.
func parseSeverity(text string, words []string) (rules.Severity, error) {
	steps, err := oneOf(text, words)
	return rules.Error - rules.Severity(steps), err
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(unquote(text)) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// parseSince reads SinceNone in any letter case. A revision keeps its own.
func parseSince(text string) (string, error) {
	if strings.EqualFold(text, SinceNone) {
		return SinceNone, nil
	}
	return text, nil
}

func parseTimeout(text string) (time.Duration, error) {
	timeout, err := time.ParseDuration(strings.ReplaceAll(strings.ToLower(unquote(text)), " ", ""))
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("%q is not a length of time with a unit, such as 90s or 15m", text)
	}
	return timeout, nil
}

func parseGlobs(text string) ([]string, error) {
	globs := splitList(text)
	if len(globs) == 0 {
		return nil, errors.New(`the list is empty; use ** for every folder`)
	}
	return globs, discover.ValidateGlobs(globs)
}

func parseBranches(text string) ([]string, error) {
	patterns := splitList(text)
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(pattern) {
			return nil, fmt.Errorf("%q is not a pattern such as renovate/**: a bracket or brace is not closed", pattern)
		}
	}
	return patterns, nil
}
