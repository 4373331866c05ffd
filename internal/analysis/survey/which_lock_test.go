package survey_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const widget = "acme/widget"

func TestWhichLockApplies(t *testing.T) {
	full, needs := st.Full(widget, "1.0.0"), "terraform {\n  required_providers {\n    widget = { source = \"acme/widget\", version = \"%s\" }\n  }\n}\n"
	unit := func(constraint string) st.Files {
		return st.Files{
			"prod/terragrunt.hcl": "terraform {\n  source = \"../app\"\n}\n", "app/main.tf": fmt.Sprintf(needs, constraint), "app/.terraform.lock.hcl": full,
		}
	}
	for name, c := range map[string]struct {
		files st.Files
		// want is the path, the kind and the users of the lock of prod, and why it is read-only.
		path     string
		kind     survey.LockKind
		users    string
		readOnly string
	}{
		"its own":                        {st.Prod("1.0.0", full), st.Lock, survey.Committed, "prod", ""},
		"none, and one may be made":      {st.Prod("1.0.0"), st.Lock, survey.Absent, "prod", ""},
		"none, on partial knowledge":     {st.Prod("1.0.0").WithUnreadModule(), st.Lock, survey.Absent, "prod", "this was not read"},
		"none, in an invalid root":       {st.Prod("1.0.0").With("prod/a.tf", "locals {"), st.Lock, survey.Absent, "prod", "the configuration is invalid"},
		"none, in a probable root":       {st.Files{"prod/main.tf": fmt.Sprintf(needs, "1.0.0") + "resource \"widget_a\" \"b\" {}\n"}, st.Lock, survey.Absent, "prod", "it may be no root"},
		"a link's target":                {st.Prod("1.0.0").With(st.Lock, "-> ../all/.terraform.lock.hcl").With("all/.terraform.lock.hcl", full), "all/.terraform.lock.hcl", survey.Committed, "all prod", ""},
		"its source's, if that fits":     {unit("1.0.0"), "app/.terraform.lock.hcl", survey.Committed, "app prod", ""},
		"none, if its source's does not": {unit("2.0.0"), st.Lock, survey.Absent, "prod", ""},
		"one with no configuration":      {st.Files{st.Lock: full}, st.Lock, survey.Stray, "prod", ""},
	} {
		groups := st.Read(t, c.files).Locks
		group := groups[slices.IndexFunc(groups, func(g survey.LockGroup) bool { return slices.Contains(g.Dirs, "prod") })]
		lock, readOnly := group.Lock, ""
		if lock.ReadOnly != nil {
			readOnly = lock.ReadOnly.Reason
		}
		isRight := lock.Path == c.path && lock.Kind == c.kind && strings.Join(group.Dirs, " ") == c.users
		if !isRight || !strings.HasPrefix(readOnly, c.readOnly) || (readOnly == "") != (c.readOnly == "") {
			t.Errorf("%s: %s of kind %d, used by %q, read-only since %q", name, lock.Path, lock.Kind, group.Dirs, readOnly)
		}
	}
}

func TestWhenAnEntryMayBePruned(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*survey.LockGroup)
		want bool
	}{
		"a root that was read": {func(*survey.LockGroup) {}, true},
		"an unread module":     {func(g *survey.LockGroup) { g.Roots[0].Tree.Unread = make([]module.Unread, 1) }, false},
		"one that is assumed": {func(g *survey.LockGroup) {
			g.Roots[0].Tree.Unread, g.Roots[0].AssumedComplete = make([]module.Unread, 1), true
		}, false},
		"an invalid configuration":   {func(g *survey.LockGroup) { g.Roots[0].Tree.Problems = make([]syntax.Problem, 1) }, false},
		"a link from another folder": {func(g *survey.LockGroup) { g.Lock.UsedElsewhere = true }, false},
		"no root":                    {func(g *survey.LockGroup) { g.Roots = nil }, false},
	} {
		group := st.Read(t, st.Prod("1.0.0")).Locks[0]
		c.edit(&group)
		if group.KnowsAllNeeds() != c.want {
			t.Errorf("%s: KnowsAllNeeds is %t", name, !c.want)
		}
	}
}
