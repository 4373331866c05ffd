package pulls

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// failure is a step that fails on a platform.
type failure struct{ step, platform string }

const plainInit, readOnlyInit, validate = "init", "read-only init", "validate"

func (o outcome) failures(platform string) []failure {
	var failures []failure
	for i, passes := range []bool{o.Init, o.ReadOnly, o.Validate} {
		if !passes {
			failures = append(failures, failure{[]string{plainInit, readOnlyInit, validate}[i], platform})
		}
	}
	return failures
}

// entryState is an entry, with what the engine and the registry say of it.
type entryState struct {
	testkit.LockEntry
	// packages are its provider's in terraform.d/plugins, and forged the platforms for which they replace the release.
	packages tree
	forged   []string
	untrue   []provider.Hash
	failures []failure

	hasWindows, hasAllPlatforms bool
}

func (e entryState) equals(other entryState) bool {
	return e.String() == other.String() && maps.Equal(e.packages, other.packages)
}

func (e entryState) isTrusted() bool { return len(e.Hashes) > 0 && len(e.untrue)+len(e.forged) == 0 }

type lockState string

const (
	noLock       lockState = "no lock"
	danglingLock lockState = "a dangling lock"
	brokenLock   lockState = "a lock that does not parse"
	readableLock lockState = "a lock"
)

// state is a folder on one side of a pull request.
type state struct {
	role role
	reading
	lock lockState
	// ownsLock says that the lock lies in the folder, and not in a unit's source.
	ownsLock bool
	entries  map[string]entryState
	// strayPackages are those in terraform.d/plugins that have no entry. The probes do not cover them.
	strayPackages tree
	// question is what the engine was asked about the configuration, and config its answer.
	question string
	config   suitability
	// visible is the answer without the modules that lock-guard may fail to read.
	visible suitability
	// upgrades says that init -upgrade passes, with the packages in terraform.d/plugins. It is asked only where plain init fails.
	upgrades bool
}

// stateOf judges a folder on the platforms that the head wants, so that wanting another one breaks nothing.
func (o *oracle) stateOf(t *testing.T, p pull, side tree, dir string, r role) state {
	s := state{role: r, lock: noLock, entries: map[string]entryState{}}
	if r == noFolder {
		return s
	}
	s.reading, s.ownsLock = side.reading(dir), side.hasLock(dir)
	w := o.workplaceOf(t, side, dir)
	if w.Refusal != "" {
		s.question = "refused\n" + commentPattern.ReplaceAllString(s.text, "")
		s.config = suitability{Error: w.Refusal}
		s.visible = s.config
		w = workplace{Files: side, Dir: side.likelyLockDir(dir)}
	} else {
		question := w.question(p.engine, func(remote) bool { return false })
		s.question, s.config = question.String(), o.suitability(t, p.engine, question)
		s.visible = o.suitability(t, p.engine, w.question(p.engine, func(r remote) bool { return p.network.reachOfModule(r) != reachable }))
		s.upgrades = !s.config.Init && o.suitability(t, p.engine, w.upgrading(question)).Init
	}

	lock, found := w.lock()
	s.strayPackages = w.Files.below(path.Join(w.Dir, pluginsDir))
	s.strayPackages.remove(string(otherEngine(p.engine).DefaultHost()))
	switch {
	case strings.Contains(lock, junk):
		s.lock = brokenLock
	case found:
		s.lock = readableLock
		for _, e := range entriesOf(lock) {
			s.entries[e.Address] = o.entryStateOf(t, p, e, s.strayPackages.below(e.Address))
			s.strayPackages.remove(e.Address)
		}
	case w.Files.has(path.Join(w.Dir, testkit.Lock)):
		s.lock = danglingLock
	}
	return s
}

// likelyLockDir returns where the lock lies of a unit that Terragrunt refuses, and so cannot tell about.
func (t tree) likelyLockDir(dir string) string {
	if template, generated := t.stackUnits()[dir]; generated {
		return template
	}
	return dir
}

func (o *oracle) entryStateOf(t *testing.T, p pull, e testkit.LockEntry, packages tree) entryState {
	s := entryState{LockEntry: e, packages: packages, untrue: falseHashes(o.hosts.registry, e)}
	if release := o.hosts.registry.Lookup(e.Address, e.Version); release != nil {
		lacking := only(release.Platforms, func(platform string) bool { return !slices.Contains(e.Hashes, release.H1(platform)) })
		s.hasWindows, s.hasAllPlatforms = slices.Contains(without(release.Platforms, lacking...), windows), len(lacking) == 0
	}
	for _, platform := range p.wanted() {
		s.failures = append(s.failures, o.probe(t, p.engine, e, packages, platform).failures(platform)...)
		if form, _ := formIn(packages, e, platform); form.forged {
			s.forged = append(s.forged, platform)
		}
	}
	return s
}

// needs goes by the engine's answer, or by the text where the engine gives none.
func (s state) needs(address string) bool {
	if s.config.Init {
		return slices.Contains(s.config.Needed, address)
	}
	return s.constraints()[sourceOf(address)] != nil
}

func (s state) addresses() []string { return slices.Sorted(maps.Keys(s.entries)) }

func (s state) missing(answer suitability) []string { return without(answer.Needed, s.addresses()...) }

func (s state) unused() []string {
	return only(s.addresses(), func(address string) bool { return s.config.Init && !s.needs(address) })
}

// failsReadOnly leaves out a failure for unused entries alone, since the state may need them.
func (s state) failsReadOnly(answer suitability) bool {
	onlyUnused := answer.Init && len(s.missing(answer)) == 0 && len(answer.Needed) < len(s.entries)
	return !answer.ReadOnly && !onlyUnused
}

// failures returns all steps that fail on a platform.
func (s state) failures(platform string) []failure {
	failures := outcome{s.config.Init, s.config.ReadOnly, s.config.ReadOnly}.failures(platform)
	for _, address := range only(s.addresses(), s.needs) {
		failures = append(failures, only(s.entries[address].failures, func(f failure) bool { return f.platform == platform })...)
	}
	return failures
}

// equals reports whether the engine and lock-guard meet the same on both sides, apart from names and comments.
func (s state) equals(other state) bool {
	sameConfig := s.role == other.role && s.question == other.question && s.isOpaque() == other.isOpaque() && slices.Equal(s.remotes, other.remotes)
	return sameConfig && maps.EqualFunc(s.entries, other.entries, entryState.equals) && maps.Equal(s.strayPackages, other.strayPackages)
}

func (s state) String() string {
	if s.role == noFolder {
		return s.role.String()
	}
	text := fmt.Sprintf("a %s with %s; without hashes, init passes: %t, read-only: %t %s", s.role, s.lock, s.config.Init, s.config.ReadOnly, s.config.Error)
	for _, address := range s.addresses() {
		e := s.entries[address]
		text += fmt.Sprintf("\n      %s %s: %d hashes, %d false; forged for %v; fails: %s", sourceOf(address), e.Version, len(e.Hashes), len(e.untrue), e.forged, byStep(e.failures))
	}
	return text
}

func byStep(failures []failure) string {
	platforms := map[string][]string{}
	for _, f := range failures {
		platforms[f.step] = append(platforms[f.step], f.platform)
	}
	return strings.TrimPrefix(fmt.Sprint(platforms), "map")
}
