package pulls

import (
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// suitability is the engine's verdict on a configuration, with a lock that has no hashes.
type suitability struct {
	Init, ReadOnly bool
	// Needed are the addresses that plain init locks, if it passes.
	Needed []string
	Error  string
}

const danglingLink = linkMark + "nowhere"

// question returns a root that is to the engine what the workplace is, without its hashes and the calls that omit names.
func (w workplace) question(engine provider.Engine, omit func(remote) bool) tree {
	root := w.flatten(w.Dir, omit)
	for _, name := range w.Files.in(path.Join(w.Dir, "tests"), testSuffix) {
		root["tests/"+path.Base(name)] = w.rewrite(root, w.Dir, name, omit)
	}
	lock, found := w.lock()
	switch {
	case strings.Contains(lock, junk):
		root[testkit.Lock] = junk
	case found:
		entries := entriesOf(lock)
		for i := range entries {
			entries[i].Hashes = nil
		}
		root[testkit.Lock] = renderLock(engine, entries)
	case w.Files.has(path.Join(w.Dir, testkit.Lock)):
		root[testkit.Lock] = danglingLink
	}
	return root
}

// upgrading turns a question into that of init -upgrade, which ignores what is locked and chooses among the local packages.
func (w workplace) upgrading(question tree) tree {
	root := maps.Clone(question)
	delete(root, testkit.Lock)
	root.put(pluginsDir, w.Files.below(path.Join(w.Dir, pluginsDir)))
	return root
}

func (w workplace) lock() (text string, found bool) {
	return w.Files.read(path.Join(w.Dir, testkit.Lock))
}

// flatten returns a module with its local modules below it, and with no name, comment or link of its own.
func (w workplace) flatten(dir string, omit func(remote) bool) tree {
	module := tree{"empty.tf": "\n"}
	for _, name := range w.Files.in(dir, ".tf") {
		text := w.rewrite(module, dir, name, omit)
		if strings.TrimSpace(text) == "" {
			continue
		}
		suffix := ".tf"
		if strings.HasSuffix(name, "_override.tf") {
			suffix = "_override.tf"
		}
		// Two files with one content declare everything twice, so both must stay.
		flat := digest(text)[:8]
		for module.has(flat + suffix) {
			flat += "-again"
		}
		module[flat+suffix] = text
	}
	return module
}

// rewrite returns a file of the module in dir, and puts the local modules that it calls into flat.
func (w workplace) rewrite(flat tree, dir, name string, omit func(remote) bool) string {
	text, found := w.Files.read(name)
	if !found {
		return danglingLink
	}
	if called, isRemote := remoteIn(text); isRemote && omit(called) {
		text = strings.Replace(text, called.call(), "", 1)
	}
	text = strings.Replace(commentPattern.ReplaceAllString(text, ""), backendBlock, "", 1)
	match := sourcePattern.FindStringSubmatch(text)
	if match == nil || !strings.HasPrefix(match[1], ".") {
		return text
	}
	target, place := w.Files.resolve(path.Join(dir, match[1])), "absent"
	if len(w.Files.below(target)) > 0 {
		child := w.flatten(target, omit)
		place = digest(child.String())[:8]
		flat.put(place, child)
	}
	return strings.Replace(text, fmt.Sprintf("%q", match[1]), `"./`+place+`"`, 1)
}

func (o *oracle) suitability(t *testing.T, engine provider.Engine, root tree) suitability {
	return remembered(t, o.memo, "suitability", string(engine)+root.String(), func() suitability {
		folder := onDisk(t, root)
		run := o.engineIn(t, engine, folder.Dir)
		output, ok := run("init", "-backend=false")
		if !ok {
			// A read-only init does all that a plain one does before it would write.
			return suitability{Error: firstError(output)}
		}
		written, _ := os.ReadFile(folder.Path(testkit.Lock))
		s := suitability{Init: true, Needed: addressesIn(string(written))}
		if slices.Equal(sortedSet(s.Needed), sortedSet(addressesIn(root[testkit.Lock]))) {
			// Plain init kept every entry and added none, which is all that a read-only one asks for.
			s.ReadOnly = true
			return s
		}
		output, s.ReadOnly = o.engineIn(t, engine, onDisk(t, root).Dir)("init", "-backend=false", "-lockfile=readonly")
		s.Error = firstError(output)
		return s
	})
}

func addressesIn(lock string) []string {
	var addresses []string
	for _, e := range entriesOf(lock) {
		addresses = append(addresses, e.Address)
	}
	return addresses
}
