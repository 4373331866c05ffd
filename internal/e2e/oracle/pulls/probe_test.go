package pulls

import (
	"path"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	probeSource = "acme/probe"
	// Of the probe's versions, only probeHere is published for this platform.
	probeHere, probeElsewhere = "1.0.0", "2.0.0"
)

func (o *oracle) publishProbe() {
	o.hosts.registry.Publish(registrytest.Release{Source: probeSource, Version: probeHere})
	o.hosts.registry.Publish(registrytest.Release{Source: probeSource, Version: probeElsewhere, Platforms: []string{otherPlatform}})
}

// probe returns how the steps end for one entry on a platform. packages are its provider's in terraform.d/plugins.
//
// The engine runs only on this platform. So it gets a root that needs just the probe,
// whose release, hashes and packages are to this platform what the entry's are to that one.
func (o *oracle) probe(t *testing.T, engine provider.Engine, e testkit.LockEntry, packages tree, platform string) outcome {
	twin := o.twinOf(engine, e, platform)
	root := tree{"main.tf": testkit.Child(probeSource, ""), testkit.Lock: renderLock(engine, []testkit.LockEntry{twin})}
	dir, here := path.Join(pluginsDir, twin.Address), o.hosts.registry.Lookup(probeSource, probeHere)
	form, found := formIn(packages, e, platform)
	switch {
	case found:
		root.put(dir, form.files(twin, here, enginetest.Platform))
	case hasVersion(packages, e.Version):
		root.put(path.Join(dir, twin.Version, otherPlatform), forgedProgram(probeSource))
	case len(packages) > 0:
		root.put(path.Join(dir, "0.1.0", enginetest.Platform), forgedProgram(probeSource))
	}
	return remembered(t, o.memo, "probe", root.String(), func() outcome {
		return runSteps(t, func() runner { return o.engineIn(t, engine, onDisk(t, root).Dir) })
	})
}

func (o *oracle) twinOf(engine provider.Engine, e testkit.LockEntry, platform string) testkit.LockEntry {
	here := o.hosts.registry.Lookup(probeSource, probeHere)
	twin := testkit.LockEntry{Address: addressOf(engine, probeSource), Version: probeElsewhere}
	twins := map[provider.Hash]provider.Hash{h1Of(forgedProgram(e.Address)): h1Of(forgedProgram(probeSource))}
	release := o.hosts.registry.Lookup(e.Address, e.Version)
	if release != nil && slices.Contains(release.Platforms, platform) {
		twin.Version = probeHere
		twins[release.H1(platform)], twins[release.ZH(platform)] = here.H1(enginetest.Platform), here.ZH(enginetest.Platform)
	}
	for _, hash := range e.Hashes {
		switch {
		case twins[hash] != "":
			twin.Hashes = append(twin.Hashes, twins[hash])
		case hash.IsH1():
			twin.Hashes = append(twin.Hashes, here.H1(otherPlatform))
		default:
			twin.Hashes = append(twin.Hashes, here.ZH(otherPlatform))
		}
	}
	return twin
}

// falseHashes returns those of an entry that belong to no file of its release.
func falseHashes(registry *registrytest.Server, e testkit.LockEntry) []provider.Hash {
	release := registry.Lookup(e.Address, e.Version)
	if release == nil {
		return e.Hashes
	}
	return without(e.Hashes, release.Hashes(release.Platforms...)...)
}
