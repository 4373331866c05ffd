package oracle

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// edit changes a repository, mostly at the root f, and says what it did. If it does not apply, it returns "".
type edit func(g *generator, r *repository, f *folder) string

// A list names an edit more than once to make it likelier.
var (
	// debts are what may have happened to a root before the base.
	debts = []edit{
		onEntry(dropH1s), onEntry(dropH1s), onEntry(dropH1s), onEntry(addMadeUpHash), onEntry(replaceH1), onEntry(moveEntry),
		onEntry(plantPackage), deleteEntry, deleteLock, deleteLock, breakSyntax, changePin, changeNet,
	}
	edits = []edit{
		onEntry(moveEntry), onEntry(moveEntry), onEntry(moveEntry), onEntry(moveEntry), onEntry(retypeVersion),
		onEntry(dropH1s), onEntry(addMadeUpHash), onEntry(replaceH1), onEntry(plantPackage), deleteEntry, deleteLock, breakSyntax, lockAnew,
		changePin, changeNet, changeNet, changeShared, toggleSharedCall, toggleBackend,
		changeIgnoreFile, untrackLock, tightenPolicy, loosenPolicy,
		renameRoot, renameRoot, deleteRoot, turnIntoModule, editHarmlessly, editHarmlessly,
	}
)

// lockOf returns the lock that f reads, or nil.
func (r *repository) lockOf(f *folder) *lockFile {
	if owner := r.lockOwner(f); owner != nil && owner.lock.exists {
		return &owner.lock
	}
	return nil
}

// onEntry makes an edit of one entry of a published version.
func onEntry(change func(g *generator, r *repository, f *folder, e *testkit.LockEntry) string) edit {
	return func(g *generator, r *repository, f *folder) string {
		lock := r.lockOf(f)
		if lock == nil || len(lock.entries) == 0 {
			return ""
		}
		e := &lock.entries[g.rand.IntN(len(lock.entries))]
		if e.Version == absentVersion {
			return ""
		}
		// The base shares the list.
		e.Hashes = slices.Clone(e.Hashes)
		done := change(g, r, f, e)
		slices.Sort(e.Hashes)
		e.Hashes = slices.Compact(e.Hashes)
		return done
	}
}

// lockedPlatforms returns those whose true h1 the entry has.
func (w world) lockedPlatforms(e testkit.LockEntry) []string {
	release := w.Registry.Lookup(e.Address, e.Version)
	return slices.DeleteFunc(slices.Clone(release.Platforms), func(p string) bool { return !slices.Contains(e.Hashes, release.H1(p)) })
}

func (g *generator) fewPlatforms() []string {
	one := pick(g, platforms...)
	return pick(g, []string{one}, []string{one}, without(platforms, one), without(withWindows, one), nil)
}

func moveEntry(g *generator, r *repository, f *folder, e *testkit.LockEntry) string {
	_, source, _ := strings.Cut(e.Address, "/")
	choices := without(r.fittingVersions(f, source), e.Version)
	if g.chance(15) {
		choices = without(releases[source], e.Version)
	}
	if len(choices) == 0 {
		return ""
	}
	same := g.lockedPlatforms(*e)
	from, locked := e.Version, pick(g, same, same, r.policy.wanted(), withWindows, g.fewPlatforms())
	*e = g.entry(e.Address, pick(g, choices...), locked)
	return fmt.Sprintf("move %s from %s to %s, locked for %s", source, from, e.Version, locked)
}

func retypeVersion(g *generator, _ *repository, _ *folder, e *testkit.LockEntry) string {
	if e.Address != g.address(widget) {
		return ""
	}
	e.Version = pick(g, without([]string{"2.4.0", "2.6.0", absentVersion}, e.Version)...)
	return "type the version " + e.Version + " over the widget's, and keep the hashes"
}

func dropH1s(g *generator, _ *repository, _ *folder, e *testkit.LockEntry) string {
	kept := g.fewPlatforms()
	hashes := g.entry(e.Address, e.Version, kept).Hashes
	e.Hashes = slices.DeleteFunc(e.Hashes, func(h provider.Hash) bool { return h.IsH1() && !slices.Contains(hashes, h) })
	return fmt.Sprintf("drop each h1 of %s but those of %s", path.Base(e.Address), kept)
}

func addMadeUpHash(g *generator, _ *repository, _ *folder, e *testkit.LockEntry) string {
	hash := g.madeUp()
	e.Hashes = append(e.Hashes, hash)
	return fmt.Sprintf("add the made-up %s to %s", hash, path.Base(e.Address))
}

// replaceH1 loses a platform in a way that counting the lines does not show.
func replaceH1(g *generator, _ *repository, _ *folder, e *testkit.LockEntry) string {
	release, locked := g.Registry.Lookup(e.Address, e.Version), g.lockedPlatforms(*e)
	if len(locked) == 0 {
		return ""
	}
	lost, other := pick(g, locked...), pick(g, release.H1("windows_amd64"), h1Of(nil))
	e.Hashes = append(without(e.Hashes, release.H1(lost)), other)
	return fmt.Sprintf("replace the h1 of %s for %s by %s", path.Base(e.Address), lost, other)
}

