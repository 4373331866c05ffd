package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// BaseAt returns the commit to compare the working tree with: where HEAD left
// the revision or, if the history is too shallow to publish, the revision itself.
func (s *Session) BaseAt(ctx context.Context, revision string) (*repo.Snapshot, error) {
	base, err := s.repo.Resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	if head, err := s.repo.Resolve(ctx, "HEAD"); err == nil {
		if fork, err := s.repo.MergeBase(ctx, base, head); err == nil {
			base = fork
		}
	}
	return s.repo.Commit(ctx, base)
}

// baseline is the base of a change. It is analysed under the head's settings, so
// that adopting a stricter policy shows the debt and does not fail on it.
type baseline struct {
	view   view
	layout discover.Layout
	change change
}

func (v view) baseline(ctx context.Context, base *repo.Snapshot, head discover.Layout) (*baseline, error) {
	files, err := v.session.repo.Changed(ctx, base, v.snapshot)
	if err != nil {
		return nil, err
	}
	b := &baseline{view: v.session.view(base, v.settings), change: v.changeOf(files)}
	b.layout, err = b.view.layout(ctx)
	if noMatch := (*discover.NoMatchError)(nil); err != nil && !errors.As(err, &noMatch) {
		return nil, err
	}
	b.change.reclassified = reclassified(b.layout, head)
	verbose.Log(ctx, "compare with the base", slog.Int("changed_files", len(files)), slog.Bool("affects_every_root", b.change.everything))
	return b, nil
}

// debt returns what the base's findings remark, as far as they could match the
// given ones. It looks up nothing else.
func (b baseline) debt(ctx context.Context, findings []rules.Finding, withWorkflows bool) (rules.KeySet, error) {
	defer verbose.Start(ctx, "check the base")()
	type use struct {
		dir     string
		address provider.Address
	}
	dirs, uses := map[string]bool{}, map[use]bool{}
	for _, f := range findings {
		if rule := f.Rule.Rule(); rule.NeverExisting || rule.ComparesLocks {
			continue
		}
		for _, dir := range f.Roots {
			dirs[dir], uses[use{dir, f.Provider}] = true, true
		}
	}
	checked := discover.Layout{Others: b.layout.Others}
	var unaffected []discover.Root
	for _, root := range b.layout.Roots {
		if dirs[root.Path] {
			checked.Roots = append(checked.Roots, root)
		} else {
			unaffected = append(unaffected, root)
		}
	}
	facts, err := b.view.read(ctx, checked, unaffected)
	if err != nil {
		return nil, fmt.Errorf("reading the base: %w", err)
	}
	if withWorkflows {
		facts.Inits = b.view.inits()
	}
	resolver := b.view.resolver()
	resolver.Skip = func(group survey.LockGroup, address provider.Address) bool {
		return !slices.ContainsFunc(group.Dirs, func(dir string) bool { return uses[use{dir, address}] })
	}
	facts.Registry = resolver.Resolve(ctx, facts.Locks)

	policy := b.view.settings.Policy
	everyLock := slices.Concat(facts.Locks, facts.Unaffected)
	return rules.KeysOf(slices.Concat(rules.Check(facts, policy, false), rules.CompareLocks(everyLock, policy))), nil
}

// markExisting marks the findings that remark nothing that the debt does not.
func markExisting(findings []rules.Finding, debt rules.KeySet) {
	for i, f := range findings {
		held, all := debt.Share(f)
		findings[i].Existing = held == all && !f.Rule.Rule().NeverExisting
	}
}
