package modfetch

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// purpose says what a package is wanted for, and so how far the cache is trusted.
type purpose int

const (
	// forRequirements trusts the cache for whatever should never change.
	forRequirements purpose = iota
	// forSum trusts it only for a commit.
	forSum
	// afterFailure is forRequirements without downloads, which have just failed for a sum.
	afterFailure
)

// getter is a Fetcher at work for one purpose.
type getter struct {
	*Fetcher
	purpose purpose
	// sumDir is the folder of the package that a sum covers. It may be a glob, and is "." or empty for all of it.
	sumDir string
	// whole says that the cache's skeleton will not do.
	whole bool
}

// memoKey keeps apart the results for different purposes.
func (f getter) memoKey(key string) string {
	return fmt.Sprintf("%d %t %s", f.purpose, f.whole, f.sumKey(key))
}

func (f getter) sumKey(key string) string { return fmt.Sprintf("%q %s", path.Clean(f.sumDir), key) }

// remembered downloads a package once a run and caches it. The cached entry is
// used offline, and also online if it is immutable and lacks nothing.
func (f getter) remembered(key string, immutable bool, download func() (contents, error)) (*bundle, error) {
	return f.packages.Get(f.memoKey(key), func() (*bundle, error) {
		if f.whole && f.config.Offline {
			return nil, blocked("the run is offline, and the cache keeps none of a module's values or private addresses", "run without offline, or "+installHint)
		}
		if !f.whole && (immutable || f.config.Offline) {
			if c, ok := f.cached(key); ok {
				return newBundle(c), nil
			}
		}
		if f.config.Offline || f.purpose == afterFailure {
			return nil, notCached()
		}
		c, err := download()
		if err != nil {
			return nil, err
		}
		if !f.whole {
			c.fileNames = nil
		}
		cache.Put(f.config.Cache, contentsKind, key, c.skeleton())
		if c.sum.Sum != "" {
			cache.Put(f.config.Cache, sumKind, f.sumKey(key), c.sum)
		}
		return newBundle(c), nil
	})
}

// cached returns a package from the cache. Online, it must have all that a download would give.
func (f getter) cached(key string) (contents, bool) {
	c, found := cache.Get[contents](f.config.Cache, contentsKind, key)
	complete := len(c.MissingSubmodules) == 0
	if f.purpose == forSum {
		c.sum, _ = cache.Get[sumfile.Content](f.config.Cache, sumKind, f.sumKey(key))
		if c.sum.Sum == "" {
			c.noSum, complete = blocked("the run is offline and the cache has no sum for it", "run once without offline"), false
		}
	}
	return c, found && (complete || f.config.Offline)
}

// sumOf hashes a download, if that is what it is wanted for.
func (f getter) sumOf(files sumfile.Files) (sumfile.Content, error) {
	if f.purpose != forSum {
		return sumfile.Content{}, nil
	}
	dir := cmp.Or(f.sumDir, ".")
	if dir == "." {
		return files.Content()
	}
	within, depth := sumfile.Files{}, depth(dir)
	for name, open := range files {
		if parts := strings.SplitN(name, "/", depth+1); len(parts) > depth {
			if matched, _ := path.Match(dir, path.Join(parts[:depth]...)); matched {
				within[parts[depth]] = open
			}
		}
	}
	if len(within) == 0 {
		return sumfile.Content{}, fmt.Errorf("the folder %q holds no file, or is a link", dir)
	}
	return within.Content()
}
