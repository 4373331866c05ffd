package rules_test

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// newFindings checks a change as the pipeline does, with one registry for both sides.
func newFindings(t *testing.T, base, head st.Files, resolver survey.Resolver) string {
	resolver.Comparing = true
	before := st.Resolve(t, st.Read(t, base), resolver)
	known := change.Base{Inventory: change.InventoryOf(before), Sources: change.SourcesOf(before.Locks), Files: map[string]bool{}}
	for name := range head {
		known.Files[name] = head[name] != base[name]
	}
	resolver.Base = func(dir string, address provider.Address) lockfile.Entry {
		return known.Inventory[dir].Providers[address].Entry
	}
	after, checker := st.Resolve(t, st.Read(t, head), resolver), rules.Checker{Base: &rules.Base{Base: known}}
	findings := checker.Check(after)
	checker.CheckBase(before, func(dir string) string { return dir }).MarkExisting(findings, known, change.InventoryOf(after))
	return summary(slices.DeleteFunc(findings, func(f rules.Finding) bool { return f.Existing }))
}

func TestWhichFindingsAreNew(t *testing.T) {
	type none = survey.Resolver
	at := func(version string, hashes ...string) st.Files {
		return st.Prod("~> 1.0", st.Widget(version, hashes...))
	}
	complete := at("1.0.0", "zh", "darwin", "linux")
	broken := func(files st.Files) st.Files { return files.With("prod/a.tf", "locals {") }
	const lacksLinux = "error missing-platform prod linux_amd64"
	for name, c := range map[string]struct {
		base, head st.Files
		resolver   survey.Resolver
		want       string
	}{
		"the same platform, after a bump": {at("1.0.0", "zh", "darwin"), at("1.1.0", "zh", "darwin"), none{}, ""},
		"another platform":                {at("1.0.0", "zh", "linux"), at("1.0.0", "zh", "darwin"), none{}, lacksLinux},
		"a base that cannot be verified":  {at("1.0.0", "zh", "linux"), at("1.1.0", "zh", "darwin"), st.Failing(provider.NotFound, "release 1.0.0"), lacksLinux},
		"the same unknown hash":           {at("1.0.0", "zh:x", "zh:y"), at("1.0.0", "zh:x", "zh", "darwin", "linux"), none{}, ""},
		"that hash, for another version":  {at("1.0.0", "zh:x"), at("1.1.0", "zh:x", "zh", "darwin", "linux"), none{}, "error unknown-hash prod"},
		"an added h1 that is made up":     {complete, at("1.0.0", "zh", "darwin", "linux", "h1:x"), none{}, "error unknown-hash prod"},
		"an added h1 of another platform": {complete, at("1.0.0", "zh", "darwin", "linux", "windows"), none{}, ""},
		"a 404 for an untouched entry":    {complete, complete.With("prod/a.tf", ""), st.Failing(provider.NotFound, "release 1.0.0"), ""},
		"a 404 for a touched entry":       {complete, at("1.0.0", "zh"), st.Failing(provider.NotFound, "release 1.0.0"), "error unknown-provider prod"},
		"an outage":                       {complete, complete, st.Failing(provider.Unreachable, "release 1.0.0"), "error unchecked prod"},
		"a downgrade":                     {at("1.1.0", "zh", "darwin", "linux"), complete, none{}, "warning downgraded-provider prod"},
		"a mismatch behind a conflict":    {st.Prod("~> 3.0", full), st.Prod("~> 2.0", full), none{}, ""},
		"another syntax error":            {broken(complete), complete.With("prod/b.tf", "locals {"), none{}, "error invalid-config prod"},
		"a lock edited beside a repair":   {broken(complete), at("1.0.0", "zh", "darwin").With("prod/a.tf", ""), none{}, lacksLinux},
		"a pin edited beside a repair":    {broken(complete), st.Prod("~> 2.0", full).With("prod/a.tf", ""), none{}, "error version-mismatch prod"},
		"what an unread module had hidden": {
			st.Prod("~> 1.0", full, st.Full(gadget, "1.0.0")).WithUnreadModule(), st.Prod("~> 1.0", full, st.Full(gadget, "1.0.0")), none{}, "warning unused-provider prod",
		},
	} {
		if got := newFindings(t, c.base, c.head, c.resolver); got != c.want {
			t.Errorf("%s: the new findings are %q, want %q", name, got, c.want)
		}
	}
}