func plantPackage(g *generator, _ *repository, f *folder, e *testkit.LockEntry) string {
	f.vendored = vendored{address: e.Address, version: e.Version, platforms: g.Registry.Lookup(e.Address, e.Version).Platforms, forged: g.chance(75)}
	if !f.vendored.forged {
		return "vendor the published packages of " + path.Base(e.Address)
	}
	if g.chance(50) {
		f.vendored.platforms = []string{pick(g, platforms...)}
	}
	done := fmt.Sprintf("plant a forged %s for %s", path.Base(e.Address), f.vendored.platforms)
	if g.chance(70) {
		e.Hashes = append(e.Hashes, h1Of(forgedProgram(e.Address)))
		done += ", and lock its h1"
	}
	return done
}

func deleteEntry(g *generator, r *repository, f *folder) string {
	lock := r.lockOf(f)
	if lock == nil || len(lock.entries) == 0 {
		return ""
	}
	i := g.rand.IntN(len(lock.entries))
	done := "delete the entry of " + path.Base(lock.entries[i].Address)
	lock.entries = slices.Delete(lock.entries, i, i+1)
	return done
}

func deleteLock(_ *generator, _ *repository, f *folder) string {
	if !f.hasLockPath() {
		return ""
	}
	f.lock, f.link = lockFile{}, ""
	return "delete the lock"
}

func breakSyntax(g *generator, r *repository, f *folder) string {
	lock := r.lockOf(f)
	if lock == nil {
		return ""
	}
	lock.junk = pick(g, "}\n", ">>>>>>> main\n")
	return "break the lock's syntax"
}

func lockAnew(g *generator, r *repository, f *folder) string {
	f.lock, f.link = lockFile{}, ""
	g.relock(r, f)
	return "write the lock anew"
}

// perhapsRelock ends an edit of the configuration, whose author may or may not think of the lock.
func (g *generator) perhapsRelock(r *repository, f *folder, done string) string {
	if g.chance(50) {
		return done
	}
	g.relock(r, f)
	return done + ", and lock"
}

func changePin(g *generator, r *repository, f *folder) string {
	f.pin = pick(g, without(pins, f.pin)...)
	return g.perhapsRelock(r, f, fmt.Sprintf("pin the widget to %q", f.pin))
}

func changeNet(g *generator, r *repository, f *folder) string {
	from := f.net
	f.net = pick(g, without(append([]string{""}, netVersions...), from)...)
	if from != "" && g.chance(10) {
		f.net = absentVersion
	}
	return g.perhapsRelock(r, f, fmt.Sprintf("move the registry module from %q to %q", from, f.net))
}

func changeShared(g *generator, r *repository, f *folder) string {
	if !f.callsShared {
		return ""
	}
	r.shared = pick(g, without(sharedNeeds, r.shared)...)
	return g.perhapsRelock(r, f, fmt.Sprintf("let the local module need %q", r.shared.source))
}

func toggleSharedCall(g *generator, r *repository, f *folder) string {
	f.callsShared = !f.callsShared
	return g.perhapsRelock(r, f, fmt.Sprintf("call the local module: %t", f.callsShared))
}

func toggleBackend(_ *generator, _ *repository, f *folder) string {
	f.backend = !f.backend
	return fmt.Sprintf("have a backend: %t", f.backend)
}

func changeIgnoreFile(g *generator, r *repository, _ *folder) string {
	r.ignore = pick(g, without(ignoreFiles, r.ignore)...)
	return fmt.Sprintf("let git ignore %q", r.ignore.text)
}

func untrackLock(g *generator, r *repository, f *folder) string {
	if !f.hasLockPath() || g.chance(50) {
		return ""
	}
	f.untracked, r.ignore = true, ignoreFile{text: testkit.Lock + "\n", hidesLock: true}
	return "ignore locks, and take this one out of the index"
}

func tightenPolicy(g *generator, r *repository, _ *folder) string {
	if r.policy.silences && g.chance(50) {
		r.policy = policy{}
		return "delete the loose policy"
	}
	r.policy = pick(g, stricterPolicies...)
	return fmt.Sprintf("set the strict policy %q", r.policy.text)
}

func loosenPolicy(g *generator, r *repository, _ *folder) string {
	r.policy = pick(g, looserPolicies...)
	return fmt.Sprintf("set the loose policy %q", r.policy.text)
}

func renameRoot(g *generator, r *repository, f *folder) string {
	from := f.dir
	f.dir = pick(g, without([]string{"live/" + f.name, "envs/" + f.name + "-eu"}, from)...)
	for _, other := range r.folders {
		if other.link == from && g.chance(70) {
			other.link = f.dir
		}
	}
	return "rename to " + f.dir
}

func deleteRoot(_ *generator, r *repository, f *folder) string {
	if len(r.roots()) == 1 {
		return ""
	}
	r.folders = without(r.folders, f)
	return "delete the root"
}

func turnIntoModule(g *generator, r *repository, f *folder) string {
	caller := pick(g, r.roots()...)
	if caller == f || caller.callee != "" || f.callee != "" {
		return ""
	}
	caller.callee, f.backend, f.lock, f.link, f.vendored = f.dir, false, lockFile{}, "", vendored{}
	return g.perhapsRelock(r, caller, "become a module of "+caller.name)
}

func editHarmlessly(g *generator, r *repository, f *folder) string {
	if g.chance(20) {
		r.readme += "\nAsk the platform team.\n"
		return "edit the README"
	}
	f.comment += "# This moves every line down.\n"
	return "add a comment"
}
