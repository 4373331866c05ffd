package modfetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
)

// listRefs asks a repository for its references once a run. The first repository of
// a host is asked alone, so that a dead host is tried once and within a time limit.
func (f *Fetcher) listRefs(ctx context.Context, g gitOrigin) (map[string]git.ObjectID, error) {
	if err := f.checkHost(ctx, g); err != nil {
		return nil, err
	}
	return f.queryRefs(ctx, g)
}

// checkHost fails if the repository's host is known to be dead, and finds that out if nothing is known.
func (f *Fetcher) checkHost(ctx context.Context, g gitOrigin) error {
	_, server := g.remote(f.config.Auth)
	_, _ = f.hosts.Get(server, func() (struct{}, error) {
		_, err := f.queryRefs(ctx, g) // This records a dead host. Any other error concerns only this repository.
		return struct{}{}, err
	})
	return f.knownDeath(g)
}

// knownDeath returns the error of the repository's host, if that has been found dead.
func (f *Fetcher) knownDeath(g gitOrigin) error {
	_, server := g.remote(f.config.Auth)
	if err, dead := f.deadHosts.Load(server); dead {
		return err.(error)
	}
	return nil
}

// withLiveHost is withStore for work that fetches from a repository. The work does
// not wait to learn whether a new host answers, but it ends as soon as that is found dead.
func (f *Fetcher) withLiveHost(ctx context.Context, g gitOrigin, format git.Format, work func(context.Context, *git.Store) error) error {
	workCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	checked := make(chan error, 1)
	go func() {
		err := f.checkHost(ctx, g)
		if err != nil {
			cancel(err)
		}
		checked <- err
	}()
	err := f.withStore(workCtx, format, func(store *git.Store) error {
		if err := f.knownDeath(g); err != nil {
			return err
		}
		return work(workCtx, store)
	})
	return cmp.Or(<-checked, err)
}

func (f *Fetcher) queryRefs(ctx context.Context, g gitOrigin) (map[string]git.ObjectID, error) {
	remote, _ := g.remote(f.config.Auth)
	return f.refs.Get(remote.URL, func() (refs map[string]git.ObjectID, err error) {
		select {
		case f.listings <- struct{}{}:
			defer func() { <-f.listings }()
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		err = f.inTempDir(func(dir string) error {
			store, err := f.newStore(ctx, dir, git.SHA1)
			if err == nil {
				refs, err = store.Refs(ctx, remote, "HEAD", "refs/heads/*", "refs/tags/*")
			}
			return err
		})
		return refs, f.explainGit(g, err)
	})
}

func (f *Fetcher) newStore(ctx context.Context, dir string, format git.Format) (*git.Store, error) {
	program, err := f.git.Get("", func() (*git.Program, error) { return git.Find(context.WithoutCancel(ctx), f.config.Env) })
	if err != nil {
		return nil, blocked(err.Error(), "install git, or "+installHint)
	}
	return program.NewStore(dir, format)
}

// withStore runs work on an empty repository, when a slot for a download is free.
func (f *Fetcher) withStore(ctx context.Context, format git.Format, work func(*git.Store) error) error {
	return f.withDownloadDir(ctx, func(dir string) error {
		store, err := f.newStore(ctx, dir, format)
		if err != nil {
			return err
		}
		return work(store)
	})
}

// explainGit adds a hint to git's error, and records a dead host.
func (f *Fetcher) explainGit(g gitOrigin, err error) error {
	remote, server := g.remote(f.config.Auth)
	var failure *git.Error
	isGit := errors.As(err, &failure)
	switch {
	case errors.Is(err, git.ErrNoAnswer), isGit && failure.Unreachable():
		// The error is reused for the host's other repositories, so it names none.
		cause := err.Error()
		if _, after, found := strings.Cut(cause, "': "); found {
			cause = after
		}
		hint := "check the network and HTTPS_PROXY"
		if !strings.HasPrefix(remote.URL, "http") {
			hint = "check that this machine can reach it by SSH, which uses no proxy, or map it to HTTPS with git's url.BASE.insteadOf"
		}
		dead, _ := f.deadHosts.LoadOrStore(server, withOutage(blocked(fmt.Sprintf("cannot reach %s: %s", server, cause), hint), true))
		return dead.(error)
	case !isGit:
		return err
	case failure.Redirected():
		return unread("the repository has moved, and credentials do not follow a redirect", "use its new address")
	case failure.Refused() && remote.Auth.Covers(remote.URL):
		return unread(failure.Message, "check the address, and that github-token may read that repository; the default token reads only its own")
	case failure.LacksSSH():
		return unread("it is reached by SSH, and there is no ssh program", "map it to HTTPS with git's url.BASE.insteadOf, or "+installHint)
	case failure.Refused():
		return unread(failure.Message, "check the address and "+f.credentialHint(server)+", or "+installHint)
	}
	return withOutage(unread(failure.Message, ""), failure.Outage() && !g.local)
}

// credentialHint names what would let git into a server that github-token was not sent to.
func (f *Fetcher) credentialHint(server string) string {
	switch {
	case f.config.Auth.Token == "" && strings.EqualFold(strings.TrimSuffix(f.config.Auth.Host, "/"), server):
		return "set github-token to a token that may read that repository"
	case strings.HasPrefix(server, "http"):
		return "give git credentials for it: a token for " + server + ", in a credential helper or in url.BASE.insteadOf"
	}
	return "give git credentials for it: an SSH key, or a token through url.BASE.insteadOf"
}

// lookUp finds the ref as git checkout would in a fresh clone, where a tag hides a branch.
// It returns the reference's full name and its commit.
func (g gitOrigin) lookUp(refs map[string]git.ObjectID) (string, git.ObjectID, bool) {
	name := cmp.Or(g.ref, "HEAD")
	if id, ok := refs["refs/heads/"+name]; ok && g.shallow() {
		return "refs/heads/" + name, id, true
	}
	branch := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(name, "refs/"), "remotes/"), "origin/")
	for _, candidate := range []string{name, "refs/" + name, "refs/tags/" + name, "refs/heads/" + name, "refs/heads/" + branch} {
		if id, ok := refs[candidate+"^{}"]; ok {
			return candidate, id, true
		}
		if id, ok := refs[candidate]; ok {
			return candidate, id, true
		}
	}
	return "", "", false
}

var (
	// A short id, alone or at the end of what git describe prints.
	shortCommit = regexp.MustCompile(`^(.+-g)?[0-9a-fA-F]{4,63}$`)
	ancestor    = regexp.MustCompile(`[~^]`)
)
