package choose_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/rules"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestWhereATargetLeads(t *testing.T) {
	now := time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)
	naming := func(version string) st.Setup {
		name, _ := provider.ParseName(widget)
		v, _ := provider.ParseVersion(version)
		return st.Setup{Aim: permit.Aim{Named: []provider.ReleaseID{{Address: name, Version: v}}}}
	}
	with := func(r st.Setup, edit func(*st.Setup)) st.Setup {
		edit(&r)
		return r
	}
	aged := func(r *st.Setup) {
		r.Policy.MinimumAge, r.Policy.Today = 7*24*time.Hour, now
		r.Registry = &st.Registry{Published: map[string]time.Time{"1.0.0": now.AddDate(0, -1, 0), "1.1.0": now.AddDate(0, 0, -7), "2.0.0": now.AddDate(0, 0, -7).Add(time.Second)}}
	}
	denying := func(r *st.Setup) {
		pattern, _ := rules.ParseSourcePattern(widget, change.ProviderKind)
		versions, _ := provider.ParseConstraints(">= 2.0")
		r.Policy.Sources.Denied = []rules.Deny{{Pattern: pattern, Versions: versions}}
	}
	at := func(constraint, version string) st.Files { return st.Prod(constraint, st.Full(widget, version)) }
	for name, c := range map[string]struct {
		files         st.Files
		setup         st.Setup
		version, hold string
	}{
		"the newest":                     {at(">= 1.0", "1.0.0"), naming(""), "2.0.0", ""},
		"down":                           {at(">= 1.0", "2.0.0"), naming("1.0.0"), "1.0.0", ""},
		"as far as a constraint allows":  {at("~> 1.0", "1.0.0"), naming(""), "1.1.0", ""},
		"no further":                     {at("~> 1.0", "1.1.0"), naming(""), "1.1.0", `this line asks for "~> 1.0"`},
		"the named version or none":      {at("~> 1.0", "1.0.0"), naming("2.0.0"), "1.0.0", "this line asks"},
		"not to a denied version":        {at(">= 1.0", "1.0.0"), with(naming("2.0.0"), denying), "1.0.0", "the policy denies 2.0.0"},
		"down from a denied version":     {at(">= 1.0", "2.0.0"), with(naming(""), denying), "1.1.0", ""},
		"to one that is just old enough": {at(">= 1.0", "1.0.0"), with(naming(""), aged), "1.1.0", ""},
		"not to one a second younger":    {at(">= 1.0", "1.1.0"), with(naming(""), aged), "1.1.0", "2.0.0 is younger than minimum-release-age until 2026-01-31"},
		"to a young one that is named":   {at(">= 1.0", "1.0.0"), with(naming("2.0.0"), aged), "2.0.0", ""},
		"not away from an alarm":         {st.Prod(">= 1.0", st.Widget("1.0.0", "zh", "zh:x")), naming(""), "1.0.0", "this entry cannot be trusted, and a move would hide that; `lock-guard check` says why"},
		"not on partial knowledge":       {at(">= 1.0", "1.0.0").WithUnreadModule(), naming(""), "1.0.0", "this was not read"},
	} {
		facts := c.setup.Audit(t, c.files)
		p := facts.Locks[0].Providers[0]
		move, hold := facts.Moves.Of(&facts.Locks[0], p.Address), ""
		if len(move.Holds) > 0 {
			hold = move.Holds[0].Reason
		}
		if got := cmp.Or(move.To, p.Version).String(); got != c.version || !strings.HasPrefix(hold, c.hold) || (hold == "") != (c.hold == "") {
			t.Errorf("%s: %s, held by %q; want %s, held by %q", name, got, hold, c.version, c.hold)
		}
	}
}

const widget = "acme/widget"

func TestWhichVersionIsSelected(t *testing.T) {
	tofuEntry := st.Full("registry.opentofu.org/"+widget, "1.0.0")
	header := "# This file is maintained automatically by \"terraform init\".\n"
	for name, c := range map[string]struct {
		files   st.Files
		setup   st.Setup
		version string
		isNew   bool
	}{
		"a locked version that fits stays":      {st.Prod("~> 1.0", st.Full(widget, "1.0.0")), st.Setup{}, "1.0.0", false},
		"an upgrade takes the newest that fits": {st.Prod("~> 1.0", st.Full(widget, "1.0.0")), st.Setup{Aim: permit.Aim{All: true}}, "1.1.0", true},
		"an upgrade keeps the newest":           {st.Prod("~> 1.0", st.Full(widget, "1.1.0")), st.Setup{Aim: permit.Aim{All: true}}, "1.1.0", false},
		"one that does not fit is replaced":     {st.Prod("~> 2.0", st.Full(widget, "1.0.0")), st.Setup{}, "2.0.0", true},
		"a new lock takes the newest that fits": {st.Prod("~> 1.0"), st.Setup{}, "1.1.0", true},
		"nothing fits":                          {st.Prod("~> 3.0"), st.Setup{}, "", false},
		"no list of versions":                   {st.Prod("~> 1.0"), st.Failing(provider.Unreachable, "versions"), "", false},
		"no choice on partial knowledge":        {st.Prod("~> 1.0").WithUnreadModule(), st.Setup{}, "", false},
		"no move on partial knowledge":          {st.Prod("~> 2.0", st.Full(widget, "1.0.0")).WithUnreadModule(), st.Setup{}, "1.0.0", false},
		"no upgrade on partial knowledge":       {st.Prod("~> 1.0", st.Full(widget, "1.0.0")).WithUnreadModule(), st.Setup{Aim: permit.Aim{All: true}}, "1.0.0", false},
		"the other registry's version is kept":  {st.Prod("~> 1.0", header, tofuEntry, st.Full("acme/gadget", "1.0.0")).With(".terraform-version", "1.9.0\n"), st.Setup{}, "1.0.0", true},
		"an upgrade that cannot be had goes back": {
			st.Prod("~> 1.0", st.Full(widget, "1.0.0")),
			st.Setup{Aim: permit.Aim{All: true}, Registry: st.Failing(provider.Unreachable, "package 1.1.0 linux").Registry}, "1.0.0", false,
		},
	} {
		facts := c.setup.Audit(t, c.files)
		address, _ := provider.ParseAddress(widget, provider.Terraform)
		p, _ := facts.Locks[0].Provider(address)
		to := facts.Moves.Of(&facts.Locks[0], address).To
		if got := cmp.Or(to, p.Version); got.String() != c.version || to.IsZero() == c.isNew {
			t.Errorf("%s: it has %q and moves to %q, want %q", name, p.Version, to, c.version)
		}
	}
}
