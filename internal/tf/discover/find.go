package discover

import (
	"context"
	"io/fs"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Summarizer reports what one folder's own files show. It is called concurrently.
type Summarizer interface {
	Summary(dir string, engine provider.Engine) module.Summary
	Skim(dir string) (module.Skim, bool)
}

// Repository is all folders of a repository, and how they relate. It is not safe for concurrent use.
type Repository struct {
	folders   *repository
	engines   *engineChooser
	summaries Summarizer
}

// Read reads the folders of a repository, whose top is that of files. That is the costly part of discovery, and is done once.
func Read(ctx context.Context, files fs.FS, summaries Summarizer, request Request) (*Repository, error) {
	r := newRepository(ctx, files, request.Files, request)
	if unlisted := r.unlisted(); len(unlisted) > 0 {
		r = newRepository(ctx, files, slices.Concat(request.Files, unlisted), request)
	}
	if err := r.readFolders(ctx, request); err != nil {
		return nil, err
	}
	found := &Repository{folders: r, engines: newEngineChooser(ctx, r, request), summaries: summaries}
	// The view says which folders must be parsed, and for which engine.
	if err := found.apply(ctx, request.View); err != nil {
		return nil, err
	}
	if err := r.summarize(ctx, summaries, request); err != nil {
		return nil, err
	}
	r.relate()
	r.findLibraries()
	return found, nil
}

// Layout returns the roots and other folders that a view selects, or a *NoMatchError if there are none.
func (found *Repository) Layout(ctx context.Context, view View) (Layout, error) {
	r := found.folders
	if err := found.apply(ctx, view); err != nil {
		return Layout{}, err
	}
	if !slices.ContainsFunc(r.folders, func(f *folder) bool { return f.selected }) {
		return Layout{}, r.noMatch(view)
	}
	for _, f := range r.folders {
		if ctx.Err() != nil {
			return Layout{}, context.Cause(ctx)
		}
		f.classification = r.classify(f)
		if f.skimmed && !f.classification.root {
			// A backend block may yet make it one.
			f.parse(found.summaries)
			f.classification = r.classify(f)
		}
		certain, wasRoot := view.FormerRoots[f.path]
		if wasRoot && f.staysRoot(certain) {
			f.classification = classification{root: true, probable: !certain, reason: "was a root before this change"}
		}
	}
	r.markDeadPins()
	return r.layout(), nil
}

// apply selects the folders of a view, and gives each its policy and its engine. It forgets what an earlier view led to.
func (found *Repository) apply(ctx context.Context, view View) error {
	r := found.folders
	if err := r.selectFolders(view); err != nil {
		return err
	}
	for _, f := range r.folders {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		f.policy, f.deadPins, f.verdicts = Policy{}, syntax.Pos{}, templateVerdicts{}
		if view.Policy != nil {
			f.policy = view.Policy(f.path)
		}
		found.engines.choose(f)
	}
	return nil
}

// readFolders fills in what each folder's links, lock and wrapper files say.
func (r *repository) readFolders(ctx context.Context, request Request) error {
	err := r.eachFolder(ctx, func(f *folder) {
		r.readLinks(f)
		r.readLockEngine(f, request)
		if f.generated != nil {
			f.unit = new(r.units.Generated(f.generated.Component))
		} else if f.unitFile != "" {
			f.unit = r.readUnit(f, request)
		}
	})
	if err != nil {
		return err
	}
	for _, f := range r.folders {
		r.relateTemplate(f)
	}
	for _, f := range r.folders {
		r.findSeedLock(f)
	}
	return nil
}

// eachFolder calls work for all folders in parallel, until ctx ends.
func (r *repository) eachFolder(ctx context.Context, work func(*folder)) error {
	iter.ForEach(r.folders, func(f **folder) {
		if ctx.Err() == nil {
			work(*f)
		}
	})
	return context.Cause(ctx)
}

func (r *repository) layout() Layout {
	layout := Layout{Notes: r.notes}
	for _, f := range r.folders {
		switch {
		case !f.selected:
		case f.classification.root:
			layout.Roots = append(layout.Roots, r.root(f))
		default:
			other := Folder{Root: r.root(f), DeadPins: f.deadPins}
			// Whoever tries a module out leaves a lock there, which is nobody else's.
			other.HasLock = other.HasLock && (r.private == nil || !r.private(other.LockPath()))
			other.Role = r.roleOf(f)
			layout.Others = append(layout.Others, other)
		}
	}
	return layout
}

func (r *repository) root(f *folder) Root {
	root := Root{
		Path: f.path, Kind: Plain, Probable: f.classification.probable, Presumed: f.classification.presumed, Reason: f.classification.reason,
		HasLock: f.hasLock, ReplacesLock: f.replacesLock, SeedLock: f.seedLock, SeedServes: f.seedServes,
		Module: module.Root{Dir: f.path}, Reads: slices.Clone(f.reads), LockUsers: f.seedUsers, Setup: f.setup,
	}
	if f.skimmed && root.Reason == hasLock {
		root.Reason = ""
	}
	switch project, isStack := r.terraspaceStack(f.path); {
	case f.isUnit():
		root.Kind, root.Module = Terragrunt, f.unit.Root
		root.Reads = append(root.Reads, f.unit.Reads...)
		if f.generated != nil {
			r.placeLock(&root, f)
		}
	case isStack:
		root.Kind, root.Module = Terraspace, r.terraspaceRoot(project, f)
		root.Reads = append(root.Reads, project.projectFile())
	case f.summary.Stack:
		root.Kind = Stack
	}
	r.addWrapperFacts(f, &root)
	slices.Sort(root.Reads)
	root.Reads = slices.Compact(root.Reads)
	return root.withEngine(f.engine, f.basis)
}
