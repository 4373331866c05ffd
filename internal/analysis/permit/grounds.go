package permit

import "github.com/org/lock-guard/internal/tf/provider"

// Age says whether a finding calls for an edit, and whether a change has brought it.
type Age int

// The ages. Without a base, every finding is New.
const (
	NotFound Age = iota
	Old
	New
)

// Ground is what one finding calls for in one folder. With no provider, it is about the whole lock.
type Ground struct {
	Act      Act
	Dir      string
	Provider provider.Address
	Module   string
}

// Grounds holds what the findings call for. A finding that the policy silences is not among them, and so is not repaired.
// The zero value stands for a verdict that is still to come: it supposes a new finding for every edit.
type Grounds struct {
	// Found is nil while there is no verdict.
	Found  map[Ground]Age
	allOld bool
}

// AllOld supposes an old finding for every edit.
var AllOld = Grounds{allOld: true}

// ageOf returns the age of the newest finding that calls for an edit.
func (g Grounds) ageOf(e Edit) (age Age) {
	switch {
	case g.allOld:
		return Old
	case g.Found == nil:
		return New
	}
	dirs := []string{e.Root}
	if e.Root == "" && e.Group != nil {
		dirs = e.Group.Dirs
	}
	act := e.Act
	if act == Resolve {
		act = Rewrite
	}
	for _, dir := range dirs {
		age = max(age, g.Found[Ground{act, dir, e.Provider, e.Module}], g.Found[Ground{Act: act, Dir: dir, Module: e.Module}])
	}
	return age
}
