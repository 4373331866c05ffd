package rules

import "slices"

// ID names a rule. The ids are part of the public interface.
type ID string

// The rules.
const (
	UntrustedPackage       ID = "untrusted-package"
	UnknownHash            ID = "unknown-hash"
	Unchecked              ID = "unchecked"
	InvalidConfig          ID = "invalid-config"
	InvalidLock            ID = "invalid-lock"
	ConflictingConstraints ID = "conflicting-constraints"
	UnknownProvider        ID = "unknown-provider"
	WrongRegistry          ID = "wrong-registry"
	VersionMismatch        ID = "version-mismatch"
	IgnoredLock            ID = "ignored-lock"
	MissingLock            ID = "missing-lock"
	MissingProvider        ID = "missing-provider"
	MissingPlatform        ID = "missing-platform"
	UnreadModule           ID = "unread-module"
	UnavailablePlatform    ID = "unavailable-platform"
	UnusedProvider         ID = "unused-provider"
	MissingChecksums       ID = "missing-checksums"
	UnpinnedProvider       ID = "unpinned-provider"
	FloorOnlyProvider      ID = "floor-only-provider"
	DeadPin                ID = "dead-pin"
	VersionDrift           ID = "version-drift"
	WritableInit           ID = "writable-init"
	MissingRequiredVersion ID = "missing-required-version"
	UnusedIgnore           ID = "unused-ignore"
)

// Repair says what it takes for fix to remove a rule's findings.
type Repair string

// The kinds of repair.
const (
	ByFix           Repair = "yes"
	WhenUnambiguous Repair = "when unambiguous"
	ByPrune         Repair = "--prune"
	ByPin           Repair = "--pin"
	ByHand          Repair = "no"
	Never           Repair = "never"
)

// Rule describes one rule.
type Rule struct {
	ID       ID
	Severity Severity
	Repair   Repair
	// Summary is one sentence on what the rule finds.
	Summary string
}

var list = []Rule{
	{UntrustedPackage, Error, Never, "A release's signature or a package's checksum does not keep."},
	{UnknownHash, Error, Never, "A locked hash belongs to no file of the locked release."},
	{Unchecked, Error, ByHand, "A registry could not be reached or refused us."},
	{InvalidConfig, Error, ByHand, "The engine would refuse the configuration."},
	{InvalidLock, Error, WhenUnambiguous, "The engine would refuse to read the lock."},
	{ConflictingConstraints, Error, ByHand, "No published version meets all of a root's constraints."},
	{UnknownProvider, Error, ByHand, "The registry has no such provider or version."},
	{WrongRegistry, Error, ByFix, "The lock was written for the other engine."},
	{VersionMismatch, Error, ByFix, "The locked version fails a constraint."},
	{IgnoredLock, Error, ByHand, "A git ignore rule keeps locks out of the repository."},
	{MissingLock, Error, ByFix, "A root needs providers and has no lock."},
	{MissingProvider, Error, ByFix, "A provider that the root needs has no entry in its lock."},
	{MissingPlatform, Error, ByFix, "An entry lacks the h1 hash of a wanted platform."},
	{UnreadModule, Warning, ByHand, "A module or wrapper expression could not be read."},
	{UnavailablePlatform, Warning, ByHand, "The locked version is not published for a wanted platform."},
	{UnusedProvider, Warning, ByPrune, "The lock has an entry that the configuration does not need."},
	{MissingChecksums, Warning, ByFix, "An entry lacks signed zh checksums."},
	{UnpinnedProvider, Warning, ByPin, "No module of a root constrains a provider's version."},
	{FloorOnlyProvider, Warning, ByPin, "A root's constraints on a provider have no ceiling."},
	{DeadPin, Warning, ByHand, "Providers are pinned in a folder that no root loads."},
	{VersionDrift, Notice, ByHand, "Roots lock different major versions of one provider."},
	{WritableInit, Notice, ByHand, "A workflow runs init in a way that may change the lock."},
	{MissingRequiredVersion, Notice, ByHand, "A root does not set required_version."},
	{UnusedIgnore, Notice, ByHand, "An ignore block of the configuration file matches nothing."},
}

// All returns every rule, the most important first.
func All() []Rule { return slices.Clone(list) }

// Lookup returns the rule with the given id.
func Lookup(id ID) (Rule, bool) {
	if rank := id.rank(); rank >= 0 {
		return list[rank], true
	}
	return Rule{}, false
}

func (id ID) rank() int {
	return slices.IndexFunc(list, func(r Rule) bool { return r.ID == id })
}
