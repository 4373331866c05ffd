package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/initscan"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// Request says what to analyse.
type Request struct {
	// Head is the working tree or a commit.
	Head *repo.Snapshot
	// Base, if set, narrows the run to what changed since, and marks what it had already.
	Base *repo.Snapshot
	// Since is the revision that names Base in the advised command.
	Since string
	// BaseUnread says that a base was asked for and could not be had.
	BaseUnread bool
	// Merged, if set, is Head once it is merged. Its configuration file and its followed roots hold in place of Head's.
	Merged *repo.Snapshot
	// Repair says that the changes may be made. Without it, the analysis still finds out what is fixable, but
	// skips the downloads that only a fix needs.
	Repair bool
	// Outdated asks for the newest versions of the providers too.
	Outdated bool
	// Unattended says that a finding which the base has too creates no entry and moves no version.
	Unattended bool
}

// Analyse surveys a snapshot and plans its repair. At the timeout, or when ctx
// ends, it still returns the analysis of what was finished.
func (s *Session) Analyse(ctx context.Context, request Request) (*Analysis, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	a, err := s.analyse(ctx, request)
	// A commit's files may be fetched as they are read. One that did not come must not pass for one that is broken.
	if unread := request.Base.Err(); unread != nil && ctx.Err() == nil {
		request.Base, request.BaseUnread = nil, true
		if a, err = s.analyse(ctx, request); err == nil {
			a.Note(baseFailure(unread).Error())
		}
	}
	switch err = cmp.Or(request.Head.Err(), request.Merged.Err(), err); {
	case ctx.Err() != nil && err != nil:
		// Too little was read to judge any root.
		a = &Analysis{head: s.view(request.Head, settings{Options: s.config.Options}), cutShort: context.Cause(ctx)}
		a.notes = s.notesOn(a)
	case err != nil:
		return nil, err
	case request.Base.Err() != nil:
		a.cutShort = context.Cause(ctx)
	}
	return a, nil
}

func baseFailure(cause error) error {
	return errors.New(baseUnread + ", so every finding counts as new: " + cause.Error())
}

func (s *Session) analyse(ctx context.Context, request Request) (*Analysis, error) {
	a, err := s.read(ctx, request, true)
	if err == nil && s.config.Options.Installed {
		err = a.readInstalled(ctx)
	}
	if err != nil {
		return nil, err
	}
	if err := a.checkFollows(ctx, request.Merged); err != nil {
		return nil, err
	}
	if err := a.readRequest(); err != nil {
		return nil, err
	}
	a.prepare(ctx)
	a.planner.Sums = a.sumPolicy()
	resolver := a.resolver(ctx)
	resolver.Unattended = request.Unattended && a.base != nil
	a.facts.Registry = resolver.Resolve(ctx, a.facts)
	if request.Outdated {
		a.facts.Registry.Latest, a.modules = resolver.ListAll(ctx, a.facts.Locks), a.outdatedModules(ctx)
	}
	if a.base != nil {
		a.facts.Tags = a.lookUpClaims(ctx)
	}
	if err := a.checkNamedVersions(); err != nil {
		return nil, err
	}

	a.planner.Stopped = afterGrace(ctx)
	defer func() { a.planner.Stopped = nil }()
	end := verbose.Start(ctx, "check and plan")
	a.plan = a.planner.Make(a.facts)
	a.advised = a.plan.Before
	end(slog.Int("findings", len(a.plan.Before.Findings)), slog.Int("repairable_files", len(a.plan.Changes)))
	if a.base != nil && len(a.plan.Before.Findings)+len(a.plan.After.Findings) > 0 {
		a.baseFindings = a.base.findings(ctx, a.facts, a.plan, a.planner.Stopped)
		if request.Unattended {
			a.planner.New = a.baseFindings.New(a.plan.Before.Findings, a.base.Base.Base, change.InventoryOf(a.facts))
			a.plan = a.planner.Make(a.facts)
		}
	}
	a.cutShort = context.Cause(ctx)
	a.notes, a.sumNotes = slices.Concat(a.notes, s.notesOn(a)), a.noteOnSums(ctx)
	return a, nil
}

