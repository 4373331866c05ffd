package modfetch

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// sumKind holds the sum of a package as last downloaded. Its number changes with the definition of a sum.
const sumKind cache.Kind = "module-sum-1"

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
	// needsHCL refuses, online, a cached package that lacks the files which only a wrapper reads.
	needsHCL bool
}

// memoKey keeps apart the results for different purposes.
func (f getter) memoKey(key string) string {
	return fmt.Sprintf("%d %t %s", f.purpose, f.needsHCL, f.sumKey(key))
}

func (f getter) sumKey(key string) string { return fmt.Sprintf("%q %s", path.Clean(f.sumDir), key) }

// remembered downloads a package once a run and caches it. The cached entry is
// used offline, and also online if it is immutable and lacks nothing.
func (f getter) remembered(key string, immutable bool, download func() (contents, error)) (*bundle, error) {
	return f.packages.Get(f.memoKey(key), func() (*bundle, error) {
		if immutable || f.config.Offline {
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
		cache.Put(f.config.Cache, contentsKind, key, c)
		if c.sum != "" {
			cache.Put(f.config.Cache, sumKind, f.sumKey(key), c.sum)
		}
		return newBundle(c), nil
	})
}

// cached returns a package from the cache. Online, it must have all that a download would give.
func (f getter) cached(key string) (contents, bool) {
	c, found := cache.Get[contents](f.config.Cache, contentsKind, key)
	whole := len(c.MissingSubmodules) == 0 && (c.HasHCL || !f.needsHCL)
	if f.purpose == forSum {
		if c.sum, _ = cache.Get[sumfile.Sum](f.config.Cache, sumKind, f.sumKey(key)); c.sum == "" {
			c.noSum, whole = blocked("the run is offline and the cache has no sum for it", "run once without offline"), false
		}
	}
	return c, found && (whole || f.config.Offline)
}

// sumOf hashes a download, if that is what it is wanted for.
func (f getter) sumOf(files sumfile.Files) (sumfile.Sum, error) {
	if f.purpose != forSum {
		return "", nil
	}
	dir := cmp.Or(f.sumDir, ".")
	if dir == "." {
		return files.Sum()
	}
	within, depth := sumfile.Files{}, strings.Count(dir, "/")+1
	for name, open := range files {
		if parts := strings.SplitN(name, "/", depth+1); len(parts) > depth {
			if matched, _ := path.Match(dir, path.Join(parts[:depth]...)); matched {
				within[parts[depth]] = open
			}
		}
	}
	if len(within) == 0 {
		return "", fmt.Errorf("the folder %q holds no file, or is a link", dir)
	}
	return within.Sum()
}
