package change_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func compare(t *testing.T, base, head st.Files) (moves string, summary change.Summary) {
	before := st.Read(t, base)
	after := st.Read(t, head)
	summary = change.Compare(change.Base{Inventory: change.InventoryOf(before), Sources: change.SourcesOf(before.Locks)}, change.InventoryOf(after), after, audit.Result{})
	var lines []string
	for _, d := range summary.Dependencies {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s>%s %s", d.Type, d.From, d.To, d.Step)))
	}
	return strings.Join(lines, "; "), summary
}

func TestMoves(t *testing.T) {
	at := func(version string, hashes ...string) st.Files { return st.Prod(">= 0", st.Widget(version, hashes...)) }
	calls := func(pairs ...string) st.Files {
		text := ""
		for pair := range slices.Chunk(pairs, 2) {
			text += fmt.Sprintf("module %q {\n  source = \"github.com/acme/net%s\"\n}\n", pair[0], pair[1])
		}
		return at("1.0.0").With("prod/net.tf", text)
	}
	for i, c := range []struct {
		base, head st.Files
		moves      string
		max        provider.Step
	}{
		{at("1.0.0", "zh"), at("1.0.0", "zh"), "", "none"},
		{at("1.0.0", "zh"), at("1.0.0", "zh", "linux"), "hashes 1.0.0>1.0.0", "none"},
		{at("1.0.0"), at("1.0.1"), "upgraded 1.0.0>1.0.1 patch", "patch"},
		{at("1.9.0"), at("1.10.0"), "upgraded 1.9.0>1.10.0 minor", "minor"},
		{at("0.1.0"), at("0.2.0"), "upgraded 0.1.0>0.2.0 major", "major"},
		{at("1.0.1"), at("1.0.0"), "downgraded 1.0.1>1.0.0 patch", "major"},
		{st.Prod(">= 0"), at("1.0.0"), "added >1.0.0", "major"},
		{at("1.0.0"), st.Prod(">= 0"), "removed 1.0.0>", "none"},
		{at("1.0.0"), st.Prod(">= 0", "provider {"), "", "none"},
		{calls(), calls("a", "?ref=v1.0.0"), "added >v1.0.0", "major"},
		{calls("a", "?ref=v1.0.0"), calls(), "removed v1.0.0>", "none"},
		{calls("a", "?ref=v1.0.0"), calls("b", "//sub?ref=v1.0.0"), "", "none"},
		{calls("a", "?ref=v1.0.0"), calls("a", "?ref=v1.1.0"), "upgraded v1.0.0>v1.1.0 minor", "minor"},
		{calls("a", "?ref=v1.0.0"), calls("a", "?ref=1234567"), "repointed v1.0.0>1234567", "major"},
		{calls("a", "?ref=v2.0.0", "b", "?ref=v1.0.0"), calls("a", "?ref=v2.0.0", "c", "?ref=v2.0.0"), "upgraded v1.0.0>v2.0.0 major", "major"},
		{calls("a", "?ref=v2.0.0", "b", "?ref=v1.0.0"), calls("a", "?ref=v2.0.0"), "removed v1.0.0>", "none"},
		{calls("a", "?ref=v1.0.0"), calls("a", "?ref=v1.0.0", "b", "?ref=v1.1.0"), "added >v1.1.0", "major"},
		{calls("a", "?ref=v1.0.0"), calls("a", "?ref=v1.0.0", "b", "?ref=v1.0.0"), "", "none"},
		{calls("a", "?ref=main"), calls("a", ""), "repointed main>", "major"},
		{calls("a", "?ref=v1.0.0", "b", "?ref=v2.0.0"), calls("a", "?ref=v2.0.0", "b", "?ref=v2.0.0"), "upgraded v1.0.0>v2.0.0 major", "major"},
	} {
		if moves, summary := compare(t, c.base, c.head); moves != c.moves || summary.MaxStep() != c.max {
			t.Errorf("case %d: got %q and %s, want %q and %s", i, moves, summary.MaxStep(), c.moves, c.max)
		}
	}
}

func sources(addresses ...string) change.Sources {
	all := change.Sources{}
	for _, text := range addresses {
		address, _ := provider.ParseAddress(text, provider.Terraform)
		all[change.ProviderSource(address)]++
	}
	return all
}

func TestLookalikes(t *testing.T) {
	for _, c := range []struct {
		head, base []string
		want       string
	}{
		{[]string{"hashicrop/aws"}, nil, "hashicrop"},
		{[]string{"hashi-corp/tls"}, nil, "hashi-corp"},
		{[]string{"cloudfIare/cloudflare"}, nil, "cloudfiare"},
		{[]string{"registry.terraform.i0/hashicorp/aws"}, nil, "registry.terraform.i0"},
		{[]string{"acme/widget", "acme/widget", "acrne/widget"}, nil, "acrne"},
		{[]string{"acme/widget", "acmee/widget"}, nil, "acme acmee"},
		{[]string{"acrne/widget", "acrne/widget"}, []string{"acme/widget"}, "acrne"},
		{[]string{"hashicorp/aws"}, []string{"hashicrop/aws"}, ""},
		{[]string{"acme/widget", "acmee/gadget"}, nil, ""},
		{[]string{"hashicorp/aws", "pagopa-dx/aws", "hashicorp/http", "terraform-aws-modules/http"}, nil, ""},
		{[]string{"tf1.corp.example/a/b", "tf2.corp.example/a/b", "ibm/x", "ibn/x"}, nil, ""},
	} {
		var found []string
		for _, lookalike := range sources(c.head...).Lookalikes(sources(c.base...)) {
			found = append(found, lookalike.Found)
		}
		if slices.Sort(found); strings.Join(found, " ") != c.want {
			t.Errorf("%q after %q: found %q, want %q", c.head, c.base, found, c.want)
		}
	}
}

func TestRenames(t *testing.T) {
	lines := func(config, lock string) change.Lines {
		return change.Lines{Config: strings.Fields(config), Lock: strings.Fields(lock)}
	}
	removed := change.Contents{"envs/prod": lines("a b c", "1 2"), "envs/test": lines("a b c", "1 2"), "edited": lines("k l m", "3 4"), "gone": lines("x y z", "5")}
	added := change.Contents{"live/test": lines("a b c", "1 2"), "live/prod": lines("a b c", ""), "bumped": lines("k l n", "6 7"), "new": lines("p q x", "")}
	want := map[string]string{"live/test": "envs/test", "live/prod": "envs/prod", "bumped": "edited"}
	if diff := cmp.Diff(want, change.Renames(removed, added)); diff != "" {
		t.Error(diff)
	}
	for _, paths := range [][2]string{{"old/%d/prod", "moved/%d/prod"}, {"old/%d/eu/prod", "moved/%d/eu/prod"}, {"old/r%03d", "old/r%03d-app"}} {
		removed, added, want = change.Contents{}, change.Contents{}, map[string]string{}
		for i := range 200 {
			from, to := fmt.Sprintf(paths[0], i), fmt.Sprintf(paths[1], i)
			removed[from], added[to], want[to] = lines("same", ""), lines("same", ""), from
		}
		if diff := cmp.Diff(want, change.Renames(removed, added)); diff != "" {
			t.Errorf("%s: %s", paths, diff)
		}
	}
}
