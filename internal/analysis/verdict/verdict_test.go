package verdict_test

import (
	"strings"
	"testing"

	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestWhatKeepsARunFromBeingComplete(t *testing.T) {
	online, bumped := st.Setup{Modules: modules}, at("1.1.0", "zh", "darwin", "linux")
	unread, lockless := complete.WithModule("9.0.0"), st.Prod("~> 1.0")
	for name, c := range map[string]struct {
		// base is nil for a full run.
		base, head st.Files
		setup      st.Setup
		gaps       string
		mayPass    bool
	}{
		"a sound root":                {nil, complete, online, "", false},
		"a fault that is known":       {nil, at("1.0.0", "zh", "darwin"), online, "", false},
		"an outage":                   {nil, complete, st.Failing(provider.Unreachable, "release 1.0.0"), "1 provider could not be verified", true},
		"offline":                     {nil, complete, st.Failing(provider.NotCached, "release 1.0.0"), "1 provider could not be verified", false},
		"a module's outage":           {nil, unread, online, "1 root could not be read completely", true},
		"assumed complete":            {nil, unread, st.Setup{Modules: modules, Roots: assumed}, "", false},
		"a syntax error, so assumed":  {nil, complete.With("prod/a.tf", "{"), st.Setup{Roots: assumed}, "1 root could not be read completely", false},
		"an invalid lock":             {nil, complete.With(st.Lock, "{"), online, "1 lock could not be read", false},
		"a verified bump":             {complete, bumped, online, "", false},
		"an outage that is beside it": {complete, complete.With("prod/a.tf", ""), st.Failing(provider.Unreachable, "release 1.0.0"), "", false},
		"a base that is unread":       {unread, complete.WithModule("1.0.0"), online, "at the base, 1 root could not be read completely", true},
		"a changed root with no lock": {lockless, lockless.With("prod/a.tf", ""), online, "no lock tells the versions of 1 changed root", false},
	} {
		gaps := c.setup.Check(t, c.head).Gaps
		if c.base != nil {
			gaps = c.setup.Compare(t, c.base, c.head).Gaps
		}
		got := strings.Join(gaps.Lines(), "; ")
		if got != c.gaps || gaps.Complete() != (c.gaps == "") || gaps.MayPass() != c.mayPass {
			t.Errorf("%s: complete is %t for %q, and a second run may help: %t; want %q and %t", name, gaps.Complete(), got, gaps.MayPass(), c.gaps, c.mayPass)
		}
	}
}
