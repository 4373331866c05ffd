package survey_test

import (
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestWhereATargetLeads(t *testing.T) {
	now := time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)
	naming := func(version string) survey.Resolver {
		name, _ := provider.ParseName(widget)
		v, _ := provider.ParseVersion(version)
		return survey.Resolver{Request: survey.Request{Providers: []provider.ReleaseID{{Address: name, Version: v}}}}
	}
	with := func(r survey.Resolver, edit func(*survey.Resolver)) survey.Resolver {
		edit(&r)
		return r
	}
	aged := func(r *survey.Resolver) {
		r.MinimumAge, r.Now = 7*24*time.Hour, now
		r.Registry = &st.Registry{Published: map[string]time.Time{"1.0.0": now.AddDate(0, -1, 0), "1.1.0": now.AddDate(0, 0, -7), "2.0.0": now.AddDate(0, 0, -7).Add(time.Second)}}
	}
	denying := func(r *survey.Resolver) {
		r.Forbids = func(_ survey.LockGroup, id provider.ReleaseID) bool { return id.Version.Major() == 2 }
	}
	at := func(constraint, version string) st.Files { return st.Prod(constraint, st.Full(widget, version)) }
	for name, c := range map[string]struct {
		files         st.Files
		resolver      survey.Resolver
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
		"not away from an alarm":         {st.Prod(">= 1.0", st.Widget("1.0.0", "zh", "zh:x")), naming(""), "1.0.0", "this entry cannot be trusted"},
		"not on partial knowledge":       {at(">= 1.0", "1.0.0").WithUnreadModule(), naming(""), "1.0.0", "this was not read"},
	} {
		sel := st.Resolve(t, st.Read(t, c.files), c.resolver).Locks[0].Selections[0]
		hold := ""
		if sel.Hold != nil {
			hold = sel.Hold.Reason
		}
		if got := sel.Outcome().Version.String(); got != c.version || !strings.HasPrefix(hold, c.hold) || (hold == "") != (c.hold == "") {
			t.Errorf("%s: %s, held by %q; want %s, held by %q", name, got, hold, c.version, c.hold)
		}
	}
}
