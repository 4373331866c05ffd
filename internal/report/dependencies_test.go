package report

import (
	"fmt"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/provider"
)

var aws = change.Source{Kind: change.ProviderKind, Host: "registry.terraform.io", Path: "hashicorp/aws"}

func lockedAt(t testing.TB, versions ...string) map[change.Source]map[provider.Version]int {
	t.Helper()
	counts := map[provider.Version]int{}
	for _, text := range versions {
		version, err := provider.ParseVersion(text)
		if err != nil {
			t.Fatal(err)
		}
		counts[version]++
	}
	return map[change.Source]map[provider.Version]int{aws: counts}
}

func upgrade(from, to string, step provider.Step, roots ...string) change.Dependency {
	return change.Dependency{Move: change.Move{Source: aws, Type: change.Upgraded, From: from, To: to, Step: step}, Roots: roots}
}

func TestARowNamesItsRootsAndThoseThatStay(t *testing.T) {
	summary := change.Summary{
		Dependencies: []change.Dependency{
			upgrade("5.1.0", "6.0.0", provider.MajorStep, "c"),
			upgrade("5.0.0", "6.0.0", provider.MajorStep, "a", "d"),
			upgrade("5.0.0", "5.2.0", provider.MinorStep, "b"),
		},
		Locked: lockedAt(t, "6.0.0", "6.0.0", "6.0.0", "5.2.0", "5.10.0", "5.9.0", "5.9.0", "4.0.0"),
	}
	var got []string
	for _, row := range dependencyRows(summary) {
		got = append(got, fmt.Sprint(row.from, row.Roots, " ", row.staying))
	}
	want := []string{"[5.0.0 5.1.0] [a c d] 4 others stay on 4.x, 5.x", "[5.0.0] [b] 4 others stay on 4.0.0, 5.9.0, 5.10.0"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func BenchmarkRowsOfRootsThatEachHaveTheirOwnVersion(b *testing.B) {
	var summary change.Summary
	var versions []string
	for i := range 2000 {
		versions = append(versions, fmt.Sprintf("3.%d.1", i))
		summary.Dependencies = append(summary.Dependencies, upgrade(fmt.Sprintf("3.%d.0", i), versions[i], provider.PatchStep, fmt.Sprint("root", i)))
	}
	summary.Locked = lockedAt(b, versions...)
	for b.Loop() {
		dependencyRows(summary)
	}
}
