package registry

import (
	"context"
	"errors"
	"io"
	"math"
	"net/url"
	"runtime"
	"slices"
	"sync"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/provider"
)

const maxPackageBytes = 2 << 30

// downloads bounds the packages in flight, and with them memory and temporary disk.
// The largest go first, so that no core is left to finish one alone at the end.
type downloads struct {
	web      *httpclient.Client
	options  ziphash.Options
	progress *progress

	mu      sync.Mutex
	free    int
	waiting []*turn
	// sizes has, for each provider of which a download has begun, the largest package seen.
	sizes map[provider.Address]int64
}

func newDownloads(config Config) *downloads {
	// A download waits for the network about as long as for a core. Twelve leave room for a host's other requests.
	inFlight := min(max(2*runtime.GOMAXPROCS(0), 8), 12)
	return &downloads{
		web: config.Web, options: ziphash.Options{TempDir: config.TempDir}, progress: &progress{report: config.Progress},
		free: inFlight, sizes: map[provider.Address]int64{},
	}
}

// turn is one package's place among those in flight.
type turn struct {
	downloads *downloads
	key       packageKey
	granted   chan struct{}
}

// await waits for a turn, which the caller must end.
func (d *downloads) await(ctx context.Context, key packageKey) (*turn, error) {
	t := &turn{downloads: d, key: key, granted: make(chan struct{})}
	d.mu.Lock()
	d.waiting = append(d.waiting, t)
	d.grant()
	d.mu.Unlock()
	select {
	case <-t.granted:
		return t, nil
	case <-ctx.Done():
		t.end()
		return nil, ctx.Err()
	}
}

func (t *turn) end() {
	d := t.downloads
	d.mu.Lock()
	defer d.mu.Unlock()
	if place := slices.Index(d.waiting, t); place >= 0 {
		d.waiting = slices.Delete(d.waiting, place, place+1)
		return
	}
	d.free++
	d.grant()
}

func (d *downloads) grant() {
	for ; d.free > 0 && len(d.waiting) > 0; d.free-- {
		next := 0
		for i, t := range d.waiting {
			if d.expectedSize(t.key) > d.expectedSize(d.waiting[next].key) {
				next = i
			}
		}
		t := d.waiting[next]
		d.waiting = slices.Delete(d.waiting, next, next+1)
		d.sizes[t.key.id.Address] = max(d.sizes[t.key.id.Address], t.key.packageRecord().Size)
		close(t.granted)
	}
}

// expectedSize goes by the provider's other packages, as most registries state no
// size. A provider of which nothing is known comes first, so that it becomes known.
func (d *downloads) expectedSize(key packageKey) int64 {
	if stated := key.packageRecord().Size; stated > 0 {
		return stated
	}
	if seen, begun := d.sizes[key.id.Address]; begun {
		return seen
	}
	return math.MaxInt64
}

// fetch hashes the zip at link as it arrives.
func (t *turn) fetch(ctx context.Context, link *url.URL) (ziphash.Sums, error) {
	body, err := t.downloads.web.Open(ctx, httpclient.Request{URL: link, Limit: maxPackageBytes})
	if err != nil {
		return ziphash.Sums{}, err
	}
	defer body.Close()
	return t.hash(ctx, body, body.Size)
}

func (t *turn) hash(ctx context.Context, zip io.Reader, size int64) (ziphash.Sums, error) {
	d := t.downloads
	d.mu.Lock()
	d.sizes[t.key.id.Address] = max(d.sizes[t.key.id.Address], size)
	d.mu.Unlock()
	meter := d.progress.start(t.key, zip, size)
	defer meter.finish()
	return ziphash.Read(ctx, meter, d.options)
}

// packageError words a failure to hash a package.
func packageError(err error, host string, key packageKey) error {
	var malformed *ziphash.MalformedError
	switch {
	case err == nil, errors.As(err, new(*provider.Error)), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.As(err, &malformed):
		return errorf(provider.Untrusted, host, "the package of %s is refused: %s", key, malformed.Reason)
	}
	return errorf(provider.Unreachable, host, "the package of %s could not be read: %v", key, err)
}
