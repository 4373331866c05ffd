package audit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/audit"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestWhatIsDownloaded(t *testing.T) {
	for name, c := range map[string]struct {
		hashes  []string
		reports bool
		verify  audit.Verify
		want    string
	}{
		"the wanted platforms":                  {[]string{"zh", "darwin"}, false, "", "darwin linux"},
		"and then those of the other hashes":    {[]string{"zh", "darwin", "windows"}, false, "", "darwin linux windows"},
		"every hash under verify all":           {[]string{"zh", "darwin", "windows"}, false, audit.VerifyAll, "darwin linux windows"},
		"more hashes than platforms":            {[]string{"zh", "windows", "h1:x"}, false, "", "darwin linux windows"},
		"an entry with no true hash":            {[]string{"h1:x"}, false, "", "darwin linux windows"},
		"nothing where the registry reports":    {[]string{"zh", "darwin"}, true, "", ""},
		"the wanted ones under verify download": {[]string{"zh", "darwin"}, true, audit.VerifyDownload, "darwin linux"},
		"all before a report condemns a hash":   {[]string{"zh", "h1:x"}, true, "", "darwin linux windows"},
		"a reported one under verify download":  {[]string{"zh", "windows"}, true, audit.VerifyDownload, "darwin linux windows"},
	} {
		registry := &st.Registry{ReportsH1: c.reports}
		st.Setup{Registry: registry, Verify: c.verify}.Audit(t, st.Prod("1.0.0", st.Widget("1.0.0", c.hashes...)))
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
		setup            st.Setup
		addHashes, entry bool
	}{
		"true hashes":                           {[]string{"zh", "darwin"}, st.Setup{}, true, true},
		"an unknown checksum":                   {[]string{"zh", "zh:x"}, st.Setup{}, false, false},
		"an unknown h1":                         {[]string{"h1:x"}, st.Setup{}, false, false},
		"a suspect h1, and its download fails":  {[]string{"h1:x"}, st.Failing(provider.Unreachable, "package 1.0.0 windows"), false, false},
		"a wanted platform's download fails":    {[]string{"zh", "darwin"}, st.Failing(provider.Unreachable, "package 1.0.0 linux"), true, false},
		"a package differs from its checksum":   {[]string{"zh", "darwin"}, st.Failing(provider.Untrusted, "package 1.0.0 linux"), false, false},
		"the release cannot be had":             {[]string{"zh", "darwin"}, st.Failing(provider.Unreachable, "release 1.0.0"), false, false},
		"Terraform, and a release with no key":  {[]string{"zh", "darwin"}, st.Setup{Registry: &st.Registry{Trust: provider.Keyless}}, false, false},
		"a stale cache does not condemn a lock": {[]string{"zh", "darwin"}, st.Setup{Registry: &st.Registry{StaleCache: true}}, true, true},
	} {
		facts := c.setup.Audit(t, st.Prod("1.0.0", st.Widget("1.0.0", c.hashes...)))
		audited := facts.Audits.Of(&facts.Locks[0], facts.Locks[0].Providers[0])
		addHashes, entry := audited.CanAddHashes(), audited.CanCreate()
		if addHashes != c.addHashes || entry != c.entry {
			t.Errorf("%s: CanAddHashes is %t and CanCreate %t", name, addHashes, entry)
		}
	}
}

func TestANewEntryIsNeverMadeFromTheCache(t *testing.T) {
	facts := st.Setup{Registry: &st.Registry{StaleCache: true}}.Audit(t, st.Prod("1.0.0"))
	if got := facts.Audits.Of(&facts.Locks[0], facts.Locks[0].Providers[0]).Published.Checksums; !slices.Equal(got, []provider.Hash{"zh:1.0.0"}) {
		t.Errorf("the checksums are %q", got)
	}
}

func TestWhatAChangeAsksFor(t *testing.T) {
	at := func(constraint, version string, hashes ...string) st.Files {
		return st.Prod(constraint, st.Widget(version, hashes...))
	}
	short, full := at("~> 1.0", "1.0.0", "zh", "darwin"), at("~> 1.0", "1.0.0", "zh", "darwin", "linux")
	for name, c := range map[string]struct {
		base, head st.Files
		want       string
	}{
		"nothing for an entry that is left alone": {full, full.With("prod/a.tf", ""), ""},
		"nor for its old faults":                  {short, short.With("prod/a.tf", ""), ""},
		"nor for an old mismatch":                 {at("~> 2.0", "1.0.0", "zh"), at("~> 2.0", "1.0.0", "zh").With("prod/a.tf", ""), ""},
		"nor for a lock that was missing":         {st.Prod("~> 1.0"), st.Prod("~> 1.0").With("prod/a.tf", ""), ""},
		"nor for a constraint that still fits":    {full, at(">= 1.0, < 2.0", "1.0.0", "zh", "darwin", "linux"), ""},
		"no package for an old hash": {
			at("~> 1.0", "1.0.0", "zh", "darwin", "windows"), at("~> 1.0", "1.0.0", "zh", "darwin", "linux", "windows"), "package 1.0.0 darwin, package 1.0.0 linux, release 1.0.0",
		},
		"no package of the base for a sound bump": {
			full, at("~> 1.0", "1.1.0", "zh", "darwin", "linux"), "fresh 1.1.0, package 1.1.0 darwin, package 1.1.0 linux, release 1.0.0, release 1.1.0",
		},
		"those of the base behind a fault": {
			short, at("~> 1.0", "1.1.0", "zh", "darwin"),
			"fresh 1.1.0, package 1.0.0 darwin, package 1.0.0 linux, package 1.1.0 darwin, package 1.1.0 linux, release 1.0.0, release 1.1.0",
		},
	} {
		registry := &st.Registry{}
		st.Setup{Registry: registry}.Compare(t, c.base, c.head)
		if got := strings.Join(slices.Compact(registry.Requests()), ", "); got != c.want {
			t.Errorf("%s: asked for %q, want %q", name, got, c.want)
		}
	}
}
