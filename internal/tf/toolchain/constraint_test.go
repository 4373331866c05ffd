package toolchain

import (
	"fmt"
	"testing"
)

func TestConflicting(t *testing.T) {
	for want, cases := range map[string][][]string{
		"[]":                       {{}, {">= 99"}, {"~> 1.5", "> 1.9.9"}, {"> 1.5.0", "< 1.5.2"}, {"< 1", "!= 0.0.0"}, {"~> 1.5.0", "!= 1.5.0", "!= 1.5.1"}},
		"[~> 1.15.0 >= 1.16.2]":    {{"~> 1.15.0", ">= 1.0", ">= 1.16.2"}},
		"[> 1.5.0, < 1.5.1]":       {{">= 1.0", "> 1.5.0, < 1.5.1"}},
		"[>= 1.5.0 <= 1.5 != 1.5]": {{">= 1.5.0", "<= 1.5", "!= 1.5"}},
		"[1.5.7 >= 1.6 ~> 1.7]":    {{"1.5.7", ">= 1.6", "~> 1.7", "< 2"}},
	} {
		for _, texts := range cases {
			var constraints []*Constraint
			for _, text := range texts {
				constraint, err := ParseConstraint(text)
				if err != nil {
					t.Fatal(err)
				}
				constraints = append(constraints, constraint)
			}
			if got := fmt.Sprint(Conflicting(constraints)); got != want {
				t.Errorf("%q: %s, want %s", texts, got, want)
			}
		}
	}
}
