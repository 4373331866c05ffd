package options

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// repairOptions are those that say what fix may change, as they were set.
type repairOptions struct {
	hashesOnly, upgrade bool
	providers           []provider.ReleaseID
	from                string
	modules             []string
	names               []permit.Name
	selection           permit.Select
	permit.Extras
}

// goalOption is an option that says what a fix is for. No two of them can hold.
type goalOption struct {
	name string
	goal permit.Goal
	on   bool
}

func (r repairOptions) goals() []goalOption {
	all := []goalOption{
		{"accept-module", permit.AcceptModules, len(r.modules) > 0},
		{"hashes-only", permit.HashesOnly, r.hashesOnly},
		{"upgrade", permit.Upgrade, r.upgrade},
		{"upgrade-provider", permit.UpgradeProviders, len(r.providers) > 0},
		{"versions-from", permit.VersionsFrom, r.from != "" && len(r.names) == 0},
		{SetName, permit.Set, len(r.names) > 0},
	}
	return slices.DeleteFunc(all, func(option goalOption) bool { return !option.on })
}

// extraOption is an option that adds a repair.
type extraOption struct {
	name string
	on   *bool
}

func (r *repairOptions) extras() []extraOption {
	return []extraOption{{"lock-modules", &r.LockModules}, {"pin", &r.Pin}, {"pin-modules", &r.PinModules}, {"prune", &r.Prune}}
}

// Intent returns what the options ask of fix.
func (o Options) Intent() permit.Intent {
	r := o.repair
	intent := permit.Intent{Providers: r.providers, From: r.from, Modules: r.modules, Names: r.names, Extras: r.Extras, Select: r.selection}
	for _, option := range r.goals() {
		intent.Goal = option.goal
	}
	return intent
}

// clash is two options that cannot both hold.
type clash struct{ first, second, hint string }

// contradiction finds two options that cannot both hold.
func (o Options) contradiction() (clash, bool) {
	const keepOne = "each says what fix may change, so keep one"
	goals := o.repair.goals()
	switch {
	case o.Mirror != "" && o.providerInstallation && o.Given("provider-installation"):
		return clash{"mirror", "provider-installation", "each says where providers come from, so keep one"}, true
	case len(goals) > 1:
		return clash{goals[0].name, goals[1].name, keepOne}, true
	case len(goals) == 0:
		return clash{}, false
	}
	goal := goals[0]
	for _, extra := range o.repair.extras() {
		isRuledOut := goal.goal == permit.HashesOnly
		if extra.name == "lock-modules" {
			// In a file, it may only record that the sum file was once asked for.
			isRuledOut = o.Given(extra.name) && (isRuledOut || goal.goal.IsNarrow())
		}
		if *extra.on && isRuledOut {
			return clash{goal.name, extra.name, keepOne}, true
		}
	}
	return clash{}, false
}

// yieldToGiven switches off what the file sets against the goal that a flag or input gives.
// A named move changes nothing else, whatever the file says.
func (o *Options) yieldToGiven() {
	goals := o.repair.goals()
	i := slices.IndexFunc(goals, func(option goalOption) bool { return o.Given(option.name) })
	if i < 0 {
		return
	}
	goal := goals[i].goal
	o.repair.hashesOnly, o.repair.upgrade = goal == permit.HashesOnly, goal == permit.Upgrade
	for _, extra := range o.repair.extras() {
		*extra.on = *extra.on && (o.Given(extra.name) || goal == permit.Upgrade)
	}
}

// MoveName tells a named move apart from others, and is the same whatever version it names. It is empty for any other run.
func (o Options) MoveName() string {
	r := o.repair
	if len(r.providers)+len(r.names) == 0 && r.from == "" {
		return ""
	}
	label, names := "versions", []string{}
	for _, id := range slices.SortedFunc(slices.Values(r.providers), provider.ReleaseID.Compare) {
		label, names = id.Address.Type, append(names, id.Address.String())
	}
	for _, name := range slices.SortedFunc(slices.Values(r.names), func(a, b permit.Name) int { return cmp.Compare(a.Text, b.Text) }) {
		label, names = SetName, append(names, name.Text)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", names, r.from, o.WorkingDirectory, o.Globs))
	return fmt.Sprintf("%s-%x", label, key[:3])
}

// Locations returns the value of each option that names a file, a folder or a URL. Some are empty.
func (o Options) Locations() []string { return []string{o.Config, o.CacheDir, o.Mirror, o.repair.from} }
