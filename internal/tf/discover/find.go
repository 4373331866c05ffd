package discover

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Summarizer reports what one folder's own files show. It is called concurrently.
type Summarizer interface {
	Summary(dir string, engine provider.Engine) module.Summary
	Skim(dir string) (module.Skim, bool)
}

// Find returns the roots and other folders that request selects. How folders
// relate is worked out over the whole repository, whose top is that of files.
// It returns a *NoMatchError if nothing is selected.
func Find(ctx context.Context, files fs.FS, summaries Summarizer, request Request) (Layout, error) {
	repo := newRepository(ctx, files, request.Files, request)
	if unlisted := repo.unlisted(); len(unlisted) > 0 {
		repo = newRepository(ctx, files, slices.Concat(request.Files, unlisted), request)
	}
	if err := cmp.Or(context.Cause(ctx), repo.selectFolders(request)); err != nil {
		return Layout{}, err
	}
	if err := repo.read(ctx, summaries, request); err != nil {
		return Layout{}, err
	}
	repo.relate()
	repo.findLibraries()
	for _, f := range repo.folders {
		if ctx.Err() != nil {
			return Layout{}, context.Cause(ctx)
		}
		if f.classification = repo.classify(f); f.skimmed && !f.classification.root {
			// A backend block may yet make it one.
			f.parse(summaries)
			f.classification = repo.classify(f)
		}
		if certain, wasRoot := request.FormerRoots[f.path]; wasRoot && f.staysRoot(certain) {
			f.classification = classification{root: true, probable: !certain, reason: "was a root before this change"}
		}
	}
	repo.markDeadPins()
	return repo.layout(), nil
}

// read fills in what each folder's files say.
func (r *repository) read(ctx context.Context, summaries Summarizer, request Request) error {
	err := r.eachFolder(ctx, func(f *folder) {
		r.readLinks(f)
		r.readLockEngine(f, request)
		if f.generated != nil {
			f.unit = new(r.units.Generated(f.generated.Component))
		} else if f.unitFile != "" {
			f.unit = new(r.units.Unit(f.unitFile))
		}
	})
	if err != nil {
		return err
	}
	for _, f := range r.folders {
		r.relateTemplate(f)
	}
	engines := newEngineChooser(ctx, r)
	for _, f := range r.folders {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if request.Policy != nil {
			f.policy = request.Policy(f.path)
		}
		r.findSeedLock(f)
		engines.choose(f)
	}
	return r.summarize(ctx, summaries, request)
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
			layout.Others = append(layout.Others, Folder{
				Path: f.path, Reason: f.classification.reason, Engine: f.engine, HasLock: f.hasLock, ReplacesLock: f.replacesLock, DeadPins: f.deadPins,
			})
		}
	}
	return layout
}

func (r *repository) root(f *folder) Root {
	root := Root{
		Path: f.path, Kind: Plain, Probable: f.classification.probable, Presumed: f.classification.presumed, Reason: f.classification.reason,
		HasLock: f.hasLock, ReplacesLock: f.replacesLock, SeedLock: f.seedLock, SeedServes: f.seedServes,
		Module: module.Root{Dir: f.path}, Reads: f.reads,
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
	root.Engine, root.Module.Engine, root.Module.EngineGuessed = f.engine, f.engine, f.engineGuessed
	slices.Sort(root.Reads)
	root.Reads = slices.Compact(root.Reads)
	return root
}
