package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/verbose"
)

// Request says what to check.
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
	Merged  *repo.Snapshot
	Purpose Purpose
	// Old says what becomes of the faults that Base has too.
	Old permit.OldFaults

	// otherParents holds, for each further parent of a merge, what is new beside that one.
	otherParents []rules.KeySet
	// movesModules says that set has edited calls in Head, whose packages then need lines in the sum file.
	movesModules bool
}

// Purpose is what a run is for.
type Purpose int

// The purposes.
const (
	// ToCheck also finds out what is fixable, but skips the downloads that only a fix needs.
	ToCheck Purpose = iota
	// ToRepair says that the planned changes may be made.
	ToRepair
	// ToShow wants each entry's platforms, also of those that a change leaves alone.
	ToShow
	// ToShowNewest is ToShow with the newest version of each dependency.
	ToShowNewest
)

// stages is a whole run. Each stage takes the values of earlier ones, and changes none of them.
func (s *Session) stages(ctx context.Context, request Request) (*Result, error) {
	// Which folders the change reaches.
	reached, err := s.reach(ctx, request, withPackages)
	if err != nil {
		return nil, err
	}
	// Their modules and locks, on both sides. The registries are asked meanwhile about the releases that the change brings in.
	stop := reached.auditAhead(ctx)
	defer stop()
	read, err := reached.read(ctx)
	if err != nil {
		return nil, err
	}
	// What the user asks for, and what that permits.
	wish, err := read.wish()
	if err != nil {
		return nil, err
	}
	return read.repair(ctx, wish)
}

func (s *Session) read(ctx context.Context, request Request, depth depth) (reading, error) {
	reached, err := s.reach(ctx, request, depth)
	if err != nil {
		return reading{}, err
	}
	return reached.read(ctx)
}

// repair is the stages that follow the reading.
func (r reading) repair(ctx context.Context, wish wish) (*Result, error) {
	// Hashes against packages.
	facts := rules.Facts{Facts: wish.narrow(r.facts), BrokenCalls: r.broken}
	facts.Audits = r.auditor(wish).Run(ctx, facts.Locks, r.baseLocks())
	if err := wish.checkNamedVersions(facts.Audits, r.head.settings); err != nil {
		return nil, err
	}
	// The verdict, and a version wherever that or the user calls for one. What is learnt of those versions is judged too.
	found := r.verdict(ctx, wish, facts)
	facts.Moves, facts.Audits = r.chooser(wish, found).Run(ctx, facts.Facts, facts.Audits)
	if !facts.Moves.IsZero() {
		found = r.verdict(ctx, wish, facts)
	}
	// The repair, and the verdict on the repaired files as its proof.
	grace, cancel := withGrace(ctx)
	defer cancel()
	defer verbose.Start(ctx, "check and plan")()
	result := &Result{reading: r, wish: wish, judge: r.judge(wish, facts.Audits), planner: r.planner(wish, found), found: found}
	return result.proving(grace, result.planner.Make(grace, facts)), nil
}

// settled is stages, run once more if a module is to be pinned to an older release. The roots then need other things.
func (s *Session) settled(ctx context.Context, request Request) (*Result, error) {
	if request.Purpose == ToRepair && s.config.Options.Intent().Goal == permit.Set {
		return s.set(ctx, request)
	}
	result, err := s.stages(ctx, request)
	if err != nil {
		return nil, err
	}
	pins := result.planner.OlderModules(ctx, result.found.Facts)
	if len(pins) == 0 {
		return result, nil
	}
	request.Head = request.Head.With(plan.ContentsOf(pins))
	pinned, err := s.stages(ctx, request)
	if err != nil {
		return nil, err
	}
	return result.continuedBy(ctx, pins, pinned), nil
}

// Run checks a snapshot and plans its repair. At the timeout, or when ctx
// ends, it still returns the result of what was finished.
func (s *Session) Run(ctx context.Context, request Request) (*Result, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	result, err := s.settled(ctx, request)
	failure, lacksBase := errors.AsType[baseError](err)
	if unread := request.Base.Err(); unread != nil {
		// A commit's files may be fetched as they are read. One that did not come must not pass for one that is broken.
		failure, lacksBase = baseError{unread}, true
	}
	if lacksBase && ctx.Err() == nil {
		request.Base, request.BaseUnread = nil, true
		result, err = s.settled(ctx, request)
		if err == nil {
			result.Note(failure.Error())
		}
	}
	if err == nil && request.Purpose == ToShowNewest {
		result = result.withNewest(ctx)
	}
	err = cmp.Or(request.Head.Err(), request.Merged.Err(), err)
	switch {
	case ctx.Err() != nil && err != nil:
		// Too little was read to judge any root.
		return s.emptyResult(request.Head).cutShort(context.Cause(ctx)), nil
	case ctx.Err() != nil:
		return result.cutShort(context.Cause(ctx)), nil
	case err != nil:
		return nil, err
	}
	return result, nil
}

// Diff describes what the working tree changes since base. It reads modules, but asks no registry about providers.
func (s *Session) Diff(ctx context.Context, base *repo.Snapshot) (report.Report, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	read, err := s.readOnly(ctx, base)
	if err = cmp.Or(err, base.Err()); err != nil {
		return report.Report{}, err
	}
	judge := verdict.Judge{Base: read.base, Gaps: read.gaps}
	if ctx.Err() != nil {
		judge.Gaps = append(judge.Gaps, runCutShort)
	}
	return report.Report{Verdict: judge.Describe(rules.Facts{Facts: read.facts})}, nil
}

// readOnly reads the working tree, and hashes no package. base may be nil.
func (s *Session) readOnly(ctx context.Context, base *repo.Snapshot) (reading, error) {
	return s.read(ctx, Request{Head: s.working, Base: base}, withModules)
}

// Layout finds the selected roots of the working tree or, given a base, those
// of them that the change since can affect. It asks no host.
func (s *Session) Layout(ctx context.Context, base *repo.Snapshot) (discover.Layout, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	reached, err := s.reach(ctx, Request{Head: s.working, Base: base}, withNoHost)
	if err != nil {
		return discover.Layout{}, err
	}
	return reached.checked.Explained(ctx, reached.head.loader), context.Cause(ctx)
}
