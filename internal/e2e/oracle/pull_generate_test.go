package oracle

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// What the generated pull requests depend on. There are few choices, so that many roots are equal.
const (
	widget, gadget, netModule = "acme/widget", "acme/gadget", "acme/net/aws"
	// partialVersion of the widget is not published for otherPlatform.
	partialVersion = "2.9.0"
	// Nobody has published absentVersion, of a provider or of the module.
	absentVersion = "2.7.0"
)

var (
	// otherPlatform is wanted by default, and is not this machine's.
	otherPlatform = without([]string{"darwin_arm64", "linux_amd64"}, enginetest.Platform)[0]
	withWindows   = registrytest.DefaultPlatforms()

	releases = map[string][]string{widget: {"2.4.0", "2.6.0", partialVersion, "3.0.0"}, gadget: {"1.0.0"}}
	// fitting steers the generator towards roots that work. Whether they do is for the engine to say.
	fitting = map[string][]string{
		"~> 2.4": {"2.4.0", "2.6.0", partialVersion}, "~> 3.0": {"3.0.0"}, ">= 2.4.0": releases[widget],
		">= 2.6.0": {"2.6.0", partialVersion, "3.0.0"}, "~> 1.0": {"1.0.0"},
	}
	pins        = []string{"~> 2.4", "~> 2.4", "~> 2.4", ">= 2.4.0", "~> 3.0"}
	netVersions = []string{"1.0.0", "1.1.0", "2.0.0"}
	netNeeds    = map[string]requirement{"1.0.0": {}, "1.1.0": {widget, ">= 2.6.0"}, "2.0.0": {gadget, "~> 1.0"}}
	sharedNeeds = []requirement{{}, {gadget, "~> 1.0"}}

	ignoreFiles = []ignoreFile{
		{}, {text: "*.swp\n"}, {text: ".terraform*\n!.terraform.lock.hcl\n"},
		{text: ".terraform*\n", hidesLock: true}, {text: "*.swp\n*.lock.hcl\n", hidesLock: true},
	}
	stricterPolicies = []policy{
		{text: `platforms = ["` + strings.Join(withWindows, `", "`) + `"]`, platforms: withWindows},
		{text: `fail-on = "warning"`, failsOnWarning: true},
		{text: `verify = "all"`},
		{text: `rules = { "unused-provider" = "error" }`},
		{text: "sources {\n  providers = [\"acme/*\"]\n  modules   = [\"acme/**\"]\n}"},
		{text: "deny \"acme/widget\" {\n  versions = \">= 3.0.0\"\n  reason   = \"not yet tested\"\n}", forbids: true},
	}
	looserPolicies = []policy{
		{text: `platforms = ["linux_amd64", "darwin_arm64"]`, platforms: []string{"linux_amd64", "darwin_arm64"}},
		{text: `rules = { "missing-platform" = "off", "missing-lock" = "off", "missing-provider" = "off", "version-mismatch" = "off" }`, silences: true},
		{text: `rules = { "missing-platform" = "notice", "invalid-lock" = "warning", "unused-provider" = "notice" }`, silences: true},
		{text: "ignore {\n  rule   = \"missing-platform\"\n  reason = \"later\"\n}", silences: true},
		{text: `fail-on = "never"`, silences: true},
		{text: `globs = ["**", "!envs/alpha"]`, silences: true, skips: "envs/alpha"},
		{text: "path \"envs/alpha\" {\n  root = false\n}", silences: true, skips: "envs/alpha"},
	}
)

func without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return item == unwanted })
}

func (w world) address(source string) string { return string(w.engine.DefaultHost()) + "/" + source }

func (w world) publishDependencies() {
	for source, versions := range releases {
		for _, version := range versions {
			release := registrytest.Release{Source: source, Version: version}
			if version == partialVersion {
				release.Platforms = without(withWindows, otherPlatform)
			}
			w.Registry.Publish(release)
		}
	}
	for version, need := range netNeeds {
		w.Registry.PublishModule(registrytest.Module{Source: netModule, Version: version, Files: files{"main.tf": need.module()}})
	}
}

// entry locks a release for those of the platforms that it is published for.
func (w world) entry(address, version string, platforms []string) testkit.LockEntry {
	release := w.Registry.Lookup(address, version)
	published := slices.DeleteFunc(slices.Clone(platforms), func(p string) bool { return !slices.Contains(release.Platforms, p) })
	return testkit.LockEntry{Address: address, Version: version, Hashes: release.Hashes(published...)}
}

// base returns a repository of up to three roots, of which some have old debt.
func (g *generator) base() *repository {
	r := &repository{shared: pick(g, sharedNeeds...), readme: "# Infrastructure\n"}
	if g.chance(30) {
		r.ignore = pick(g, ignoreFiles...)
	}
	if g.chance(20) {
		r.policy = pick(g, pick(g, stricterPolicies...), pick(g, looserPolicies...))
	}
	for _, name := range []string{"alpha", "beta", "gamma"}[:pick(g, 1, 2, 2, 3)] {
		f := &folder{name: name, dir: "envs/" + name, backend: g.chance(70), pin: pick(g, pins...), callsShared: g.chance(25)}
		if g.chance(40) {
			f.net = pick(g, netVersions...)
		}
		r.folders = append(r.folders, f)
		if first := r.folders[0]; f != first && g.chance(20) {
			f.pin, f.callsShared, f.net, f.link = first.pin, first.callsShared, first.net, first.dir
			continue
		}
		g.relock(r, f)
		if g.chance(35) {
			pick(g, debts...)(g, r, f)
		}
	}
	return r
}