// prepare settles what the rules look at, and what the planner may change.
func (a *Analysis) prepare(ctx context.Context) {
	s, settings := a.head.session, a.head.settings
	a.planner = plan.Planner{Prune: settings.Prune, HashesOnly: settings.HashesOnly, Narrow: a.request.IsNarrow()}
	a.planner.Policy, a.planner.Pinner, a.planner.Pin = settings.Policy, pinner{ctx: ctx, view: a.head}, settings.Pin
	if a.planner.PinModules = settings.PinModules && !settings.Offline; settings.PinModules && settings.Offline && a.repair {
		a.Note("no module was pinned, since an offline run cannot tell what a range resolves to today")
	}
	if a.onlyRequested() {
		a.narrowToRequest()
		return
	}
	a.planner.Whole = (a.base == nil || a.base.files.everything) && s.scope.isWhole() && !settings.Given("globs")
	inScope := s.scope.isWhole() || s.config.AlwaysCheckWorkflows || a.head.index(s.scope.files).inits
	if inScope && (a.base == nil || a.base.files.inits) {
		a.facts.Inits = a.head.inits()
	}
	if a.base != nil {
		a.planner.Base = &a.base.Base
		a.base.files.markUntouched(a.facts.Locks)
	}
}

// Diff describes what the working tree changes since base. It reads modules, but asks no registry about providers.
func (s *Session) Diff(ctx context.Context, base *repo.Snapshot) (Outcome, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	a, err := s.read(ctx, Request{Head: s.working, Base: base}, false)
	if err != nil {
		return Outcome{}, err
	}
	if err := cmp.Or(a.baseErr, base.Err()); err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	if a.cutShort = context.Cause(ctx); a.cutShort != nil {
		outcome.Code = Unfinished
	}
	summary := change.Compare(a.base.Base.Base, change.InventoryOf(a.facts), a.facts)
	outcome.Report = report.Report{Compared: true, Summary: summary, NotChecked: a.unknowns(a.facts)}
	return outcome, nil
}

// read starts an analysis with the facts that lie in the repository and its modules, at the head and the base.
// Unless it is to judge them, no package is hashed.
func (s *Session) read(ctx context.Context, request Request, judge bool) (*Analysis, error) {
	settings, err := s.settingsOf(cmp.Or(request.Merged, request.Head))
	if err != nil {
		return nil, err
	}
	verbose.Log(ctx, "settings", slog.String("file", settings.file), slog.String("platforms", provider.JoinPlatforms(settings.Platforms)),
		slog.String("verify", string(settings.Verify)), slog.Bool("offline", settings.Offline))
	settings.sums = judge && s.wantsSums(settings, request)
	a := &Analysis{head: s.view(request.Head, settings), repair: request.Repair}
	found, err := a.head.selectFolders(ctx, request.Base)
	if err != nil {
		return nil, err
	}
	if err := s.checkCLIConfig(found.checked); err != nil {
		return nil, err
	}
	a.notes = slices.Clone(found.checked.Notes)
	if a.facts, err = a.head.read(ctx, found.checked, found.unaffected); err == nil && a.widenForSums(ctx, &found) && ctx.Err() == nil {
		a.facts, err = a.head.read(ctx, found.checked, found.unaffected)
	}
	if err != nil {
		return nil, err
	}
	if found.base != nil {
		found.baseErr = found.base.read(ctx, found.all, a.facts)
	}
	if a.facts.Sums.Merged = s.mergedSums(request); found.base != nil {
		found.base.facts.Sums.Merged = a.facts.Sums.Merged
	}
	if found.baseErr != nil {
		a.baseErr = baseFailure(found.baseErr)
		a.Note(a.baseErr.Error())
	} else if a.base = found.base; a.base != nil {
		a.since = request.Since
	}
	if found.baseErr != nil || request.BaseUnread {
		a.markNotChecked(baseUnread)
	}
	return a, nil
}

func (v view) inits() []initscan.Init { return initscan.WritableInits(v.snapshot, v.snapshot.Files()) }

func (a *Analysis) resolver(ctx context.Context) survey.Resolver {
	v := a.head
	resolver := v.resolver(ctx)
	resolver.Request, resolver.OnlyRequested = a.request, a.onlyRequested()
	if a.base != nil {
		resolver.Comparing, resolver.Unchanged = true, a.base.unchanged(a.facts, func(dir string) string { return dir })
		resolver.Base = func(dir string, address provider.Address) lockfile.Entry {
			return a.base.Inventory[dir].Providers[address].Entry
		}
	}
	if !a.repair {
		return resolver
	}
	resolver.SkipNewHashes, resolver.Uncached = false, v.session.uncached
	if v.settings.Prune {
		// An entry that is about to be dropped needs no hashes.
		resolver.Skip = func(group survey.LockGroup, address provider.Address) bool {
			_, needed := group.Need(address)
			return !needed && group.KnowsAllNeeds() && !group.Untouched && v.settings.Policy.Reports(rules.UnusedProvider, group.Dirs, provider.ReleaseID{Address: address})
		}
	}
	return resolver
}
