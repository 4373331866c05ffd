package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/verbose"
)

// settings are the options with the configuration file beneath them.
type settings struct {
	options.Options
	// files are the configuration file's path in the repository, and that of its target if it is a link.
	files []string
	// file is the name of the file that was read, if there was one.
	file string
	// former is nil unless the change edits the file. It then holds the base's settings.
	former *settings
	// gaps says if those could not be read.
	gaps  gap.List
	depth depth
	// sums says that the modules' packages are hashed.
	sums bool
}

// depth says how far a run reads.
type depth int

const (
	withNoHost depth = iota
	withModules
	withPackages
)

// settingsFor returns the settings of a run, and the files that its change touches. Those are nil without a base.
func (s *Session) settingsFor(ctx context.Context, request Request, depth depth) (settings, *changedFiles, error) {
	read, err := s.settingsOf(cmp.Or(request.Merged, request.Head))
	if err != nil {
		return read, nil, err
	}
	verbose.Log(ctx, "settings", slog.String("file", read.file), slog.String("platforms", provider.JoinPlatforms(read.Platforms)),
		slog.String("verify", string(read.Verify)), slog.Bool("offline", read.Offline))
	read.depth, read.sums = depth, depth == withPackages && s.wantsSums(read, request)
	if request.Base == nil {
		return read, nil, nil
	}
	names, err := s.repo.Changed(ctx, request.Base, request.Head)
	if err != nil {
		return read, nil, baseError{err}
	}
	changed := read.index(names)
	if !slices.ContainsFunc(read.files, func(name string) bool { return changed.files[name] }) {
		return read, &changed, nil
	}
	former, err := s.settingsOf(request.Base)
	if err != nil {
		former = settings{Options: s.config.Options}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		read.gaps = gap.List{gap.OfRun(gap.Other, gap.ByUser, "the base's configuration file could not be read, so the defaults stood in for it")}
	}
	read.former = &former
	return read, &changed, nil
}

// earlier returns the settings that held at the base.
func (s settings) earlier() settings { return *cmp.Or(s.former, &s) }

func (s settings) ofFindings() verdict.Settings {
	return verdict.Settings{Policy: s.Policy, FailOn: s.FailOn}
}

// What follows decides whether an alarm can be raised at all, so the stricter of the base's and the head's settings holds.

func (s settings) verify() audit.Verify { return s.Verify.Stricter(s.earlier().Verify) }

// ForbidsLookup implements audit.Policy.
func (s settings) ForbidsLookup(dirs []string, id provider.ReleaseID) bool {
	return s.Policy.ForbidsProvider(dirs, id) && s.earlier().Policy.ForbidsProvider(dirs, id)
}

func (s settings) forbidsFetch(dir string, origin module.Origin) bool {
	return s.Policy.ForbidsModule(dir, origin) && (!s.sums || s.earlier().Policy.ForbidsModule(dir, origin))
}

// ReportsUnused implements audit.Policy.
func (s settings) ReportsUnused(dirs []string, address provider.Address) bool {
	return s.Policy.Reports(rules.UnusedProvider, dirs, provider.ReleaseID{Address: address})
}

// settingsOf reads the configuration file from the snapshot or, if the user named one elsewhere, from there.
func (s *Session) settingsOf(snapshot *repo.Snapshot) (settings, error) {
	read := settings{Options: s.config.Options}
	read.Policy.Today = time.Now().UTC()
	name, inside := options.FileName, true
	if read.Config != "" {
		name = s.config.osPath(read.Config)
		if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil && contains(s.repo.Top(), dir) {
			dir, _ = repo.RelativeTo(s.repo.Top(), dir)
			name = path.Join(dir, filepath.Base(name))
		} else {
			inside = false
		}
	}
	var src []byte
	var err error
	if inside {
		target, _ := treefs.Resolve(snapshot, name)
		read.files = []string{name, target}
		src, err = syntax.ReadFile(snapshot, name)
	} else {
		src, err = syntax.ReadFile(os.DirFS(filepath.Dir(name)), filepath.Base(name))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && read.Config == "":
		return read, nil
	case err != nil:
		return read, usagef("%s: the configuration file cannot be read: %w", name, errors.Unwrap(err))
	}
	read.file = name
	if read.Options, err = read.WithFile(name, src); err != nil {
		return read, &UsageError{err}
	}
	return read, nil
}
