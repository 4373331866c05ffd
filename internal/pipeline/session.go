// Package pipeline runs the stages from discovery to plan on a snapshot of a repository.
// The command line and the action share it. Start at Session.stages.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/verbose"
)

// Config describes one run.
type Config struct {
	// Options are the flags or inputs. The configuration file is read from each snapshot that is analysed.
	Options options.Options
	Env     map[string]string
	// Dir is the absolute folder from which Paths, globs and other relative paths count.
	Dir string
	// Paths are the folders, globs or files to check; none means Dir.
	Paths   []string
	Version string
	// CacheHome is the folder in which the default cache lies. If it is empty, there is no default cache.
	CacheHome string
	// TrustMachine lets the run start the user's credentials helper, and read git repositories on
	// the local disk that a module source names. It is off where the files may be an outsider's.
	TrustMachine bool
	// Engines holds those that are installed. It is nil where the user runs them on another machine.
	Engines map[provider.Engine]bool
	// AlwaysCheckWorkflows checks the workflows even if Paths select only a part of the repository.
	AlwaysCheckWorkflows bool
	// AdviseFromTop words the advised command for a shell at the repository's top, not in Dir.
	AdviseFromTop bool
	// Workspace, if set, is the link-free folder outside which neither versions-from nor the top may lie.
	Workspace string
	// DistrustCache says that a repair takes nothing from the cache which this run has not verified.
	DistrustCache bool
	// GitAuth reaches private modules on one git host.
	GitAuth git.Auth
	// Progress, if set, is told of package downloads.
	Progress func(registry.Progress)
}

// Session holds what the checks of one run share, so that nothing is fetched twice.
type Session struct {
	config   Config
	repo     *repo.Repo
	working  *repo.Snapshot
	scope    scope
	registry *registry.Client
	// uncached is nil unless the cache is distrusted.
	uncached audit.Registry
	fetcher  *modfetch.Fetcher
	tempDir  string
	sums     memo.Map[*repo.Snapshot, survey.Sums]
	listing  time.Duration
}

// Open finds the repository and sets up the clients. The caller must Close the session.
func Open(ctx context.Context, config Config) (*Session, error) {
	start := time.Now()
	ctx, cancel := config.withTimeout(ctx, 0)
	defer cancel()
	end := verbose.Start(ctx, "open")
	repo, selected, err := openScope(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Session{config: config, repo: repo, scope: selected}
	defer s.countListing(start)
	if err := s.connect(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	end(slog.String("version", config.Version), slog.String("top", s.repo.Top()), slog.Int("files", len(s.working.Files())))
	return s, nil
}

func (s *Session) connect(ctx context.Context) (err error) {
	s.useHookIndex()
	if s.working, err = s.repo.Working(ctx); err != nil {
		return err
	}
	store, err := s.openCache(ctx)
	if err != nil {
		return err
	}
	if s.tempDir, err = os.MkdirTemp(s.config.Env["TMPDIR"], "lock-guard-"); err != nil {
		return fmt.Errorf("cannot make a temporary folder: %w; set TMPDIR to one that can be written", err)
	}
	client := httpclient.New(httpclient.Config{Env: s.config.Env, UserAgent: "lock-guard/" + s.config.Version, AllowDefaultLogin: s.config.TrustMachine})
	s.registry, err = registry.New(s.registryConfig(client, store))
	if err != nil {
		return &UsageError{err}
	}
	if s.config.DistrustCache && store != nil {
		if s.uncached, err = registry.New(s.registryConfig(client, store.OwnOnly())); err != nil {
			return &UsageError{err}
		}
		// What a module requires decides what is locked. Offline, no entry is made, and the check needs the cache.
		if !s.config.Options.Offline {
			store = store.OwnOnly()
		}
	}
	s.fetcher = modfetch.New(s.fetcherConfig(client, store))
	return nil
}

func (s *Session) registryConfig(client *httpclient.Client, store *cache.Store) registry.Config {
	return registry.Config{
		Web: client, Cache: store, Env: s.config.Env, AllowHelper: s.config.TrustMachine, Mirror: s.mirror(),
		FollowInstallation: s.config.Options.FollowsInstallation(), Offline: s.config.Options.Offline, TempDir: s.tempDir, Progress: s.config.Progress,
	}
}

func (s *Session) fetcherConfig(client *httpclient.Client, store *cache.Store) modfetch.Config {
	return modfetch.Config{
		Registry: s.registry, Web: client, Cache: store, Env: s.config.Env, Auth: s.config.GitAuth,
		Offline: s.config.Options.Offline, AllowLocal: s.config.TrustMachine, Installed: s.working, TempDir: s.tempDir,
	}
}

// Repo returns the repository that is checked.
func (s *Session) Repo() *repo.Repo { return s.repo }

// Working returns the working tree as it was when the session was opened.
func (s *Session) Working() *repo.Snapshot { return s.working }

// Close removes the session's temporary files.
func (s *Session) Close() error {
	return errors.Join(os.RemoveAll(s.tempDir), s.repo.Close())
}

// osPath returns the absolute form of a path that the user gave.
func (c Config) osPath(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(c.Dir, name)
}

func (s *Session) mirror() string {
	mirror := s.config.Options.Mirror
	if mirror == "" || strings.Contains(mirror, "://") {
		return mirror
	}
	return s.config.osPath(mirror)
}

func (s *Session) openCache(ctx context.Context) (*cache.Store, error) {
	dir := s.config.Options.CacheDir
	if dir == "" {
		if s.config.CacheHome == "" {
			return nil, nil
		}
		dir = filepath.Join(s.config.CacheHome, "lock-guard")
	}
	dir = s.config.osPath(dir)
	tracked, err := s.repo.TracksFilesIn(ctx, dir)
	switch {
	case err != nil:
		return nil, err
	case tracked:
		return nil, usagef("cache-dir: git tracks files in %s, so a commit could plant hashes there; choose a folder outside the repository", dir)
	}
	verbose.Log(ctx, "cache", slog.String("folder", dir))
	return cache.Open(dir, modfetch.UnsafeKind, registry.UnsafeKind), nil
}

// checkCLIConfig fails if the CLI configuration of an engine that the layout uses cannot be followed.
func (s *Session) checkCLIConfig(layout discover.Layout) (err error) {
	for _, root := range layout.Roots {
		err = cmp.Or(err, s.registry.CheckConfig(root.Engine))
	}
	for _, folder := range layout.Others {
		if folder.HasLock {
			err = cmp.Or(err, s.registry.CheckConfig(folder.Engine))
		}
	}
	if err != nil {
		return &UsageError{err}
	}
	return nil
}
