package pulls

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func renderLock(engine provider.Engine, entries []testkit.LockEntry) string {
	text := testkit.Locked()
	if engine == provider.OpenTofu {
		text = testkit.TofuLocked()
	}
	for _, e := range entries {
		e.Hashes = sortedSet(e.Hashes)
		text += e.String()
	}
	return text
}

func entriesOf(lock string) []testkit.LockEntry {
	_, entries := testkit.SplitLock(lock)
	return entries
}

// entry locks a release for those of the platforms that it is published for.
func (d *draft) entry(address, version string, wanted []string) testkit.LockEntry {
	release := d.registry.Lookup(address, version)
	published := only(wanted, func(p string) bool { return slices.Contains(release.Platforms, p) })
	return testkit.LockEntry{Address: address, Version: version, Hashes: release.Hashes(published...)}
}

// relock brings each lock of the area up to date.
func (d *draft) relock() {
	for _, name := range only(d.files(), isLock) {
		dir := path.Dir(name)
		switch {
		case d.isConfigured(dir) && d.hasLock(dir):
			d.lock(name, d.reading(dir).constraints())
		case d.tree[name] == "":
			d.lock(name, map[string][]string{widget: nil})
		}
	}
}

// lock keeps the entries that fit, drops the unused and locks the rest in full.
func (d *draft) lock(name string, constraints map[string][]string) {
	name = d.resolve(name)
	old := entriesOf(d.tree[name])
	var entries []testkit.LockEntry
	for _, source := range slices.Sorted(maps.Keys(constraints)) {
		fit := releases[source]
		for _, constraint := range constraints[source] {
			fit = only(fit, func(version string) bool { return slices.Contains(fitting[constraint], version) })
		}
		address := addressOf(d.engine, source)
		kept := slices.IndexFunc(old, func(e testkit.LockEntry) bool { return e.Address == address })
		switch {
		case kept >= 0 && (len(fit) == 0 || slices.Contains(fit, old[kept].Version)):
			entries = append(entries, old[kept])
		case len(fit) > 0:
			entries = append(entries, d.entry(address, fit[0], policyOf(d.tree).wanted()))
		}
	}
	d.tree[name] = renderLock(d.engine, entries)
}

// readableLock returns a lock of the area that parses and has an entry, or "".
func (d *draft) readableLock() string {
	return d.oneOf(only(d.files(), func(name string) bool {
		return isLock(name) && len(entriesOf(d.tree[name])) > 0 && !strings.Contains(d.tree[name], junk)
	}))
}

// entryEdit is an edit of one entry of a published version.
type entryEdit struct {
	*draft
	*testkit.LockEntry
	release *registrytest.Published
	dir     string
}

func onEntry(change func(e entryEdit)) func(d *draft) string {
	return func(d *draft) string {
		name := d.readableLock()
		if name == "" {
			return ""
		}
		entries := entriesOf(d.tree[name])
		entry := &entries[d.IntN(len(entries))]
		release := d.registry.Lookup(entry.Address, entry.Version)
		if release == nil {
			return ""
		}
		before := maps.Clone(d.tree)
		change(entryEdit{d, entry, release, path.Dir(name)})
		d.tree[name] = renderLock(d.engine, entries)
		if maps.Equal(before, d.tree) {
			return ""
		}
		return name
	}
}

// lockedPlatforms returns those whose true h1 the entry has.
func (e entryEdit) lockedPlatforms() []string {
	return only(e.release.Platforms, func(p string) bool { return slices.Contains(e.Hashes, e.release.H1(p)) })
}

func (d *draft) fewPlatforms() []string {
	one := pick(d.dice, platforms...)
	return pick(d.dice, []string{"darwin_arm64"}, []string{"darwin_arm64"}, []string{one}, without(platforms, one), without(allPlatforms, one), nil)
}

// moveTo mostly takes a version that the usual pin allows. It reports whether there is another one.
func (e entryEdit) moveTo(locked []string) bool {
	choices := without(releases[sourceOf(e.Address)], e.Version, partialVersion)
	if len(choices) == 0 {
		return false
	}
	*e.LockEntry = e.entry(e.Address, pick(e.dice, choices[0], choices[0], pick(e.dice, choices...)), locked)
	return true
}

func bumpEntry(e entryEdit) {
	e.moveTo(pick(e.dice, e.lockedPlatforms(), e.lockedPlatforms(), policyOf(e.tree).wanted(), allPlatforms))
}

