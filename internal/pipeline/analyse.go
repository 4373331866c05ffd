package pipeline

import (
	"context"
	"errors"
	"fmt"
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
	// Repair says that the changes may be made. Without it, the analysis still finds out what is fixable, but
	// skips the downloads that only a fix needs.
	Repair bool
}

// Analyse surveys a snapshot and plans its repair. At the timeout, or when ctx
// ends, it still returns the analysis of what was finished.
func (s *Session) Analyse(ctx context.Context, request Request) (*Analysis, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	a, err := s.read(ctx, request)
	if err != nil {
		return nil, err
	}
	settings, resolver := a.head.settings, a.head.resolverFor(request)
	unnarrowed := a.base == nil || a.base.files.everything
	inScope := s.scope.isWhole() || s.config.AlwaysCheckWorkflows || a.head.index(s.scope.files).inits
	if inScope && (a.base == nil || a.base.files.inits) {
		a.facts.Inits = a.head.inits()
	}
	a.planner = plan.Planner{Prune: settings.Prune, Frozen: map[string]bool{}}
	a.planner.Policy, a.planner.Whole = settings.Policy, unnarrowed && s.scope.isWhole() && !settings.Given("globs")
	if settings.Pin {
		a.planner.Pinner = pinner{ctx: ctx, view: a.head}
	}
	if a.base != nil {
		a.planner.Base, resolver.Comparing = &a.base.Base, true
		resolver.Base = func(dir string, address provider.Address) lockfile.Entry {
			return a.base.Inventory[dir].Providers[address].Entry
		}
	}
	a.facts.Registry = resolver.Resolve(ctx, a.facts.Locks)

	end := verbose.Start(ctx, "check and plan")
	a.plan = a.planner.Make(a.facts)
	end(slog.Int("findings", len(a.plan.Before.Findings)), slog.Int("repairable_files", len(a.plan.Changes)))
	if findings := slices.Concat(a.plan.Before.Findings, a.plan.After.Findings); a.base != nil && len(findings) > 0 {
		a.baseFindings = a.base.findings(ctx, a.facts, findings)
	}
	a.cutShort = context.Cause(ctx)
	a.notes = append(a.notes, s.notesOn(a)...)
	return a, nil
}

// Diff describes what the working tree changes since base. It reads modules, but asks no registry about providers.
func (s *Session) Diff(ctx context.Context, base *repo.Snapshot) (Outcome, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	a, err := s.read(ctx, Request{Head: s.working, Base: base})
	if err != nil {
		return Outcome{}, err
	}
	if a.baseErr != nil {
		return Outcome{}, a.baseErr
	}
	var outcome Outcome
	if a.cutShort = context.Cause(ctx); a.cutShort != nil {
		outcome.Code = Unfinished
	}
	summary := change.Compare(a.base.Base.Base, change.InventoryOf(a.facts), a.facts)
	outcome.Report = report.Report{Compared: true, Summary: summary, NotChecked: a.unknowns(a.facts)}
	return outcome, nil
}

func (s *Session) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	timeout := s.config.Options.Timeout
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the run reached its timeout of %s", timeout))
}

// read starts an analysis with the facts that lie in the repository and its modules, at the head and the base.
func (s *Session) read(ctx context.Context, request Request) (*Analysis, error) {
	settings, err := s.settingsOf(request.Head)
	if err != nil {
		return nil, err
	}
	verbose.Log(ctx, "settings", slog.String("file", settings.file), slog.String("platforms", provider.JoinPlatforms(settings.Platforms)),
		slog.String("verify", string(settings.Verify)), slog.Bool("offline", settings.Offline))
	a := &Analysis{head: s.view(request.Head, settings), repair: request.Repair}
	// Reading the repository is quick, and without it there would be nothing to report.
	found, err := a.head.selectFolders(context.WithoutCancel(ctx), request.Base)
	if err != nil {
		return nil, err
	}
	if a.facts, err = a.head.read(ctx, found.checked, found.unaffected); err != nil {
		return nil, err
	}
	if found.base != nil {
		found.baseErr = found.base.read(ctx, found.all, a.facts)
	}
	if found.baseErr != nil {
		a.baseErr = errors.New(BaseUnread + ", so every finding counts as new: " + found.baseErr.Error())
		a.Note(a.baseErr.Error())
		a.MarkNotChecked(BaseUnread)
	} else {
		a.base = found.base
	}
	return a, nil
}

func (v view) inits() []initscan.Init { return initscan.WritableInits(v.snapshot, v.snapshot.Files()) }

func (v view) resolverFor(request Request) survey.Resolver {
	resolver := v.resolver()
	if !request.Repair {
		return resolver
	}
	resolver.SkipNewHashes, resolver.Upgrade = false, v.settings.Upgrade
	if v.settings.Prune {
		// An entry that is about to be dropped needs no hashes.
		resolver.Skip = func(group survey.LockGroup, address provider.Address) bool {
			_, needed := group.Need(address)
			return !needed && group.KnowsAllNeeds() && v.settings.Policy.Reports(rules.UnusedProvider, group.Dirs, provider.ReleaseID{Address: address})
		}
	}
	return resolver
}
