package registry

import (
	"context"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/tf/provider"
)

// This file sends requests before their turn, so that their waits overlap. Each is a memoised call that is made later anyway.

// expectedPackages holds the packages that the run is about to need.
type expectedPackages struct {
	// limit is how many are downloaded at a time.
	limit int

	mu        sync.Mutex
	count     int
	platforms map[provider.ReleaseID][]provider.Platform
}

// ExpectPackages notes that some packages of a release are about to be asked for, unless the cache knows them.
func (c *Client) ExpectPackages(id provider.ReleaseID, platforms []provider.Platform) {
	e := c.downloads.expected
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, platform := range platforms {
		if !slices.Contains(e.platforms[id], platform) {
			e.platforms[id] = append(e.platforms[id], platform)
			e.count++
		}
	}
}

// startingAtOnce returns a release's expected platforms, or none if a download may have to wait for a slot. A signed link could expire meanwhile.
func (e *expectedPackages) startingAtOnce(id provider.ReleaseID) []provider.Platform {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.count > e.limit {
		return nil
	}
	return slices.Clone(e.platforms[id])
}

// fetchUncached is fetchRelease for a release that the cache lacks, and whose packages it so lacks too.
// The first platform's metadata is asked for beside the list of versions, and that of the expected ones beside the checksums.
func (c *catalog) fetchUncached(ctx context.Context, id provider.ReleaseID) (*releaseRecord, error) {
	o, isOrigin := c.source.(*origin)
	if !isOrigin || c.offline {
		return c.fetchRelease(ctx, id)
	}
	aheadCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	var ahead sync.WaitGroup
	defer ahead.Wait()
	askAhead := func(platform provider.Platform) {
		// The call that needs the answer reports a failure.
		ahead.Go(func() { _, _ = o.getMetadata(aheadCtx, id, platform) })
	}
	if !c.versions.Has(id.Address) {
		askAhead(usualPlatforms()[0])
	}
	// If this fails, so does the release.
	listed, _ := o.listedPlatforms(ctx, id)
	for _, platform := range o.downloads.expected.startingAtOnce(id) {
		if slices.Contains(listed, platform) {
			askAhead(platform)
		}
	}
	record, err := c.fetchRelease(ctx, id)
	if err != nil {
		cancel()
	}
	return record, err
}
