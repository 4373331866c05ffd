package survey

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// shippedLock parses a lock in a remote package. All its lines are reported on the one that names the package.
func shippedLock(shipped module.ShippedLock) Lock {
	lock := Lock{Path: shipped.Pos.File, Exists: true, Shipped: true, Content: append([]byte{}, shipped.Content...), File: lockfile.Parse(shipped.Content)}
	for i := range lock.Entries {
		lock.Entries[i].Line = shipped.Pos.Line
	}
	for i := range lock.Problems {
		lock.Problems[i].Line = shipped.Pos.Line
	}
	return lock
}

// useShipped gives a group the lock of its root's remote package: as the lock in effect, or as the seed of a new one.
func (g *LockGroup) useShipped(root *Root) {
	shipped := root.Tree.Shipped
	if shipped == nil || root.HasLock && !shipped.ReplacesOwn {
		return
	}
	lock := shippedLock(*shipped)
	// Terragrunt copies a source's lock back to the unit, where it belongs, unless it is told not to or wipes the unit.
	staysInSource := shipped.Stays || root.NoNewLock != ""
	if !shipped.ReplacesOwn && (!staysInSource || root.NoNewLock == "" && !serves(lock, g.Needs)) {
		g.seed = lock
		return
	}
	if root.HasLock {
		root.ReplacedLock = root.LockPath()
	}
	root.UsesShipped, root.Ignored = true, nil
	// The engine was chosen before the package was fetched, so this lock had no say in it.
	other := root.Engine.Other()
	if len(lock.Entries) > 0 && !slices.ContainsFunc(lock.Entries, func(e lockfile.Entry) bool { return e.Address.Host != other.DefaultHost() }) {
		root.addUnread(syntax.Problem{Pos: shipped.Pos, Message: "the lock in this package is for another engine, and was not checked", Hint: `set engine = "` + string(other) + `" for the unit`})
		return
	}
	g.Lock = lock
}

// reportReplaced says that a lock is not checked, since a stack copies another over it.
func (r *Root) reportReplaced() {
	if r.ReplacedLock != "" {
		r.addUnread(syntax.Problem{
			Pos:     syntax.Pos{File: r.ReplacedLock, Line: 1},
			Message: "this lock has no effect and is not checked: `terragrunt stack generate` copies the template's over it",
			Hint:    "delete one of the two; until then fix changes neither",
		})
	}
}

func (r *Root) addUnread(problem syntax.Problem) {
	r.Tree.Unread = append(slices.Clip(r.Tree.Unread), module.Unread{Problem: problem})
}
