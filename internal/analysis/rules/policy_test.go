package rules_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestThePolicySetsSeveritiesButNeverRaisesALoweredOne(t *testing.T) {
	certain := st.Prod("~> 1.0")
	probable := st.Files{"prod/main.tf": "terraform {\n  required_version = \">= 1\"\n  required_providers {\n    widget = { source = \"acme/widget\", version = \"1.0.0\" }\n  }\n}\nresource \"widget_x\" \"a\" {}\n"}
	for _, c := range []struct {
		files    st.Files
		severity rules.Severity
		want     string
	}{
		{certain, rules.Warning, "warning missing-lock prod"},
		{certain, rules.Off, ""},
		{probable, rules.Error, "notice missing-lock prod"},
		{probable, rules.Off, ""},
	} {
		policy := rules.Policy{Severities: map[rules.ID]rules.Severity{rules.MissingLock.ID: c.severity}}
		if got := check(t, (st.Setup{}).Audit(t, c.files), policy, true); got != c.want {
			t.Errorf("at %s: got %q, want %q", c.severity, got, c.want)
		}
	}
}

func ignoring(t *testing.T, rule rules.Rule, pattern, source string) rules.Policy {
	t.Helper()
	ignore := rules.Ignore{Rule: rule.ID, AnyHost: strings.Count(source, "/") == 1}
	if pattern != "" {
		parsed, err := discover.ParsePattern(pattern)
		if err != nil {
			t.Fatal(err)
		}
		ignore.Paths = []discover.Pattern{parsed}
	}
	// An empty source is an error, and gives the zero address that stands for every provider.
	ignore.Provider, _ = provider.ParseAddress(source, provider.OpenTofu)
	return rules.Policy{Ignores: []rules.Ignore{ignore}}
}

func TestWhatAnIgnoreBlockMatches(t *testing.T) {
	const unmatched = "notice unused-ignore; error missing-platform prod linux_amd64"
	facts := st.Setup{}.Audit(t, st.Prod("~> 1.0", short))
	for _, c := range []struct {
		rule                  rules.Rule
		pattern, source, want string
	}{
		{rules.MissingPlatform, "", "", ""},
		{rules.MissingPlatform, "pro*", widget, ""},
		{rules.MissingPlatform, "test", "", unmatched},
		{rules.MissingPlatform, "", gadget, unmatched},
		{rules.MissingPlatform, "", "registry.opentofu.org/" + widget, unmatched},
		{rules.MissingLock, "", "", unmatched},
	} {
		if got := check(t, facts, ignoring(t, c.rule, c.pattern, c.source), true); got != c.want {
			t.Errorf("%s in %q for %q: got %q, want %q", c.rule.ID, c.pattern, c.source, got, c.want)
		}
	}
}

func TestAnIgnoreBlockIsUnusedOnlyIfEverythingWasChecked(t *testing.T) {
	for _, c := range []struct {
		setup st.Setup
		whole bool
		want  string
	}{
		{st.Setup{}, true, "notice unused-ignore"},
		{st.Setup{}, false, ""},
		{st.Failing(provider.Unreachable, "release 1.0.0"), true, "error unchecked prod"},
	} {
		facts := c.setup.Audit(t, st.Prod("~> 1.0", full))
		if got := check(t, facts, ignoring(t, rules.UnavailablePlatform, "", ""), c.whole); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
