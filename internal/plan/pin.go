package plan

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/lockfile"
	"github.com/org/lock-guard/internal/module"
	"github.com/org/lock-guard/internal/provider"
	"github.com/org/lock-guard/internal/rules"
	"github.com/org/lock-guard/internal/survey"
)

// Pin is a constraint to write into a root.
type Pin struct {
	Address    provider.Address
	Constraint string
}

// Pinner edits configuration without writing it.
type Pinner interface {
	// Edit returns the changes that write into a root those of the pins that can be.
	Edit(root survey.Root, pins []Pin) []Change
	// Reread returns a reader of the roots' trees as they are once changes are made.
	Reread(changes []Change) func(survey.Root) module.Tree
}

// pin plans the pins, and brings the drafts up to date with them. An edit is
// kept only if every root that loads the edited folder means what it meant.
func (p Planner) pin(drafts []*draft, found findings) []Change {
	edits := map[string][]Change{}
	for _, d := range drafts {
		for _, root := range d.site.Roots {
			pins := d.pinsFor(root, found)
			if len(pins) == 0 {
				continue
			}
			changes := p.Pinner.Edit(root, pins)
			if len(changes) > 0 && !slices.ContainsFunc(changes, func(c Change) bool { return p.Frozen[c.Path] }) {
				edits[root.Path] = changes
			}
		}
	}
	for len(edits) > 0 {
		changes := slices.Concat(slices.Collect(maps.Values(edits))...)
		if pinned, harmless := p.tryPins(drafts, changes, edits); harmless {
			for d, site := range pinned {
				d.adoptPins(site)
			}
			return changes
		}
	}
	return nil
}

// tryPins rereads the sites that the changes bear on, and deletes from edits those that do harm.
func (p Planner) tryPins(drafts []*draft, changes []Change, edits map[string][]Change) (pinned map[*draft]survey.Site, harmless bool) {
	treeOf := p.Pinner.Reread(changes)
	pinned, harmless = map[*draft]survey.Site{}, true
	tried := maps.Clone(edits)
	for _, d := range drafts {
		var edited []string
		for _, root := range d.site.Roots {
			for _, name := range root.Tree.Reads {
				edited = append(edited, slices.DeleteFunc([]string{name, path.Dir(name)}, func(dir string) bool { return tried[dir] == nil })...)
			}
		}
		if len(edited) == 0 {
			continue
		}
		if pinned[d] = d.site.WithTrees(treeOf); !d.keepsMeaning(pinned[d]) {
			harmless = false
			for _, dir := range edited {
				delete(edits, dir)
			}
		}
	}
	return pinned, harmless
}

func (d *draft) pinsFor(root survey.Root, found findings) []Pin {
	var pins []Pin
	for _, need := range root.Needs() {
		version, locked := d.version(need.Address)
		if locked && need.Constraints.Allows(version) && found.broken([]string{root.Path}, need.Address, rules.UnpinnedProvider, rules.FloorOnlyProvider) {
			pins = append(pins, Pin{Address: need.Address, Constraint: fmt.Sprintf("~> %d.%d", version.Major(), version.Minor())})
		}
	}
	return pins
}

// keepsMeaning reports whether a pinned site needs the same providers, and still allows their locked versions.
func (d *draft) keepsMeaning(pinned survey.Site) bool {
	return pinned.Complete() == d.site.Complete() && slices.EqualFunc(d.site.Needs, pinned.Needs, func(was, is survey.Need) bool {
		version, locked := d.version(was.Address)
		return was.Address == is.Address && (!locked || was.Constraints.Allows(version) == is.Constraints.Allows(version))
	})
}

func (d *draft) adoptPins(pinned survey.Site) {
	writable := !slices.ContainsFunc(d.entries, func(e lockfile.Entry) bool { return e.Contested })
	for i, need := range pinned.Needs {
		if _, locked := d.version(need.Address); writable && locked && need.Constraints.String() != d.site.Needs[i].Constraints.String() {
			d.note("%s: recorded the constraints %q", need.Address.Short(), need.Constraints)
		}
	}
	d.site = pinned
}
