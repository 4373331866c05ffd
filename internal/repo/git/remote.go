package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/remote/retry"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/verbose"
)

// Remote is a repository to fetch from.
type Remote struct {
	URL  string
	Auth Auth
	// Local also allows file URLs and paths.
	Local bool
}

// ErrNoAnswer is returned when a host does not list its references in time.
var ErrNoAnswer = errors.New("the host did not answer within 30 s")

const (
	answerTimeout = 30 * time.Second
	attempts      = 3
)

// Refs asks a remote for the references that match patterns, and returns their ids by name.
// The commit of an annotated tag has the tag's name followed by "^{}".
func (s *Store) Refs(ctx context.Context, remote Remote, patterns ...string) (map[string]ObjectID, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, ErrNoAnswer)
	defer cancel()
	out, err := s.contact(ctx, remote, s.command(append([]string{"ls-remote", "--", remote.URL}, patterns...)...))
	if err != nil {
		return nil, err
	}
	refs := map[string]ObjectID{}
	for line := range strings.SplitSeq(out, "\n") {
		text, name, _ := strings.Cut(line, "\t")
		if id, err := ParseObjectID(text); err == nil {
			refs[name] = id
		}
	}
	return refs, nil
}

// Download says what to fetch.
type Download struct {
	Refspecs []string
	// History fetches every ancestor too.
	History bool
	// NoBlobs leaves out the files, if the remote can. FetchBlobs brings them.
	NoBlobs bool
	// MaxBytes ends a fetch that makes the store larger; zero is no limit.
	MaxBytes int64
}

// Offer tells later fetches that the store has a borrowed commit.
func (s *Store) Offer(id ObjectID) error {
	return os.WriteFile(filepath.Join(s.dir, "refs", "offered"), []byte(id+"\n"), 0o600)
}

// Fetch brings commits into the store. What the store has or borrows is not sent again.
// Fetches into one store take turns.
func (s *Store) Fetch(ctx context.Context, remote Remote, download Download) error {
	s.fetching.Lock()
	defer s.fetching.Unlock()
	if len(s.borrowed) > 0 {
		// The remote must know where the borrowed history ends.
		shallow, err := s.shallowCommits()
		if err == nil && len(shallow) > 0 {
			err = os.WriteFile(filepath.Join(s.dir, "shallow"), []byte(joinLines(shallow)), 0o600)
		}
		if err != nil {
			return err
		}
	}
	fetch := s.fetchCommand(remote, download.NoBlobs)
	if !download.History {
		fetch.args = append(fetch.args, "--depth=1")
	}
	fetch.args = append(append(fetch.args, "--", remote.URL), download.Refspecs...)

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if download.MaxBytes > 0 {
		go s.watchSize(ctx, download.MaxBytes, cancel)
	}
	if _, err := s.contact(ctx, remote, fetch); err != nil {
		return err
	}
	return s.CheckSize(download.MaxBytes)
}

// FetchBlobs brings files into the store, all in one request.
func (s *Store) FetchBlobs(ctx context.Context, remote Remote, ids []ObjectID) error {
	fetch := s.fetchCommand(remote, true)
	fetch.args, fetch.stdin = append(fetch.args, "--no-write-fetch-head", "--stdin", "--", remote.URL), joinLines(ids)
	// A remote that is told of a commit takes it that the store has its files.
	fetch.settings = append(fetch.settings, setting{"fetch.negotiationAlgorithm", "noop"})
	_, err := s.contact(ctx, remote, fetch)
	return err
}

const noBlobs = "--filter=blob:none"

func (s *Store) fetchCommand(remote Remote, filtered bool) command {
	fetch := s.command("fetch", "--quiet", "--force", "--no-tags", "--no-recurse-submodules")
	if filtered {
		// Git would otherwise write these into the store's settings, and each later command would try to fetch what is missing.
		fetch.settings = append(fetch.settings, setting{"remote." + remote.URL + ".promisor", "true"}, setting{"remote." + remote.URL + ".partialCloneFilter", "blob:none"})
		fetch.args = append(fetch.args, noBlobs)
	}
	return fetch
}

func (s *Store) watchSize(ctx context.Context, limit int64, cancel context.CancelCauseFunc) {
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
			if err := s.CheckSize(limit); err != nil {
				cancel(err)
			}
		}
	}
}

// CheckSize fails if the store is larger than limit, unless that is zero.
func (s *Store) CheckSize(limit int64) error {
	var size int64
	// Files come and go while git works, so errors mean nothing here.
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	if limit > 0 && size > limit {
		return fmt.Errorf("the download is over the limit of %d MiB", limit>>20)
	}
	return nil
}

// contact runs a command that talks to a remote. If that fails with a token, it is tried without:
// a public repository needs none, and only then is the redirect of a renamed repository followed.
func (s *Store) contact(ctx context.Context, remote Remote, c command) (string, error) {
	out, err := s.runWithRetries(ctx, c.reaching(remote))
	if failure, failed := errors.AsType[*Error](err); !failed || !remote.Auth.Covers(remote.URL) || failure.Unreachable() {
		return out, err
	}
	verbose.Log(ctx, "retry without the token", slog.String("cause", err.Error()))
	remote.Auth = Auth{}
	out, anonymousErr := s.runWithRetries(ctx, c.reaching(remote))
	if _, failed := errors.AsType[*Error](anonymousErr); failed {
		return "", err
	}
	return out, anonymousErr
}

// runWithRetries runs a command again after any failure that is not known to be permanent.
func (s *Store) runWithRetries(ctx context.Context, c command) (string, error) {
	for attempt := 1; ; attempt++ {
		out, err := s.program.run(ctx, c)
		if failure, failed := errors.AsType[*Error](err); !failed || attempt == attempts || failure.permanent() {
			return out, err
		}
		if retry.Wait(ctx, time.Duration(attempt)*250*time.Millisecond, err) != nil {
			return "", context.Cause(ctx)
		}
	}
}

// reaching returns the command with the transports and credentials for a remote.
func (c command) reaching(remote Remote) command {
	c.env, c.settings = maps.Clone(c.env), slices.Clone(c.settings)
	c.env["GIT_ALLOW_PROTOCOL"] = "https:http:ssh:git"
	if remote.Local {
		c.env["GIT_ALLOW_PROTOCOL"] += ":file"
	}
	c.settings = append(c.settings,
		setting{"http.lowSpeedLimit", "1"}, setting{"http.lowSpeedTime", "30"},
		setting{"fetch.unpackLimit", "1"}, setting{"fetch.writeCommitGraph", "false"}, setting{"credential.interactive", "false"})
	c.loggedArgs = slices.Clone(c.args)
	c.loggedArgs[slices.Index(c.args, remote.URL)] = safetext.Repository(remote.URL)
	c.secrets = slices.Concat(c.secrets, safetext.RepositorySecrets(remote.URL))
	authorize(&c, remote)
	return c
}
