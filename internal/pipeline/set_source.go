package pipeline

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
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
	counterparts, err := r.counterparts(ctx, strings.ReplaceAll(given, `\`, "/"))
	if err != nil {
		return source, err
	}
	source.isGiven, source.calls = true, map[string][]module.Remote{}
	standIns := map[string]survey.Lock{}
	for own, counterpart := range counterparts {
		source.calls[own], standIns[own] = counterpart.Tree.Remotes, exactPins(counterpart, given)
	}
	source.locks, source.notes, err = r.versionsFrom(given, standIns)
	return source, err
}

// exactPins returns the versions to which a root's constraints alone hold it, as if they were its lock.
func exactPins(root survey.Root, name string) survey.Lock {
	lock := survey.Lock{Path: name}
	for _, need := range root.Needs() {
		for _, requirement := range need.Requirements {
			v, err := provider.ParseVersion(requirement.Constraints.String())
			if err == nil && !lock.Has(need.Address) {
				lock.Entries = append(lock.Entries, lockfile.Entry{Address: need.Address, Version: v})
			}
		}
	}
	return lock
}

// counterparts reads the roots of a folder, which may lie in another repository. It gives none for a file.
func (r reading) counterparts(ctx context.Context, source string) (_ map[string]survey.Root, err error) {
	s := r.head.session
	lockOf, err := s.pairing(source)
	if err != nil {
		return nil, usagef("versions-from: %w", err)
	}
	// The pairing has met any error of this.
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
	roots, theirs := map[string]survey.Root{}, survey.LocksByRoot(read.facts.Locks)
	for own := range survey.LocksByRoot(r.facts.Locks) {
		located, _ := s.locateSource(path.Dir(lockOf(own)))
		counterpart, _ := repo.RelativeTo(other.repo.Top(), located)
		if theirs[counterpart] == nil {
			continue
		}
		for _, root := range theirs[counterpart].Roots {
			if root.Path == counterpart {
				roots[own] = root
			}
		}
	}
	return roots, nil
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
