package survey_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const widget = "acme/widget"

func TestWhichVersionIsSelected(t *testing.T) {
	tofuEntry := st.Full("registry.opentofu.org/"+widget, "1.0.0")
	header := "# This file is maintained automatically by \"terraform init\".\n"
	for name, c := range map[string]struct {
		files    st.Files
		resolver survey.Resolver
		version  string
		origin   survey.Origin
	}{
		"a locked version that fits stays":      {st.Prod("~> 1.0", st.Full(widget, "1.0.0")), survey.Resolver{}, "1.0.0", survey.Locked},
		"an upgrade takes the newest that fits": {st.Prod("~> 1.0", st.Full(widget, "1.0.0")), survey.Resolver{Request: survey.Request{Upgrade: true}}, "1.1.0", survey.Chosen},
		"an upgrade keeps the newest":           {st.Prod("~> 1.0", st.Full(widget, "1.1.0")), survey.Resolver{Request: survey.Request{Upgrade: true}}, "1.1.0", survey.Locked},
		"one that does not fit is replaced":     {st.Prod("~> 2.0", st.Full(widget, "1.0.0")), survey.Resolver{}, "2.0.0", survey.Chosen},
		"a new lock takes the newest that fits": {st.Prod("~> 1.0"), survey.Resolver{}, "1.1.0", survey.Chosen},
		"nothing fits":                          {st.Prod("~> 3.0"), survey.Resolver{}, "", survey.Undecided},
		"no list of versions":                   {st.Prod("~> 1.0"), st.Failing(provider.Unreachable, "versions"), "", survey.Undecided},
		"no choice on partial knowledge":        {st.Prod("~> 1.0").WithUnreadModule(), survey.Resolver{}, "", survey.Undecided},
		"no move on partial knowledge":          {st.Prod("~> 2.0", st.Full(widget, "1.0.0")).WithUnreadModule(), survey.Resolver{}, "1.0.0", survey.Locked},
		"no upgrade on partial knowledge":       {st.Prod("~> 1.0", st.Full(widget, "1.0.0")).WithUnreadModule(), survey.Resolver{Request: survey.Request{Upgrade: true}}, "1.0.0", survey.Locked},
		"the other registry's version is kept":  {st.Prod("~> 1.0", header, tofuEntry, st.Full("acme/gadget", "1.0.0")).With(".terraform-version", "1.9.0\n"), survey.Resolver{}, "1.0.0", survey.OtherRegistry},
		"an upgrade that cannot be had goes back": {
			st.Prod("~> 1.0", st.Full(widget, "1.0.0")),
			survey.Resolver{Request: survey.Request{Upgrade: true}, Registry: st.Failing(provider.Unreachable, "package 1.1.0 linux").Registry}, "1.0.0", survey.Locked,
		},
	} {
		selections := st.Resolve(t, st.Read(t, c.files), c.resolver).Locks[0].Selections
		if got := selections[len(selections)-1].Outcome(); got.Version.String() != c.version || got.Origin != c.origin {
			t.Errorf("%s: selected %q of origin %d, want %q of %d", name, got.Version, got.Origin, c.version, c.origin)
		}
	}
}

