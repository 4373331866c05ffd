package pipeline

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/initscan"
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
// ends, it still returns the analysis on what was finished.
func (s *Session) Analyse(ctx context.Context, request Request) (*Analysis, error) {
	timeout := s.config.Options.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the run reached its timeout of %s", timeout))
	defer cancel()
	// Reading the repository is quick, and without it there would be nothing to report.
	local := context.WithoutCancel(ctx)

	settings, err := s.settingsOf(request.Head)
	if err != nil {
		return nil, err
	}
	verbose.Log(ctx, "settings", slog.String("file", settings.file), slog.String("platforms", provider.JoinPlatforms(settings.Platforms)),
		slog.String("verify", string(settings.Verify)), slog.Bool("offline", settings.Offline))
	head := s.view(request.Head, settings)
	checked, err := head.layout(local)
	if err != nil {
		return nil, err
	}
	v := &Analysis{head: head, repair: request.Repair}
	var base *baseline
	var unaffected []discover.Root
	if request.Base != nil {
		if base, err = head.baseline(local, request.Base, checked); err != nil {
			v.Note("the base could not be read, so everything was checked: " + err.Error())
		} else {
			checked, unaffected = head.split(local, checked, base.change)
		}
	}
	if v.facts, err = head.read(ctx, checked, unaffected); err != nil {
		return nil, err
	}
	unnarrowed := base == nil || base.change.everything
	withWorkflows := unnarrowed && (s.scope.isWhole() || s.config.AlwaysCheckWorkflows || head.changeOf(s.scope.files).everything)
	if withWorkflows {
		v.facts.Inits = head.inits()
	}
	v.facts.Registry = head.resolverFor(request).Resolve(ctx, v.facts.Locks)

	v.planner = plan.Planner{
		Policy: settings.Policy, Prune: settings.Prune, Frozen: map[string]bool{},
		Whole: unnarrowed && s.scope.isWhole() && !settings.Given("globs"),
	}
	if settings.Pin {
		v.planner.Pinner = pinner{ctx: ctx, view: head}
	}
	end := verbose.Start(ctx, "check and plan")
	v.plan = v.planner.Make(v.facts)
	end(slog.Int("findings", len(v.plan.Before.Findings)), slog.Int("repairable_files", len(v.plan.Changes)))
	if findings := slices.Concat(v.plan.Before.Findings, v.plan.After.Findings); base != nil && len(findings) > 0 {
		if v.debt, err = base.debt(ctx, findings, withWorkflows); err != nil {
			v.Note("every finding counts as new: " + err.Error())
		}
	}
	v.cutShort = context.Cause(ctx)
	v.notes = append(v.notes, s.notesOn(v)...)
	return v, nil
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
			return !needed && group.KnowsAllNeeds() && v.settings.Policy.Reports(rules.UnusedProvider, group.Dirs, address)
		}
	}
	return resolver
}
