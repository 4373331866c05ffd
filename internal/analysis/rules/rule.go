package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
)

// Rule is one rule. Each is declared in a file of its own, and registered in list.
type Rule struct {
	ID       ID
	Severity Severity
	Repair   Repair
	// Summary is one sentence on what the rule finds.
	Summary string

	// NeverExisting says that a finding counts as new even if the base has it too.
	NeverExisting bool
	// Inconclusive says that a finding reports a check that could not be made, not something broken.
	Inconclusive bool
	// OnChange says that the rule runs only when there is a base.
	OnChange bool
	// UnderBasePolicy says that the base's policy decides about a finding, not that of the change.
	UnderBasePolicy bool
	// NeedsReadableRoot says that the rule may miss a finding while the root's lock or configuration is invalid.
	NeedsReadableRoot bool
	// NeedsPackages says that the rule may miss a finding unless packages are downloaded.
	NeedsPackages bool
	// AuditsReplaced says that a provider check also sees the entries that fix would replace.
	AuditsReplaced bool
	// ComparesLocks says that the rule reads the locks of all roots, and nothing else.
	ComparesLocks bool

	// A rule sets one of these checks. Check fills in the rule and severity of the findings.
	root     func(survey.Root) []Finding
	lock     func(survey.LockGroup) []Finding
	provider func(subject) []Finding
	// need is called for each provider that a completely read root needs.
	need func(survey.Root, survey.Need) []Finding
	all  func(run) []Finding
}

// ID names a rule. The ids are part of the public interface.
type ID string

// Repair says what it takes for fix to remove a rule's findings.
type Repair string

// The kinds of repair.
const (
	ByFix           Repair = "yes"
	WhenUnambiguous Repair = "when unambiguous"
	ByPrune         Repair = "--prune"
	ByPin           Repair = "--pin"
	ByPinModules    Repair = "--pin-modules"
	ByHand          Repair = "no"
	Never           Repair = "never"
)

// All returns every rule, the most important first.
func All() []Rule { return slices.Clone(list) }

// Rule returns the rule that id names. It must be one of All.
func (id ID) Rule() Rule { return list[id.rank()] }

func (id ID) rank() int { return slices.IndexFunc(list, func(r Rule) bool { return r.ID == id }) }