func TestWhatIsDownloaded(t *testing.T) {
	for name, c := range map[string]struct {
		hashes  []string
		reports bool
		verify  survey.Verify
		want    string
	}{
		"the wanted platforms":                  {[]string{"zh", "darwin"}, false, "", "darwin linux"},
		"not a hash that may be another's":      {[]string{"zh", "darwin", "windows"}, false, "", "darwin linux"},
		"every hash under verify all":           {[]string{"zh", "darwin", "windows"}, false, survey.VerifyAll, "darwin linux windows"},
		"more hashes than platforms":            {[]string{"zh", "windows", "h1:x"}, false, "", "darwin linux windows"},
		"an entry with no true hash":            {[]string{"h1:x"}, false, "", "darwin linux windows"},
		"nothing where the registry reports":    {[]string{"zh", "darwin"}, true, "", ""},
		"the wanted ones under verify download": {[]string{"zh", "darwin"}, true, survey.VerifyDownload, "darwin linux"},
		"all before a report condemns a hash":   {[]string{"zh", "h1:x"}, true, "", "darwin linux windows"},
		"nothing for an unknown checksum":       {[]string{"zh", "zh:x"}, false, "", ""},
	} {
		registry := &st.Registry{ReportsH1: c.reports}
		st.Resolve(t, st.Read(t, st.Prod("1.0.0", st.Widget("1.0.0", c.hashes...))), survey.Resolver{Registry: registry, Verify: c.verify})
		var got []string
		for _, request := range slices.Compact(registry.Requests()) {
			if system, isPackage := strings.CutPrefix(request, "package 1.0.0 "); isPackage {
				got = append(got, system)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: downloaded %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatMayBeWritten(t *testing.T) {
	for name, c := range map[string]struct {
		hashes           []string
		resolver         survey.Resolver
		addHashes, entry bool
	}{
		"true hashes":                           {[]string{"zh", "darwin"}, survey.Resolver{}, true, true},
		"an unknown checksum":                   {[]string{"zh", "zh:x"}, survey.Resolver{}, false, false},
		"an unknown h1":                         {[]string{"h1:x"}, survey.Resolver{}, false, false},
		"a suspect h1, and its download fails":  {[]string{"h1:x"}, st.Failing(provider.Unreachable, "package 1.0.0 windows"), false, false},
		"a wanted platform's download fails":    {[]string{"zh", "darwin"}, st.Failing(provider.Unreachable, "package 1.0.0 linux"), true, false},
		"a package differs from its checksum":   {[]string{"zh", "darwin"}, st.Failing(provider.Untrusted, "package 1.0.0 linux"), false, false},
		"the release cannot be had":             {[]string{"zh", "darwin"}, st.Failing(provider.Unreachable, "release 1.0.0"), false, false},
		"Terraform, and a release with no key":  {[]string{"zh", "darwin"}, survey.Resolver{Registry: &st.Registry{Trust: provider.Keyless}}, false, false},
		"a stale cache does not condemn a lock": {[]string{"zh", "darwin"}, survey.Resolver{Registry: &st.Registry{StaleCache: true}}, true, true},
	} {
		facts := st.Resolve(t, st.Read(t, st.Prod("1.0.0", st.Widget("1.0.0", c.hashes...))), c.resolver)
		group := facts.Locks[0]
		addHashes, entry := facts.Registry.CanAddHashes(group, group.Selections[0]), facts.Registry.CanCreateEntry(group, group.Selections[0])
		if addHashes != c.addHashes || entry != c.entry {
			t.Errorf("%s: CanAddHashes is %t and CanCreateEntry %t", name, addHashes, entry)
		}
	}
}

func TestANewEntryIsNeverMadeFromTheCache(t *testing.T) {
	facts := st.Resolve(t, st.Read(t, st.Prod("1.0.0")), survey.Resolver{Registry: &st.Registry{StaleCache: true}})
	if got := facts.Registry.Releases[facts.Locks[0].Selections[0].Release()].Checksums; !slices.Equal(got, []provider.Hash{"zh:1.0.0"}) {
		t.Errorf("the checksums are %q", got)
	}
}

func TestWhenALockMayBeCreatedOrPruned(t *testing.T) {
	for name, c := range map[string]struct {
		edit          func(*survey.LockGroup)
		create, prune bool
	}{
		"a root that was read":       {func(*survey.LockGroup) {}, true, true},
		"a probable root":            {func(g *survey.LockGroup) { g.Roots[0].Probable = true }, false, true},
		"a lock that git ignores":    {func(g *survey.LockGroup) { g.Roots[0].Ignored = &survey.IgnoreRule{} }, false, true},
		"a lock from the wrapper":    {func(g *survey.LockGroup) { g.Roots[0].UsesSeed = true }, false, true},
		"an unread module":           {func(g *survey.LockGroup) { g.Roots[0].Tree.Unread = make([]module.Unread, 1) }, false, false},
		"an invalid configuration":   {func(g *survey.LockGroup) { g.Roots[0].Tree.Problems = make([]syntax.Problem, 1) }, false, false},
		"a link from another folder": {func(g *survey.LockGroup) { g.UsedElsewhere = true }, true, false},
		"no root":                    {func(g *survey.LockGroup) { g.Roots = nil }, false, false},
	} {
		group := st.Read(t, st.Prod("1.0.0")).Locks[0]
		if c.edit(&group); group.CanCreateLock() != c.create || group.KnowsAllNeeds() != c.prune {
			t.Errorf("%s: CanCreateLock is %t and KnowsAllNeeds %t", name, group.CanCreateLock(), group.KnowsAllNeeds())
		}
	}
}
