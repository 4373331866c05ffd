package rules

import (
	"slices"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
)

// Rule is one rule. Each is declared in a file of its own, and registered in list.
type Rule struct {
	ID       ID
	Severity Severity
	Repair   Repair
	// Act is the edit that its findings call for. It is zero if there is none.
	Act permit.Act
	// Summary is one sentence on what the rule finds.
	Summary string

	Kind Kind
	// OnChange says that the rule is about a change, and runs only when there is a base.
	OnChange bool

	// A rule sets some of these checks. Check fills in the rule and severity of the findings.
	// root is called for each folder that counts as a root.
	root     func(survey.Root) []Finding
	lock     func(*survey.LockGroup) []Finding
	provider func(subject) []Finding
	// need is called for each provider that a completely read root needs.
	need func(survey.Root, survey.Need) []Finding
	all  func(Input) []Finding
}

// Kind says what sort of thing a rule finds.
type Kind int

// The kinds of rule.
const (
	// Fault: something is wrong, or against the user's policy.
	Fault Kind = iota
	// Lack: a lock or pin lacks something. That may not show while the root's lock or configuration is invalid.
	Lack
	// Alarm: trust is at stake, so the stricter of the base's and the head's settings decides.
	Alarm
	// Inconclusive: a check could not be made.
	Inconclusive
)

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
)

// MayBeTampering reports whether the rule's findings could be an attack, which no repair may hide.
func (r Rule) MayBeTampering() bool { return r.Kind == Alarm && !r.OnChange }

// All returns every rule, the most important first.
func All() []Rule { return slices.Clone(list) }

// Rule returns the rule that id names. It must be one of All.
func (id ID) Rule() Rule { return list[id.rank()] }

func (id ID) rank() int { return slices.IndexFunc(list, func(r Rule) bool { return r.ID == id }) }
