package gap

import (
	"errors"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// InFiles lists what could not be read of the checked folders and their locks.
func InFiles(facts survey.Facts) (gaps List) {
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			gaps = append(gaps, inRoot(root, group.Lock, facts)...)
		}
		if !group.Lock.Readable() {
			gaps = append(gaps, Gap{Kind: InvalidLock, Folders: group.Dirs, Pos: group.Lock.At(0), Subject: group.Dirs[0]})
		}
	}
	return gaps
}

func inRoot(root survey.Root, lock survey.Lock, facts survey.Facts) (gaps List) {
	if root.Complete() {
		return nil
	}
	folders := []string{root.Path}
	add := func(kind Kind, problem syntax.Problem, remedy Remedy) {
		gaps = append(gaps, Gap{
			Kind: kind, Folders: folders, Pos: problem.Pos, Subject: root.Path, Host: problem.Blocker,
			Cause: problem.Message, Hint: problem.Hint, Remedy: remedy, Identity: root.IdentityOf(problem), InModule: root.Role != discover.IsRoot,
		})
	}
	for _, problem := range root.Unchecked {
		remedy := ByUser
		if lock.Kind == survey.LeftOut {
			remedy = NoHost
		}
		add(UncheckedFile, problem, remedy)
	}
	if len(root.Tree.Problems) > 0 {
		add(InvalidConfig, root.Tree.Problems[0], ByUser)
	}
	for _, call := range root.Tree.Remotes {
		if call.Forbidden {
			problem := syntax.Problem{Pos: call.Pos, Message: "this module was not read, since the policy forbids it"}
			add(ForbiddenModule, problem, remedyOfUnread(module.Unread{}, facts.Offline))
		}
	}
	if root.AssumedComplete {
		return gaps
	}
	for _, unread := range root.Tree.Unread {
		kind := UnreadSource
		if unread.Kind == module.UnreadText {
			kind = UnreadText
		}
		// What a sparse checkout leaves out is unread at the head alone. If the change edits it, that is a gap of its own.
		isRemote := len(root.Tree.UnreadAt(unread.Pos)) > 0
		add(kind, unread.Problem, remedyOfUnread(unread, facts.Offline || facts.Sparse && !isRemote))
		gaps[len(gaps)-1].IsRemote = isRemote && unread.Kind == module.UnreadSource
	}
	return gaps
}

func remedyOfUnread(unread module.Unread, isBeyondHosts bool) Remedy {
	switch {
	case isBeyondHosts, unread.Kind == module.UnsupportedSource:
		return NoHost
	case unread.Outage:
		return Retry
	}
	return ByUser
}

// InSums lists what could not be held against the sum file, or against the comments on pinned commits.
func InSums(facts survey.Facts) (gaps List) {
	if !facts.Sums.Readable() {
		gaps = append(gaps, OfRun(Other, ByUser, sumfile.Name+" could not be read"))
	}
	for root, pkg := range facts.Packages() {
		if pkg.Unverified() {
			gaps = append(gaps, ofPackage(facts, root, pkg))
		}
	}
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			if root.Installed == nil || root.Installed.Gap == "" {
				continue
			}
			g := Gap{Kind: Installed, Folders: []string{root.Path}, Subject: root.Path, Cause: root.Installed.Gap}
			if root.Installed.NotInitialised {
				g.Kind = NotInitialised
			}
			gaps = append(gaps, g)
		}
	}
	for _, tag := range facts.Tags {
		if tag.Err != nil {
			gaps = append(gaps, OfRun(Other, RemedyOfFetch(tag.Err), "the tag that a pinned commit claims could not be looked up"))
		}
	}
	return gaps
}

func ofPackage(facts survey.Facts, root *survey.Root, pkg survey.Package) Gap {
	line, _ := facts.Sums.Find(pkg.Key)
	g := Gap{
		Kind: Package, Folders: []string{root.Path}, Pos: pkg.Pos, Subject: change.ModuleSource(pkg.Origin).Short() + " " + pkg.Origin.Version, Host: pkg.Origin.Host,
		Cause: pkg.NoSum, Identity: []string{fmt.Sprintln(pkg.Origin, line.Content, pkg.InstalledIn)},
	}
	switch {
	case facts.Offline:
		g.Remedy = NoHost
	case pkg.Outage:
		g.Remedy = Retry
	}
	return g
}

// RemedyOfFetch returns the remedy for a failure of a module's host.
func RemedyOfFetch(err error) Remedy {
	failure, isKnown := errors.AsType[*module.FetchError](err)
	if isKnown && failure.Lock.Outage {
		return Retry
	}
	return ByUser
}
