package action

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func TestGitHubAnnotatesNewFindingsByImportance(t *testing.T) {
	prod := []string{"envs/prod-0"}
	r := report.Report{Roots: []discover.Root{{Path: prod[0]}, {Path: "envs/test"}}, Notes: []string{"::error::a note"}, FixCommand: "lock-guard fix"}
	r.Findings = []rules.Finding{
		{Rule: rules.MissingLock.ID, Severity: rules.Error, Roots: []string{"envs/test"}, Message: "envs/test has no lock", Existing: true},
		{
			Rule: rules.FloorOnlyProvider.ID, Severity: rules.Warning, Roots: prod, Pos: syntax.Pos{File: "modules/net/versions.tf", Line: 5},
			Message: "hashicorp/aws is only held to >= 5.0", Details: []string{"`lock-guard fix --pin` adds a ceiling"},
			Related: []rules.Related{{Pos: syntax.Pos{File: "envs/prod-0/main.tf", Line: 9}, Message: "called here"}},
		},
		{
			Rule: rules.MissingPlatform.ID, Severity: rules.Error, Roots: prod, Pos: syntax.Pos{File: "envs/prod-0/.terraform.lock.hcl", Line: 4},
			Message: "hashicorp/aws 5.42.0 is locked for darwin_arm64 only", Details: []string{"missing linux_amd64"}, Fixable: true,
		},
	}
	var out strings.Builder
	if err := WriteCommands(&out, r); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"::error file=envs/prod-0/.terraform.lock.hcl,line=4,title=lock-guard%3A missing-platform::hashicorp/aws 5.42.0 is locked for darwin_arm64 only" +
			"%0Amissing linux_amd64%0ATo repair it, run: lock-guard fix",
		"::warning file=modules/net/versions.tf,line=5,title=lock-guard%3A floor-only-provider::hashicorp/aws is only held to >= 5.0" +
			"%0A`lock-guard fix --pin` adds a ceiling%0Aconcerns envs/prod-0%0Aenvs/prod-0/main.tf:9: called here",
		`\::error::a note`,
		"1 error, 1 warning in 1 of 2 roots. The base already had 1 finding.",
		"",
	}
	if diff := cmp.Diff(want, strings.Split(out.String(), "\n")); diff != "" {
		t.Error(diff)
	}
}
