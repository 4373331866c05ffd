package pulls

import (
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// request is the command line of a fix.
type request struct {
	// options has the value of each flag, or "" for one that takes none.
	options map[string]string
	path    string
	// source is the lock that versions-from names.
	source string
}

// elsewhere stands for a lock outside the repository, until that has a path.
const elsewhere = "ELSEWHERE"

var (
	// Any two aims contradict each other, and hashes-only contradicts each addition too.
	aims      = []string{"upgrade", "upgrade-provider", "versions-from", "hashes-only"}
	additions = []string{"prune", "pin", "pin-modules", "lock-modules"}
)

func generateRequest(registry *registrytest.Server, seed uint64, p pull) request {
	d := &draft{dice: diceFor(forOptions, seed, p.number), tree: p.head, engine: p.engine, registry: registry}
	q := request{options: map[string]string{}}
	migrations := 10
	if slices.Contains(d.sources(), exclusives[p.engine]) {
		migrations = 30
	}
	switch {
	case d.chance(migrations):
		q.options["engine"] = string(otherEngine(p.engine))
	case d.chance(50):
		q.aimAt(d, pick(d.dice, slices.Concat(aims, []string{"upgrade", "upgrade-provider"})...))
		if d.chance(5) {
			q.aimAt(d, pick(d.dice, aims...))
		}
	}
	for _, addition := range additions {
		if d.chance(15) && (!q.has("hashes-only") || d.chance(30)) {
			q.options[addition] = ""
		}
	}
	if d.chance(40) {
		q.options["since"] = "main"
	}
	if d.chance(15) {
		q.options["assume-complete"] = ""
	}
	if d.chance(20) {
		q.options["select"] = pick(d.dice, "newest", "nearest")
	}
	if d.chance(15) {
		q.options["platforms"] = strings.Join(pick(d.dice, []string{"linux_amd64"}, []string{"darwin_arm64", "linux_amd64"}, platforms, allPlatforms), ",")
	}
	if d.chance(20) {
		q.path = d.oneOf(append(only(d.dirs(), d.isConfigured), d.areas()...))
	}
	return q
}

func (q *request) aimAt(d *draft, aim string) {
	q.options[aim] = ""
	switch aim {
	case "upgrade-provider":
		source := pick(d.dice, append(d.sources(), widget)...)
		q.options[aim] = source + pick(d.dice, "", "@"+pick(d.dice, releases[source]...))
	case "versions-from":
		lock := d.oneOf(only(d.names(), func(name string) bool { return isLock(name) && d.hasLock(path.Dir(name)) }))
		if lock != "" && d.chance(30) {
			q.options[aim] = lock
			q.source, _ = d.read(lock)
			return
		}
		var entries []testkit.LockEntry
		for _, source := range []string{ladder, widget} {
			entries = append(entries, d.entry(addressOf(d.engine, source), pick(d.dice, releases[source]...), platforms))
		}
		q.options[aim], q.source = elsewhere, renderLock(d.engine, entries)
	}
}

// sources returns the providers that any file declares.
func (t tree) sources() []string {
	return slices.Sorted(maps.Keys(reading{text: strings.Join(slices.Collect(maps.Values(t)), "\n")}.constraints()))
}

func (q request) has(option string) bool {
	_, given := q.options[option]
	return given
}

func (q request) selects(way string) bool { return q.options["select"] == way }

func (q request) contradictsItself() bool {
	return len(only(aims, q.has)) > 1 || q.has("hashes-only") && slices.ContainsFunc(additions, q.has)
}

// platforms returns nil if the option is not given.
func (q request) platforms() []string {
	if !q.has("platforms") {
		return nil
	}
	return strings.Split(q.options["platforms"], ",")
}

// asksFor reports whether the request itself may take a provider to a version, however far away that is.
func (q request) asksFor(e testkit.LockEntry) bool {
	named, _, _ := strings.Cut(q.options["upgrade-provider"], "@")
	return q.has("upgrade") || q.selects("newest") || named == sourceOf(e.Address) || locksRelease(q.source, e)
}

// locksRelease reports whether a lock has an entry's provider at its version, on whichever public registry.
func locksRelease(lock string, e testkit.LockEntry) bool {
	return slices.ContainsFunc(entriesOf(lock), func(other testkit.LockEntry) bool {
		return sourceOf(other.Address) == sourceOf(e.Address) && other.Version == e.Version
	})
}

func (q request) words() []string {
	words := []string{"fix"}
	for _, option := range slices.Sorted(maps.Keys(q.options)) {
		words = append(words, "--"+option, q.options[option])
	}
	return without(append(words, q.path), "")
}

// args writes the source of versions, if that lies outside the repository.
func (q request) args(t *testing.T) []string {
	args := q.words()
	i := slices.Index(args, elsewhere)
	if i >= 0 {
		args[i] = onDisk(t, tree{testkit.Lock: q.source}).Path(testkit.Lock)
	}
	return args
}

func (q request) String() string {
	text := strings.Join(q.words(), " ")
	for _, e := range entriesOf(q.source) {
		text += "; its source has " + sourceOf(e.Address) + " " + e.Version
	}
	return text
}
