package permit

import "github.com/org/lock-guard/internal/tf/provider"

// Intent is what the user asks of fix. It cannot contradict itself. The zero value is a plain repair.
type Intent struct {
	Goal Goal
	// Providers, From and Modules are what the goals UpgradeProviders, VersionsFrom and AcceptModules name.
	// A provider has a name as provider.ParseName gives it, and may have no version.
	Providers []provider.ReleaseID
	From      string
	Modules   []string
	// Names are what Set names. With From, they have no versions.
	Names  []Name
	Extras Extras
	Select Select
}

// Name is a provider, a module or an engine as the user names it, or All.
type Name struct {
	Text string
	// Version is exact, the start of a version, or empty for the newest.
	Version string
}

// All names every provider and module.
const All = "all"

// Goal is what a fix is for. Each but the first is the option of that name.
type Goal int

// The goals.
const (
	Repair Goal = iota
	HashesOnly
	Upgrade
	UpgradeProviders
	VersionsFrom
	Set
	AcceptModules
)

// IsNarrow reports whether the goal names what is to change, so that nothing else may.
func (g Goal) IsNarrow() bool { return g >= UpgradeProviders }

// Moves reports whether the goal is to move versions that fit.
func (g Goal) Moves() bool { return g >= Upgrade && g < AcceptModules }

// Extras are the repairs that fix makes only on request. Each is the option of that name.
type Extras struct {
	Prune, Pin, PinModules, LockModules bool
}

// Select says how a version is chosen where a lock has none that fits. The zero value is as Smallest.
type Select string

// The ways to select.
const (
	// Smallest takes the smallest step from the version that was in use.
	Smallest Select = "smallest"
	// Newest takes the newest version that fits, as the engines do.
	Newest Select = "newest"
	// Nearest prefers a version that is in use nearby.
	Nearest Select = "nearest"
)
