package pipeline

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/permit"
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

// RunOrHook is Run, unless pre-commit has started the run. That adds to the report what to stage,
// and in a run about a commit the request's snapshots give way to those of the commit.
func (s *Session) RunOrHook(ctx context.Context, request Request) (*Result, error) {
	hook, isHook := s.hook()
	if !isHook {
		return s.Run(ctx, request)
	}
	proposed, err := s.proposalOf(ctx, hook)
	if err != nil {
		return nil, err
	}
	var result *Result
	if proposed == nil {
		result, err = s.Run(ctx, request)
	} else {
		result, err = s.runOnProposal(ctx, *proposed, request.Purpose)
	}
	if isNoMatch(err) && s.scope.implied {
		// The hooks run in a repository without configuration too.
		return s.emptyResult(s.working), nil
	}
	if err == nil && proposed == nil {
		result.staging = &staging{}
	}
	return result, err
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

// runOnProposal fails and repairs only what no parent has. Any repair stops the commit, so old faults get none.
func (s *Session) runOnProposal(ctx context.Context, proposed proposal, purpose Purpose) (*Result, error) {
	if len(s.scope.files) > 0 {
		// The change selects the roots.
		s.scope, s.config.Paths = scope{folders: []string{"."}, implied: true, base: s.scope.base}, nil
	}
	request := Request{Head: proposed.head, Base: proposed.base, Since: proposed.since, Old: permit.LeaveOld}
	if proposed.base != nil && s.isUnrelated(ctx, request) {
		return s.emptyResult(s.working), nil
	}
	for _, parent := range proposed.merged {
		other, err := s.Run(ctx, Request{Head: proposed.head, Base: parent, Old: permit.LeaveOld})
		if err != nil {
			return nil, err
		}
		if other.found.Compared() && !other.CutShort() {
			request.otherParents = append(request.otherParents, other.found.New)
		}
	}
	if proposed.elsewhere {
		return s.Run(ctx, request)
	}
	request.Purpose = purpose
	result, err := s.Run(ctx, request)
	if err != nil || result.CutShort() {
		return result, err
	}
	return result.besideWorkingTree(ctx), nil
}

// isUnrelated reports whether a change certainly reaches no folder. Unlike a run, it fetches no Terragrunt stack or unit.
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
	_, err = s.settingsOf(request.Head)
	if len(changed) == 0 || err != nil {
		// A broken configuration file is an old fault here.
		return true
	}
	reached, err := s.reach(ctx, request, withNoHost)
	return errors.Join(err, request.Base.Err(), request.Head.Err()) == nil && len(reached.checked.Dirs()) == 0
}