// requirements returns those of a folder and of the modules that it calls.
func (r *repository) requirements(f *folder) []requirement {
	needs := []requirement{{widget, f.pin}, netNeeds[f.net]}
	if f.callsShared {
		needs = append(needs, r.shared)
	}
	if f.callee != "" {
		needs = append(needs, r.requirements(r.at(f.callee))...)
	}
	return needs
}

// fittingVersions returns nil for a provider that the folder does not need.
func (r *repository) fittingVersions(f *folder, source string) []string {
	var fit []string
	for _, need := range r.requirements(f) {
		if need.source != source {
			continue
		}
		if fit == nil {
			fit = slices.Clone(releases[source])
		}
		fit = slices.DeleteFunc(fit, func(v string) bool { return !slices.Contains(fitting[need.constraint], v) })
	}
	return fit
}

// relock does what a careful author would: it keeps the entries that fit, drops the unused and locks the rest in full.
func (g *generator) relock(r *repository, f *folder) {
	owner := r.lockOwner(f)
	if owner == nil {
		owner, f.link = f, ""
	}
	lock := lockFile{exists: true}
	for _, source := range []string{gadget, widget} {
		fit := r.fittingVersions(f, source)
		kept := slices.IndexFunc(owner.lock.entries, func(e testkit.LockEntry) bool {
			return e.Address == g.address(source) && slices.Contains(fit, e.Version)
		})
		if kept >= 0 {
			lock.entries = append(lock.entries, owner.lock.entries[kept])
		} else if len(fit) > 0 {
			lock.entries = append(lock.entries, g.entry(g.address(source), pick(g, without(fit, partialVersion)...), r.policy.wanted()))
		}
	}
	owner.lock = lock
}

// outage is a registry fault, or with the zero value none.
type outage struct {
	registrytest.Fault
	name string
	// denies says that the reply is a well-formed "there is no such thing".
	denies bool
}

func (o outage) String() string {
	if o.name == "" {
		return "no fault"
	}
	return fmt.Sprintf("%s for requests of the kind %q with %q in the path", o.name, o.Kind, o.Path)
}

func (g *generator) outage() outage {
	notFound := outage{registrytest.Fault{Status: http.StatusNotFound}, "404", true}
	o := pick(g, notFound, notFound,
		outage{registrytest.Fault{Status: http.StatusServiceUnavailable, RetryAfter: "0"}, "503", false},
		outage{registrytest.Fault{Body: "<html><body>Blocked by the proxy</body></html>"}, "a proxy's page", false},
		outage{registrytest.Fault{Status: http.StatusNoContent}, "an empty reply", false},
		outage{registrytest.Fault{Body: "{}"}, "an empty document", true},
	)
	o.Kind = pick(g, "", registrytest.Versions, registrytest.Metadata, registrytest.Metadata, registrytest.Checksums,
		registrytest.Package, registrytest.Package, registrytest.ModuleVersions, registrytest.ModuleLocation, registrytest.File)
	switch platform := pick(g, platforms...); {
	case o.Kind == registrytest.Metadata && g.chance(50):
		o.Path = strings.Replace(platform, "_", "/", 1)
	case o.Kind == registrytest.Package && g.chance(30):
		o.Path = platform
	}
	return o
}

// pull is a pull request, with the circumstances in which it is checked.
type pull struct {
	base, head *repository
	edits      []string
	outage     outage
	cache      cacheState
	// staged says that the head is in git's index too, and not only in the working tree.
	staged bool
}

func (g *generator) pull(base *repository) pull {
	p := pull{base: base, head: base.clone(), cache: pick(g, coldCache, coldCache, baseCache, fullCache), staged: g.chance(25)}
	f := pick(g, p.head.roots()...)
	for count := pick(g, 1, 1, 2, 2, 3); len(p.edits) < count; {
		// Edits of one root interact, so most pull requests stay with it.
		if roots := p.head.roots(); !slices.Contains(roots, f) || g.chance(30) {
			f = pick(g, roots...)
		}
		if done := pick(g, edits...)(g, p.head, f); done != "" {
			p.edits = append(p.edits, f.name+": "+done)
		}
	}
	if g.chance(45) {
		p.outage = g.outage()
	}
	return p
}

// madeUp returns a well-formed hash of no published file.
func (g *generator) madeUp() provider.Hash {
	number := g.rand.IntN(3)
	return pick(g, h1Of(map[string][]byte{"made-up": {byte(number)}}), provider.Hash(fmt.Sprintf("zh:%064x", number)))
}
