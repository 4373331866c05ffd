package pin

import (
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

func TestAdmit(t *testing.T) {
	for version, cases := range map[string]map[string]string{
		"6.50.0": {
			"5.1.0": "6.50.0", "= 5.1.0": "= 6.50.0", "5.1": "6.50", "~> 5.1": "~> 6.50", "~>5.1.0": "~>6.50.0", "~> 5": "~> 6", "5.0.0-beta1": "6.50.0",
			">= 5.0, < 6.0": ">= 5.0, < 7.0", ">=5,<6": ">=5,<7", "< 6.0.0": "< 7.0.0", "< 5.40": "< 6.51", "< 6.50.0": "< 6.51.0", "< 5.4.3": "< 6.50.1",
			"<= 5.9": "<= 6.50", ">= 5.0": ">= 5.0", "~> 6.1": "~> 6.1", "~> 5.0, != 5.2.0": "~> 6.50, != 5.2.0",
			">= 7.1": ">= 6.50", ">= 7": ">= 6", "> 7.0.1": "> 6.49.0", "> 7": "> 6", "~> 7.0": "~> 6.50",
			`\u003e= 5.0, \u003c 6.0`: `\u003e= 5.0, \u003c 7.0`, `~\u003e5.0`: `~\u003e6.50`,
			"!= 6.50.0": "",
		},
		"6.50.1":      {"5.1": "6.50.1", "<= 5.9": "<= 6.51", "> 7.0": "> 6.50", "~> 5.1.0": "~> 6.50.1"},
		"7.0.0-beta1": {"6.0.0": "7.0.0-beta1"},
	} {
		v, _ := provider.ParseVersion(version)
		admits := func(term string) bool {
			parsed, err := provider.ParseConstraints(term)
			return err == nil && parsed.Admits(v)
		}
		for constraint, want := range cases {
			replacements, ok := Admit(constraint, v, admits)
			if got := Replaced(constraint, replacements); ok != (want != "") || ok && got != want {
				t.Errorf("%q for %s: %q, %t; want %q", constraint, v, got, ok, want)
			}
		}
	}
}
