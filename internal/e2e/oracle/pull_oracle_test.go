package oracle

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// rootState is a root without its name and comments.
type rootState struct {
	// config has the root in stateDir, and the local modules that it calls.
	config  files
	backend bool
	// lock is the one that git would check out, and onDisk the one in the working tree.
	lock, onDisk lockFile
	vendored     vendored
}

const stateDir = "envs/root"

// state describes the root f of r, which is base or a head of it.
func (r *repository) state(f *folder, base *repository) rootState {
	s := rootState{config: files{}, backend: f.backend, vendored: f.vendored}
	const calleeDir = "envs/former"
	for dir, module := range map[string]*folder{stateDir: f, calleeDir: r.at(f.callee)} {
		if module == nil {
			continue
		}
		s.config[dir+"/main.tf"] = testkit.Child(widget, module.pin) + module.calls(calleeDir)
		if module.callsShared {
			s.config["modules/shared/main.tf"] = r.shared.module()
		}
	}
	tracked := func(f *folder) bool {
		before := base.at(f.dir)
		return !r.ignore.hidesLock || before != nil && before.hasLockPath() && !f.untracked
	}
	if owner := r.lockOwner(f); owner != nil {
		s.onDisk = owner.lock
		if tracked(f) && tracked(owner) {
			s.lock = owner.lock
		}
	}
	return s
}

// oracle asks the real engine whether a root works, while the registry is healthy.
//
// A root works on a platform if init -lockfile=readonly succeeds and validate then accepts the installed packages.
// The fake packages cannot be run, so validate always fails, but it checks them against the lock first.
//
// The engine installs each provider by itself, so the question is split in two, and few distinct questions remain:
//   - Do the lock's providers and versions suit the configuration? The engine gets the root with no hashes in its lock.
//   - Is an entry's package accepted on a platform? The engine runs only on this one. So it gets a root that needs
//     just the provider probe, whose release, hashes and vendored packages are to this platform what the entry's are to that one.
//
// confirm holds this method against the engine's verdict on whole roots.
type oracle struct {
	world
	program  enginetest.Engine
	verdicts map[string]bool
	runs     int
	spent    time.Duration
}

const (
	probe = "acme/probe"
	// Of the probe's versions, only probeHere is published for this platform.
	probeHere, probeElsewhere = "1.0.0", "2.0.0"
)

func (w world) newOracle() *oracle {
	w.Registry.Publish(registrytest.Release{Source: probe, Version: probeHere})
	w.Registry.Publish(registrytest.Release{Source: probe, Version: probeElsewhere, Platforms: []string{otherPlatform}})
	return &oracle{world: w, program: w.Engine(w.engine), verdicts: map[string]bool{}}
}

func (o *oracle) works(t *testing.T, s rootState, wanted []string) bool {
	return len(o.refused(t, s, wanted)) == 0 && o.suits(t, s)
}

// suits reports whether the lock has the providers and versions that the configuration needs.
func (o *oracle) suits(t *testing.T, s rootState) bool {
	tree := maps.Clone(s.config)
	if s.lock.exists {
		bare := lockFile{junk: s.lock.junk}
		for _, e := range s.lock.entries {
			bare.entries = append(bare.entries, testkit.LockEntry{Address: e.Address, Version: e.Version})
		}
		tree[testkit.LockOf(stateDir)] = o.renderLock(bare)
	}
	return o.remembered(t, tree, o.initialises)
}

// refused returns, by address, the wanted platforms on which an entry's package is not accepted.
func (o *oracle) refused(t *testing.T, s rootState, wanted []string) map[string][]string {
	refused := map[string][]string{}
	for _, e := range s.lock.entries {
		for _, platform := range wanted {
			if !o.remembered(t, o.probeRoot(e, s.vendored, platform), o.accepts) {
				refused[e.Address] = append(refused[e.Address], platform)
			}
		}
	}
	return refused
}

// probeRoot returns a root that meets on this platform what the entry meets on the given one.
func (o *oracle) probeRoot(e testkit.LockEntry, v vendored, platform string) files {
	address, here := o.address(probe), o.Registry.Lookup(probe, probeHere)
	entry := testkit.LockEntry{Address: address, Version: probeElsewhere}
	twins := map[provider.Hash]provider.Hash{h1Of(forgedProgram(e.Address)): h1Of(forgedProgram(address))}
	if release := o.Registry.Lookup(e.Address, e.Version); release != nil && slices.Contains(release.Platforms, platform) {
		entry.Version = probeHere
		twins[release.H1(platform)], twins[release.ZH(platform)] = here.H1(enginetest.Platform), here.ZH(enginetest.Platform)
	}
	for _, hash := range e.Hashes {
		switch twin, found := twins[hash]; {
		case found:
			entry.Hashes = append(entry.Hashes, twin)
		case hash.IsH1():
			entry.Hashes = append(entry.Hashes, here.H1(otherPlatform))
		default:
			entry.Hashes = append(entry.Hashes, here.ZH(otherPlatform))
		}
	}
	entry.Hashes = slices.Compact(slices.Sorted(slices.Values(entry.Hashes)))

	tree := files{stateDir + "/main.tf": testkit.Child(probe, ""), testkit.LockOf(stateDir): o.renderLock(lockFile{entries: []testkit.LockEntry{entry}})}
	if v.address == e.Address {
		twin := vendored{address: address, version: entry.Version, platforms: []string{otherPlatform}, forged: v.forged}
		if v.version != e.Version {
			twin.version, twin.forged = "0.1.0", true
		}
		if slices.Contains(v.platforms, platform) {
			twin.platforms = []string{enginetest.Platform}
		}
		maps.Copy(tree, o.renderVendored(stateDir, twin))
	}
	return tree
}

func (o *oracle) remembered(t *testing.T, tree files, judge func(t *testing.T, dir string) bool) bool {
	key := tree.String()
	verdict, known := o.verdicts[key]
	if !known {
		verdict = judge(t, o.InFolder(t, tree).Path(stateDir))
		o.verdicts[key] = verdict
	}
	return verdict
}

func (o *oracle) run(t *testing.T, dir string, args ...string) (output string, ok bool) {
	defer func(start time.Time) { o.spent += time.Since(start) }(time.Now())
	return o.program.Run(t, dir, args...)
}

func (o *oracle) initialises(t *testing.T, dir string) bool {
	o.runs++
	_, ok := o.run(t, dir, "init", "-backend=false", "-lockfile=readonly")
	return ok
}

func (o *oracle) accepts(t *testing.T, dir string) bool {
	if !o.initialises(t, dir) {
		return false
	}
	output, _ := o.run(t, dir, "validate")
	if !mismatchesChecksums(output) && !strings.Contains(output, "failed to instantiate provider") {
		t.Fatalf("validate neither refuses a package nor tries to start one:\n%s", output)
	}
	return !mismatchesChecksums(output)
}

// confirm asserts that the engine, in a real checkout of the head's index, agrees with works on this platform.
func (o *oracle) confirm(t *testing.T, repo *testkit.World, p pull) {
	checkedOut := o.InFolder(t, nil)
	repo.Git("checkout-index", "--all", "--prefix="+checkedOut.Dir+"/")
	for _, f := range p.head.roots() {
		whole := o.accepts(t, checkedOut.Path(f.dir))
		if whole != o.works(t, p.head.state(f, p.base), []string{enginetest.Platform}) {
			t.Fatalf("the oracle is wrong about %s, which works: %t\n%s", f.dir, whole, o.render(p.head))
		}
	}
}
