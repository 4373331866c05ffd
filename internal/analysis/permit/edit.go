package permit

import (
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Act is a kind of edit.
type Act int

// The acts. Those up to LockModule are made only where a finding calls for them.
const (
	// AddPlatforms and AddChecksums complete an entry.
	AddPlatforms Act = iota + 1
	AddChecksums
	// Choose makes an entry, or gives it another version.
	Choose
	// Migrate replaces or drops an entry for the other engine's registry.
	Migrate
	// Resolve takes one side of a merge conflict.
	Resolve
	// Rewrite mends the syntax of a lock or of the sum file.
	Rewrite
	// Drop removes an entry that nothing needs.
	Drop
	// Constrain and ConstrainModule write a version into the configuration.
	Constrain
	ConstrainModule
	// LockModule adds a line to the sum file.
	LockModule

	// Refresh brings an entry up to date in a lock that is written anyway, as the engines do.
	Refresh
	// ReplaceSum replaces a line of the sum file.
	ReplaceSum
	// CreateSums and RestoreSums make the sum file: anew, or as the base has it.
	CreateSums
	RestoreSums
	// DropSums removes the lines that no root uses, and ConvertSums rewrites the file in the newest format.
	DropSums
	ConvertSums
)

func (a Act) needsFinding() bool { return a <= LockModule }

// picksVersion reports whether the act decides which version of a provider is installed.
func (a Act) picksVersion() bool { return a == Choose || a == Migrate || a == Resolve }

func (a Act) writesLock() bool { return a <= Drop || a == Refresh }

// Edit is something that fix might do. With nothing but an Act, it stands for all edits of that kind.
type Edit struct {
	Act Act
	// Group is the lock whose folders it is for, and Root one of them if it is for that one alone.
	Group *survey.LockGroup
	Root  string
	// Provider or Module is what it is about. A module is named as in the Subject of its finding.
	Provider provider.Address
	Module   string
	// Line is the line of the sum file to replace or drop.
	Line sumfile.Key
}

// RepairOf returns the edit that gives a provider a whole entry which fits.
func RepairOf(group *survey.LockGroup, p survey.Provider) Edit {
	e := Edit{Act: Choose, Group: group, Provider: p.Address}
	switch {
	case group.Keeps(p) && p.Entry.Conflicted:
		e.Act = Resolve
	case group.Keeps(p):
		e.Act = AddPlatforms
	case group.Migrates(p):
		e.Act = Migrate
	}
	return e
}
