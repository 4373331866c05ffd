package pipeline

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/module"
)

// sourceOfVersions is what versions-from gives set, by the path of the root that is to take it.
type sourceOfVersions struct {
	isGiven bool
	locks   map[string]survey.Lock
	calls   map[string][]module.Remote
	notes   []string
}

func (r reading) sourceOfVersions(ctx context.Context) (source sourceOfVersions, err error) {
	given := r.head.settings.Intent().From
	if given == "" {
		return source, nil
	}
	source.isGiven = true
	source.locks, source.notes, err = r.versionsFrom(given)
	if err == nil && len(callsIn(r.facts.Locks)) > 0 {
		source.calls, err = r.callsOfCounterparts(ctx, filepath.ToSlash(given))
	}
	return source, err
}

// callsOfCounterparts reads the roots of a folder, which may lie in another repository. A lock by itself has no calls.
func (r reading) callsOfCounterparts(ctx context.Context, source string) (_ map[string][]module.Remote, err error) {
	s := r.head.session
	// versionsFrom has met any error of these.
	lockOf, _ := s.pairing(source)
	dir, _ := s.locateSource(source)
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, nil
	}
	config := s.config
	config.Paths, config.Options.Globs = []string{dir}, []string{"**"}
	other, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, other.Close()) }()
	read, err := other.readOnly(ctx, nil)
	if err != nil {
		return nil, err
	}
	calls, theirs := map[string][]module.Remote{}, survey.LocksByRoot(read.facts.Locks)
	for own := range survey.LocksByRoot(r.facts.Locks) {
		located, _ := s.locateSource(path.Dir(lockOf(own)))
		counterpart, _ := repo.RelativeTo(other.repo.Top(), located)
		if theirs[counterpart] == nil {
			continue
		}
		for _, root := range theirs[counterpart].Roots {
			if root.Path == counterpart {
				calls[own] = root.Tree.Remotes
			}
		}
	}
	return calls, nil
}

// modelOf returns the counterpart's call of the same name or, failing that, any if all its calls of that package agree.
// It is nil if there is none, or its version is not known.
func (s sourceOfVersions) modelOf(root string, call module.Remote) *module.Remote {
	isOther := func(other module.Remote) bool {
		return !other.InRepository || other.Path != call.Path || other.Registry != call.Registry
	}
	models := slices.DeleteFunc(slices.Clone(s.calls[root]), isOther)
	i := slices.IndexFunc(models, func(other module.Remote) bool { return slices.Equal(other.Names, call.Names) })
	if i >= 0 {
		models = models[i : i+1]
	}
	isUnclear := func(other module.Remote) bool {
		return other.Version != models[0].Version || other.Version == "" || other.Unread && other.Ref == module.RefRange
	}
	if len(models) == 0 || slices.ContainsFunc(models, isUnclear) {
		return nil
	}
	return &models[0]
}
