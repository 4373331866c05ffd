package initscan

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// IsAtlantisConfig reports whether name, a slash path from the repository's top, is Atlantis's configuration.
func IsAtlantisConfig(name string) bool { return name == "atlantis.yaml" || name == "atlantis.yml" }

// atlantisUpgrades records the inits of Atlantis's workflows that have -upgrade. One that is merely writable
// is left alone: Atlantis adds -upgrade where a root has no lock, and the engines refuse that beside -lockfile=readonly.
func (d *document) atlantisUpgrades(root *yaml.Node) {
	for _, workflow := range d.children(d.get(root, "workflows")) {
		for _, stage := range d.children(workflow) {
			for _, step := range d.children(d.get(stage, "steps")) {
				if run := d.get(step, "run"); run != nil {
					d.script(cmp.Or(d.get(run, "command"), run), environment{}, nil)
				}
				for _, arg := range d.children(d.get(d.get(step, "init"), "extra_args")) {
					found, _, _ := writableInit([]string{"terraform", "init", arg.Value}, environment{})
					d.inits = append(d.inits, Init{Pos: syntax.Pos{File: d.name, Line: arg.Line}, Command: "init", Upgrade: found.upgrade})
				}
			}
		}
	}
	d.inits = slices.DeleteFunc(d.inits, func(init Init) bool { return !init.Upgrade })
}
