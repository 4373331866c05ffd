package pipeline

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// This file decides what a run under pre-commit is about. pre-commit names no deleted file, and leaves untracked ones in
// place, so neither the paths nor the working tree tell what is committed. A run about a commit therefore compares the
// index with HEAD, and one about a range compares its ends. Any other, such as `run --all-files`, checks its paths.

// hookEnv is what git and pre-commit tell a hook.
type hookEnv struct {
	// indexFile is set only while git commits.
	indexFile string
	// from and to are set for a push, and by --from-ref and --to-ref.
	from, to string
	// merged names the commits that are being merged, if any are.
	merged []string
}

// IsHook reports whether pre-commit has started the run.
func IsHook(env map[string]string) bool { return env["PRE_COMMIT"] == "1" }

func hookEnvOf(env map[string]string) (hook hookEnv, isHook bool) {
	if !IsHook(env) {
		return hookEnv{}, false
	}
	hook = hookEnv{indexFile: env["GIT_INDEX_FILE"], from: env["PRE_COMMIT_FROM_REF"], to: env["PRE_COMMIT_TO_REF"], merged: []string{"MERGE_HEAD"}}
	// A merge without conflicts runs its hook before it writes MERGE_HEAD.
	for name := range env {
		if id, found := strings.CutPrefix(name, "GITHEAD_"); found {
			hook.merged = append(hook.merged, id)
		}
	}
	return hook, true
}

// useHookIndex follows the index that is being committed, which is a temporary one for `git commit -a` and `git commit PATH`.
func (s *Session) useHookIndex() {
	if hook, isHook := s.hook(); isHook {
		s.repo.UseIndex(hook.indexFile)
	}
}

// hook reports whether pre-commit runs in the session's repository.
func (s *Session) hook() (hookEnv, bool) {
	hook, isHook := hookEnvOf(s.config.Env)
	if !isHook || !s.repo.InGit() {
		return hookEnv{}, false
	}
	dir, _ := filepath.EvalSymlinks(s.config.Dir)
	return hook, contains(s.repo.Top(), dir)
}

// proposal is the commit, or the range of commits, that a hook judges.
type proposal struct {
	head *repo.Snapshot
	// base is nil if all of head is to be checked. since names it.
	base  *repo.Snapshot
	since string
	// merged are the further parents of a merge.
	merged []*repo.Snapshot
	// elsewhere says that head is not what the working tree has staged.
	elsewhere bool
}

// AnalyseOrHook is Analyse, unless pre-commit has started the run. That adds to the outcome what to stage,
// and in a run about a commit the request's snapshots give way to those of the commit.
func (s *Session) AnalyseOrHook(ctx context.Context, request Request) (*Analysis, error) {
	hook, isHook := s.hook()
	if !isHook {
		return s.Analyse(ctx, request)
	}
	proposed, err := s.proposalOf(ctx, hook)
	if err != nil {
		return nil, err
	}
	var a *Analysis
	if proposed == nil {
		a, err = s.Analyse(ctx, request)
	} else {
		a, err = s.analyseProposal(ctx, *proposed, request.Repair)
	}
	if isNoMatch(err) && s.scope.implied {
		// The hooks run in a repository without configuration too.
		return s.emptyAnalysis(), nil
	}
	if err == nil && proposed == nil {
		a.staging = &staging{}
	}
	return a, err
}

func (s *Session) emptyAnalysis() *Analysis {
	return &Analysis{head: s.view(s.working, settings{Options: s.config.Options})}
}

// proposalOf returns nil for a run that is about its paths.
func (s *Session) proposalOf(ctx context.Context, hook hookEnv) (*proposal, error) {
	// What is installed is no part of a commit.
	if s.config.Options.Since != "" || s.config.Options.Installed {
		return nil, nil
	}
	staged, err := s.repo.Staged(ctx, s.working)
	if err != nil {
		return nil, err
	}
	if hook.from != "" {
		return s.proposedRange(ctx, hook, staged)
	}
	proposed, changed := proposal{head: staged, since: "HEAD"}, staged.Files()
	proposed.base, err = s.commitIfAny(ctx, "HEAD")
	if proposed.base != nil {
		changed, err = s.repo.Changed(ctx, proposed.base, staged)
	}
	if err != nil {
		return nil, err
	}
	if hook.indexFile == "" {
		// Of the runs by hand, only a plain `pre-commit run` names just the staged files.
		if len(changed) == 0 || !allIn(s.scope.files, changed) {
			return nil, nil
		}
		if s.scope.namesAllOf(staged) {
			// It may as well be --all-files.
			proposed.base = nil
		}
	}
	for _, revision := range hook.merged {
		parent, err := s.commitIfAny(ctx, revision)
		if err != nil {
			return nil, err
		}
		if parent != nil {
			proposed.merged = append(proposed.merged, parent)
		}
	}
	return &proposed, nil
}

