package rules_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/verdict"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const widget, gadget = "acme/widget", "acme/gadget"

var (
	full  = st.Full(widget, "1.0.0")
	short = st.Widget("1.0.0", "zh", "darwin")
)

func TestEachCauseHasOneFinding(t *testing.T) {
	type none = st.Setup
	for name, c := range map[string]struct {
		files st.Files
		setup st.Setup
		want  string
	}{
		"a complete lock":           {st.Prod("~> 1.0", full), none{}, ""},
		"a short lock":              {st.Prod("~> 1.0", short), none{}, "error missing-platform prod linux_amd64"},
		"no checksums":              {st.Prod("~> 1.0", st.Widget("1.0.0", "darwin", "linux")), none{}, "warning missing-checksums prod"},
		"a short, tampered lock":    {st.Prod("~> 1.0", st.Widget("1.0.0", "darwin", "zh:x")), none{}, "error unknown-hash prod"},
		"a short lock, a bad zip":   {st.Prod("~> 1.0", short), st.Failing(provider.Untrusted, "package 1.0.0 linux"), "error untrusted-package prod linux_amd64"},
		"a withdrawn version":       {st.Prod("~> 1.0", short), st.Failing(provider.NotFound, "release 1.0.0"), "error unknown-provider prod"},
		"a listed zip is not found": {st.Prod("~> 1.0", full), st.Failing(provider.NotFound, "package 1.0.0 linux"), "error unchecked prod"},
		"offline":                   {st.Prod("~> 1.0", full), st.Failing(provider.NotCached, "release 1.0.0"), "notice unchecked prod"},
		"a mismatch":                {st.Prod("~> 2.0", full), none{}, "error version-mismatch prod"},
		"no version fits":           {st.Prod(">= 3.0", full), none{}, "error conflicting-constraints prod"},
		"no lock":                   {st.Prod("~> 1.0"), none{}, "error missing-lock prod"},
		"no entry":                  {st.Prod("~> 1.0", "\n"), none{}, "error missing-provider prod"},
		"an unreadable lock":        {st.Prod("~> 1.0", "provider {"), none{}, "error invalid-lock prod"},
		"an unused entry":           {st.Prod("~> 1.0", full, st.Full(gadget, "1.0.0")), none{}, "warning unused-provider prod"},
		"no ceiling":                {st.Prod(">= 1.0", full), none{}, "warning floor-only-provider prod"},
		"an unread module may use the entry, and hold the ceiling": {
			st.Prod(">= 1.0", full, st.Full(gadget, "1.0.0")).WithUnreadModule(), none{}, "warning unread-module prod",
		},
		"two roots link to one short lock": {
			st.Prod("~> 1.0", short).With("test/main.tf", st.Root(widget, "~> 1.0")).With("test/.terraform.lock.hcl", "-> ../"+st.Lock),
			none{}, "error missing-platform prod test linux_amd64",
		},
	} {
		if got := check(t, c.setup.Audit(t, c.files), rules.Policy{}, true); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEveryRuleIsComplete(t *testing.T) {
	for i, rule := range rules.All() {
		first := slices.IndexFunc(rules.All(), func(r rules.Rule) bool { return r.ID == rule.ID })
		if first != i || rule.Severity == rules.Off || rule.Repair == "" || !strings.HasSuffix(rule.Summary, ".") {
			t.Errorf("%s is listed twice, or lacks a severity, a kind of repair or a summary", rule.ID)
		}
	}
}

func check(t *testing.T, facts rules.Facts, policy rules.Policy, whole bool) string {
	return st.Summary(verdict.Judge{Settings: verdict.Settings{Policy: policy}, Whole: whole}.Of(t.Context(), facts).Findings)
}
