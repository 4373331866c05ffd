package pipeline

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/discover"
)

// reading is what was read of both sides.
type reading struct {
	request Request
	head    view
	facts   survey.Facts
	// base is nil for a full run.
	base   *verdict.Base
	broken []change.BrokenCall
	gaps   gap.List
	notes  []string
}

// read gathers the facts that lie in the repository and its modules, at the head and the base.
func (r reach) read(ctx context.Context) (reading, error) {
	s := r.head.session
	read := reading{request: r.request, head: r.head, notes: slices.Clone(r.checked.Notes)}
	if r.request.BaseUnread {
		read.gaps = gap.List{noBase}
	}
	if err := s.checkCLIConfig(r.checked); err != nil {
		return read, err
	}
	trees, wait := r.readBaseAhead(ctx)
	defer wait()
	var err error
	read.facts, err = r.readHead(ctx)
	if err != nil {
		return read, err
	}
	users, gaps := r.usersOfChangedLines(ctx, read.facts)
	read.gaps = append(read.gaps, gaps...)
	if len(users.Dirs()) > 0 && ctx.Err() == nil {
		r.checked = merge(r.checked, users)
		read.facts, err = r.readHead(ctx)
	}
	if err == nil && r.before != nil {
		read, err = r.compared(ctx, trees, read)
	}
	if err != nil || r.head.settings.depth < withPackages {
		return read, err
	}
	if r.head.settings.Installed {
		read.facts, err = read.withInstalled(ctx)
	}
	if err != nil {
		return read, err
	}
	return read.withCommitted(ctx).withFollowed(ctx)
}

func (r reach) readHead(ctx context.Context) (survey.Facts, error) {
	v, s := r.head, r.head.session
	folders := r.checked.Explained(ctx, v.loader).Folders()
	libraries := slices.DeleteFunc(slices.Clone(folders), func(folder discover.Root) bool { return !folder.IsLibrary() })
	switch {
	case r.before != nil:
		reached := v.reached(ctx, libraries, r.before.files)
		libraries = slices.DeleteFunc(libraries, func(folder discover.Root) bool { return !reached[folder.Path] })
	case v.settings.Policy.Sources.IsZero():
		// Without a change, only the user's policy has anything to say of them.
		libraries = nil
	}
	facts, err := v.read(ctx, v.loader, withLocks(folders), libraries)
	facts.Folders, facts.Unaffected = r.checked.Others, v.reader().Locks(ctx, r.unaffected(r.all.Roots))
	facts.Sums = s.sumsFor(r.request.Head, r.request)
	inScope := s.scope.isWhole() || s.config.AlwaysCheckWorkflows || v.settings.index(s.scope.files).inits
	if inScope && (r.before == nil || r.before.files.inits) {
		facts.Inits = v.inits(ctx)
	}
	return facts, err
}

// withLocks keeps those of some folders that have a lock or are judged. It reuses the slice.
func withLocks(folders []discover.Root) []discover.Root {
	return slices.DeleteFunc(folders, func(folder discover.Root) bool { return !folder.IsJudged() && !folder.HasLock })
}

// compared returns the reading with its base, and with what that tells of each of the head's locks and providers.
func (r reach) compared(ctx context.Context, trees survey.Trees, read reading) (reading, error) {
	b, head := r.before, r.head
	facts, err := b.read(ctx, trees, r.all, read.facts, head.snapshot.LeftOut())
	if err != nil {
		return read, baseError{err}
	}
	facts.Sums = head.session.sumsFor(r.request.Base, Request{Merged: r.request.Merged})
	facts = facts.Renamed(b.renamed)
	base := &verdict.Base{
		Facts: rules.Facts{Facts: facts}, Settings: head.settings.earlier().ofFindings(),
		Dropped: map[string]bool{}, OtherParents: r.request.otherParents,
	}
	base.Base.Base = change.Base{
		Inventory: change.InventoryOf(facts), Sources: b.sources(ctx, facts, read.facts, head.snapshot), Sums: facts.Sums,
		Files: b.files.edited, Submodules: head.submodulesAmong(b.files.files),
	}
	if head.settings.former != nil {
		base.Loosened, base.SettingsFile = b.relaxed.ways, head.settings.files[0]
	}
	for _, dir := range b.relaxed.dropped.Dirs() {
		base.Dropped[dir] = true
	}
	read.broken = change.BrokenCalls(base.Inventory, read.facts)
	read.base, read.facts = base, change.Mark(read.facts, base.Inventory)
	for i, group := range read.facts.Locks {
		isDropped := slices.ContainsFunc(group.Dirs, func(dir string) bool { return base.Dropped[dir] })
		read.facts.Locks[i].Untouched = isDropped || !b.files.touchesGroup(group)
	}
	read.facts.Tags = head.session.lookUpClaims(ctx, read.facts, facts)
	read.gaps = slices.Concat(read.gaps, head.settings.gaps, head.leftOut(b.files, read.facts))
	return read, nil
}

// submodulesAmong returns those of some changed paths that are submodules.
func (v view) submodulesAmong(names map[string]bool) map[string]bool {
	submodules := map[string]bool{}
	for name := range names {
		info, err := v.snapshot.Lstat(name)
		if errors.Is(err, repo.ErrSubmoduleAbsent) || err == nil && info.IsDir() {
			submodules[name] = true
		}
	}
	return submodules
}

// leftOut gives a gap for each changed file that the sparse checkout leaves out, and that a selected folder may read.
func (v view) leftOut(changed changedFiles, facts survey.Facts) (gaps gap.List) {
	someUnread := slices.ContainsFunc(facts.Locks, func(group survey.LockGroup) bool { return len(group.Roots) > 0 && !group.Complete() })
	for _, name := range v.snapshot.LeftOut() {
		if !changed.files[name] || !mayBeRead(path.Base(name)) {
			continue
		}
		if someUnread || v.session.scope.mayHold(name) && v.selection(nil, false, nil).GlobsSelect(name) {
			gaps = append(gaps, gap.Gap{
				Kind: gap.LeftOut, Folders: []string{path.Dir(name)}, Subject: path.Dir(name),
				Cause: "this change edits files that the sparse checkout leaves out",
				Hint:  "add their folders with `git sparse-checkout add`, or leave them out of the check with globs",
			})
		}
	}
	return gaps
}