func (s *Session) proposedRange(ctx context.Context, hook hookEnv, staged *repo.Snapshot) (*proposal, error) {
	base, err := s.forkOf(ctx, hook.from, hook.to)
	if err != nil {
		return nil, err
	}
	head, err := s.commitIfAny(ctx, hook.to)
	if err != nil {
		return nil, err
	}
	if head == nil {
		return nil, usagef("PRE_COMMIT_TO_REF: %q names no commit", hook.to)
	}
	differences, err := s.repo.Changed(ctx, head, staged)
	if len(differences) == 0 {
		head = staged
	}
	return &proposal{head: head, base: base, since: hook.from, elsewhere: head != staged}, err
}

// commitIfAny returns nil for a revision that names no commit, as HEAD before the first.
func (s *Session) commitIfAny(ctx context.Context, revision string) (*repo.Snapshot, error) {
	commit, err := s.commitAt(ctx, revision)
	if errors.Is(err, repo.ErrUnknownRevision) {
		return nil, nil
	}
	return commit, err
}

func allIn(names, sorted []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !isIn(name, sorted) })
}

func isIn(name string, sorted []string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// namesAllOf reports whether files are named, and among them each lock and each file of configuration.
func (s scope) namesAllOf(snapshot *repo.Snapshot) bool {
	named := slices.Sorted(slices.Values(s.files))
	return len(named) > 0 && !slices.ContainsFunc(snapshot.Files(), func(name string) bool {
		base := path.Base(name)
		return (module.IsConfigFile(base) || path.Ext(base) == path.Ext(lockfile.Name)) && !isIn(name, named)
	})
}

// analyseProposal fails and repairs only what no parent has.
func (s *Session) analyseProposal(ctx context.Context, proposed proposal, repair bool) (*Analysis, error) {
	if len(s.scope.files) > 0 {
		// The change selects the roots.
		s.scope, s.config.Paths = scope{folders: []string{"."}, implied: true, base: s.scope.base}, nil
	}
	request := Request{Head: proposed.head, Base: proposed.base, Since: proposed.since, Repair: repair && !proposed.elsewhere, Unattended: true}
	if proposed.base != nil && s.isUnrelated(ctx, request) {
		return s.emptyAnalysis(), nil
	}
	a, err := s.Analyse(ctx, request)
	if err != nil || a.CutShort() {
		return a, err
	}
	for _, parent := range proposed.merged {
		if len(a.planner.New) == 0 {
			break
		}
		other, err := s.Analyse(ctx, Request{Head: proposed.head, Base: parent, Unattended: true})
		if err != nil {
			return nil, err
		}
		if other.base != nil && !other.CutShort() {
			a.isMerge = true
			maps.DeleteFunc(a.planner.New, func(key rules.Key, _ bool) bool { return !other.planner.New[key] })
		}
	}
	if a.planner.New != nil {
		// Any repair stops the commit, so old debt gets none.
		a.planner.OnlyNew = true
		a.replan(ctx, func(planner plan.Planner) plan.Plan { return planner.Make(a.facts) })
	}
	if !proposed.elsewhere {
		a.compareWithWorkingTree(ctx)
	}
	return a, nil
}

// isUnrelated reports whether a change certainly reaches no folder. Unlike an analysis, it fetches no Terragrunt stack or unit.
func (s *Session) isUnrelated(ctx context.Context, request Request) bool {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	changed, err := s.repo.Changed(ctx, request.Base, request.Head)
	mayMatter := func(name string) bool {
		return mayBeRead(path.Base(name)) || mayBeShared(path.Base(name)) || name == sumfile.Name
	}
	if err != nil || slices.ContainsFunc(changed, mayMatter) {
		return false
	}
	settings, err := s.settingsOf(request.Head)
	if len(changed) == 0 || err != nil {
		// A broken configuration file is old debt here.
		return true
	}
	v := s.view(request.Head, settings)
	v.listsOnly = true
	found, err := v.selectFolders(ctx, request.Base)
	failure := errors.Join(err, found.baseErr, request.Base.Err(), request.Head.Err())
	return failure == nil && len(found.checked.Dirs()) == 0
}

// markMergedDebt marks as existing the findings that another parent of a merge has.
func (a *Analysis) markMergedDebt(findings []rules.Finding) {
	if !a.isMerge {
		return
	}
	for i, f := range findings {
		roots := f.Roots
		if len(roots) == 0 {
			roots = []string{path.Dir(f.Pos.File)}
		}
		isNew := slices.ContainsFunc(roots, func(root string) bool {
			return a.planner.New[rules.Key{Rule: f.Rule, Root: root, Provider: f.Provider}]
		})
		if !isNew && !f.Rule.Rule().NeverExisting {
			findings[i].Existing = true
		}
	}
}
