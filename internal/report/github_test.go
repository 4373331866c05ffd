package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGitHubAnnotatesNewFindingsByImportance(t *testing.T) {
	r := indebtedEstate(1)
	r.Findings[0].Existing = true
	r.Notes = []string{"::error::a note"}
	var out strings.Builder
	if err := GitHub(&out, r); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"::error file=envs/prod-0/.terraform.lock.hcl,line=4,title=lock-guard%3A missing-platform::hashicorp/aws 5.42.0 is locked for darwin_arm64 only" +
			"%0Amissing linux_amd64: there, a read-only init passes and the next command fails%0ATo repair it, run: lock-guard fix",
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
