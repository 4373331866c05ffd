package permit_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

var actNames = []struct {
	act  permit.Act
	name string
}{
	{permit.AddPlatforms, "platforms"}, {permit.Choose, "choose"}, {permit.Migrate, "migrate"}, {permit.Resolve, "resolve"}, {permit.Rewrite, "rewrite"},
	{permit.Drop, "drop"}, {permit.Constrain, "pin"}, {permit.ConstrainModule, "pin-module"}, {permit.LockModule, "lock-module"},
	{permit.CreateSums, "create"}, {permit.DropSums, "tidy"}, {permit.ConvertSums, "convert"},
}

// editOf returns an edit of the widget, of a module, of the lock or of the sum file, as suits the act.
func editOf(act permit.Act, group *survey.LockGroup) permit.Edit {
	switch act {
	case permit.CreateSums, permit.DropSums, permit.ConvertSums:
		return permit.Edit{Act: act}
	case permit.ConstrainModule, permit.LockModule:
		return permit.Edit{Act: act, Group: group, Module: "net"}
	case permit.Rewrite:
		return permit.Edit{Act: act, Group: group}
	}
	return permit.Edit{Act: act, Group: group, Provider: group.Needs[0].Address}
}

func TestWhatIsWithheld(t *testing.T) {
	name, _ := provider.ParseName("acme/widget")
	type change func(*permit.Permit, *survey.LockGroup)
	naming := func(p *permit.Permit, g *survey.LockGroup) {
		p.Intent.Goal = permit.UpgradeProviders
		*p = p.Aimed(permit.Aim{Named: []provider.ReleaseID{{Address: name}}}, []survey.LockGroup{*g})
	}
	old := func(faults permit.OldFaults) change {
		return func(p *permit.Permit, _ *survey.LockGroup) { p.Old, p.Grounds = faults, permit.AllOld }
	}
	const ofLock, ofFolder = "platforms choose migrate resolve rewrite drop", " pin pin-module lock-module"
	for title, c := range map[string]struct {
		change change
		// unwanted are the edits that nothing calls for, and refused those with a reason.
		unwanted, refused string
	}{
		"nothing":   {change: func(*permit.Permit, *survey.LockGroup) {}},
		"no extras": {func(p *permit.Permit, _ *survey.LockGroup) { p.Intent.Extras = permit.Extras{} }, "drop pin pin-module create", ""},
		"hashes only": {
			func(p *permit.Permit, _ *survey.LockGroup) { p.Intent.Goal = permit.HashesOnly }, "", "choose migrate drop pin pin-module lock-module create tidy convert",
		},
		"another provider is named": {
			func(p *permit.Permit, _ *survey.LockGroup) { p.Intent.Goal = permit.UpgradeProviders }, "", "platforms choose migrate resolve rewrite pin lock-module create tidy convert",
		},
		"this provider is named": {naming, "", "rewrite lock-module create tidy convert"},
		"no finding":             {func(p *permit.Permit, _ *survey.LockGroup) { p.Grounds.Found = map[permit.Ground]permit.Age{} }, ofLock + ofFolder, ""},
		"old faults":             {old(permit.MendOld), "", ""},
		"old faults in a commit": {old(permit.MendOldHashes), "choose migrate resolve lock-module", ""},
		"old faults in a hook":   {old(permit.LeaveOld), ofLock + ofFolder, ""},
		"offline":                {func(p *permit.Permit, _ *survey.LockGroup) { p.Offline = true }, "", "pin-module"},
		"some roots":             {func(p *permit.Permit, _ *survey.LockGroup) { p.Sight = permit.SeesSome }, "", "tidy"},
		"a change":               {func(p *permit.Permit, _ *survey.LockGroup) { p.Sight = permit.SeesLittle }, "", "create tidy convert"},
		"an untouched root":      {func(_ *permit.Permit, g *survey.LockGroup) { g.Untouched = true }, ofLock + ofFolder, ""},
		"a read-only lock":       {func(_ *permit.Permit, g *survey.LockGroup) { g.Lock.ReadOnly = &survey.Hold{Reason: "copied"} }, "", ofLock},
		"an unreadable lock":     {func(_ *permit.Permit, g *survey.LockGroup) { *g = g.WithLock([]byte("provider {")) }, "", ofLock},
		"a lock used elsewhere":  {func(_ *permit.Permit, g *survey.LockGroup) { g.Lock.UsedElsewhere = true }, "", "choose migrate drop"},
		"an unread module": {
			func(_ *permit.Permit, g *survey.LockGroup) { *g = st.Read(t, prod().WithUnreadModule()).Locks[0] }, "", "choose migrate drop",
		},
		"one that is assumed to change nothing": {func(_ *permit.Permit, g *survey.LockGroup) {
			*g = st.Read(t, prod().WithUnreadModule()).Locks[0]
			g.Roots[0].AssumedComplete = true
		}, "", "drop"},
	} {
		group := st.Read(t, prod()).Locks[0]
		allowed := permit.Permit{Sight: permit.SeesAll, Intent: permit.Intent{Extras: permit.Extras{Prune: true, Pin: true, PinModules: true, LockModules: true}}}
		c.change(&allowed, &group)
		var unwanted, refused []string
		for _, each := range actNames {
			switch answer := allowed.Ask(editOf(each.act, &group)); {
			case answer.Refusal != nil && answer.Refusal.Reason != "" && !answer.Granted:
				refused = append(refused, each.name)
			case !answer.Granted:
				unwanted = append(unwanted, each.name)
			}
		}
		if strings.Join(unwanted, " ") != c.unwanted || strings.Join(refused, " ") != c.refused {
			t.Errorf("%s: nothing calls for %q, and %q are refused", title, unwanted, refused)
		}
	}
}

func prod() st.Files { return st.Prod("~> 1.0", st.Full("acme/widget", "1.0.0")) }