func bumpForFewPlatforms(e entryEdit) { e.moveTo(e.fewPlatforms()) }

func bumpWithoutChecksums(e entryEdit) {
	if e.moveTo(e.lockedPlatforms()) {
		dropChecksums(e)
	}
}

func bumpToPartialRelease(e entryEdit) {
	if sourceOf(e.Address) == widget {
		*e.LockEntry = e.entry(e.Address, partialVersion, platforms)
	}
}

func retypeVersion(e entryEdit) {
	if sourceOf(e.Address) == widget {
		e.Version = pick(e.dice, "2.4.0", "2.6.0", absentVersion)
	}
}

func dropH1s(e entryEdit) {
	kept := e.entry(e.Address, e.Version, e.fewPlatforms()).Hashes
	e.Hashes = only(e.Hashes, func(h provider.Hash) bool { return !h.IsH1() || slices.Contains(kept, h) })
}

func keepOnlyWindows(e entryEdit) { e.Hashes = []provider.Hash{e.release.H1(windows)} }

func dropChecksums(e entryEdit) { e.Hashes = only(e.Hashes, provider.Hash.IsH1) }

func dropAllHashes(e entryEdit) { e.Hashes = nil }

func completeHashes(e entryEdit) {
	e.Hashes = append(e.Hashes, e.entry(e.Address, e.Version, pick(e.dice, platforms, allPlatforms)).Hashes...)
}

func addFalseHash(e entryEdit) {
	number := e.IntN(3)
	e.Hashes = append(e.Hashes, pick(e.dice, h1Of(tree{"made-up": fmt.Sprint(number)}), provider.Hash(fmt.Sprintf("zh:%064x", number))))
}

// replaceH1 loses a platform in a way that counting the lines does not show.
func replaceH1(e entryEdit) {
	lost := e.oneOf(e.lockedPlatforms())
	if lost != "" && slices.Contains(e.release.Platforms, windows) {
		e.Hashes = append(without(e.Hashes, e.release.H1(lost)), pick(e.dice, e.release.H1(windows), h1Of(nil)))
	}
}

// putPackages replaces what terraform.d/plugins has of the entry's provider.
func (e entryEdit) putPackages(forged bool, platforms []string) {
	dir, form := path.Join(e.dir, pluginsDir, e.Address), packageForm{packed: e.chance(50), forged: forged}
	e.remove(dir)
	for _, platform := range platforms {
		e.put(dir, form.files(*e.LockEntry, e.release, platform))
	}
}

func vendorPackages(e entryEdit) { e.putPackages(false, e.release.Platforms) }

func plantPackage(e entryEdit) {
	e.putPackages(true, pick(e.dice, platforms, platforms, []string{"linux_amd64"}))
	if e.chance(70) {
		e.Hashes = append(e.Hashes, h1Of(forgedProgram(e.Address)))
	}
}

func forgeAndLoosen(d *draft) string {
	target := onEntry(pick(d.dice, plantPackage, addFalseHash))(d)
	if target != "" {
		d.setPolicy(pick(d.dice, only(policies, func(p policy) bool { return p.silencesAlarms })...))
	}
	return target
}

func deleteEntry(d *draft) string {
	name := d.readableLock()
	if name != "" {
		entries := entriesOf(d.tree[name])
		i := d.IntN(len(entries))
		d.tree[name] = renderLock(d.engine, slices.Delete(entries, i, i+1))
	}
	return name
}

func deleteLock(d *draft) string {
	name := d.oneOf(only(d.files(), isLock))
	delete(d.tree, name)
	return name
}

func untrackLock(d *draft) string {
	name := d.readableLock()
	if name != "" {
		d.ignored[name], d.tree[".gitignore"] = d.tree[name], pick(d.dice, testkit.Lock+"\n", ".terraform*\n!.terraform-version\n")
		delete(d.tree, name)
	}
	return name
}

func breakLock(d *draft) string {
	name := d.readableLock()
	if name != "" {
		d.tree[name] += junk
	}
	return name
}

func lockAnew(d *draft) string {
	dir := d.folder(func(string) bool { return true })
	if dir == "" {
		return ""
	}
	delete(d.tree, testkit.LockOf(dir))
	d.lock(testkit.LockOf(dir), d.reading(dir).constraints())
	return dir
}
