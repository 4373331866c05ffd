package pipeline

import (
	"context"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/discover"
)

// maxRootsAhead bounds the roots that are read a second time to audit ahead. For more, that costs about what it saves.
const maxRootsAhead = 200

// auditAhead audits the releases that a change brings in while the remote modules are still being read. Its result
// is dropped: the registries remember their answers for the audit itself. The function that it returns ends it.
func (r reach) auditAhead(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	if r.mayAuditAhead() {
		running.Go(func() { r.auditNewEntries(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// mayAuditAhead reports whether the change edits a lock, and the run is sure to audit what it puts there.
func (r reach) mayAuditAhead() bool {
	goal := r.head.settings.Intent().Goal
	mayLeaveEntries := goal.Moves() || goal.IsNarrow()
	if r.before == nil || r.head.settings.Offline || mayLeaveEntries || len(r.checked.Roots) > maxRootsAhead {
		return false
	}
	editsLock := slices.ContainsFunc(r.checked.Roots, func(root discover.Root) bool { return r.before.files.files[root.LockPath()] })
	return editsLock && r.head.session.checkCLIConfig(r.checked) == nil
}

func (r reach) auditNewEntries(ctx context.Context) {
	b := r.before
	head := r.head.readLocally(ctx, withLocks(r.checked.Folders()))
	if len(callsIn(head.Locks)) == 0 {
		// The audit itself has nothing to wait for.
		return
	}
	base := b.view.readLocally(ctx, b.counterparts(r.checked)).Renamed(b.renamed)
	inventory := change.InventoryOf(base)
	local := reading{request: r.request, head: r.head, facts: change.Mark(head, inventory), base: &verdict.Base{Facts: rules.Facts{Facts: base}}}
	for i, group := range local.facts.Locks {
		// A remote module may bring a lock for a folder that has none, and so what the change seems to add.
		hadNoLock := slices.ContainsFunc(group.Dirs, func(dir string) bool { return inventory[dir].Group != nil && !inventory[dir].Group.Lock.Exists() })
		local.facts.Locks[i].Providers = slices.DeleteFunc(group.Providers, func(p survey.Provider) bool { return hadNoLock || !local.surelyAudits(p) })
	}
	auditor := local.auditor(local.permitted(wish{}))
	auditor.Registry, auditor.Uncached, auditor.MinimumAge = r.head.session.registry.Tentative(), nil, 0
	auditor.Run(ctx, local.facts.Locks, base.Locks)
}

// surelyAudits reports whether an entry is audited whatever the remote modules require. A repair may prune one that they do not need.
func (r reading) surelyAudits(p survey.Provider) bool {
	stays := p.Fit == survey.Fits || p.Fit == survey.Unneeded && !r.repairs()
	return stays && p.IsNew()
}

// readLocally reads some folders without their remote modules, and so asks no host.
func (v view) readLocally(ctx context.Context, folders []discover.Root) survey.Facts {
	reader := v.reader()
	reader.Trees = v.local
	return survey.Facts{Locks: reader.Locks(ctx, folders)}
}
