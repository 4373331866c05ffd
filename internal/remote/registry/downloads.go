package registry

import (
	"context"
	"errors"
	"io"
	"net/url"
	"runtime"

	"golang.org/x/sync/semaphore"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry/ziphash"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
)

const maxPackageBytes = 2 << 30

// downloads bounds the packages in flight, and with them memory and temporary disk.
type downloads struct {
	web      *httpclient.Client
	options  ziphash.Options
	progress *progress
	slots    *semaphore.Weighted
}

func newDownloads(config Config) *downloads {
	// A download waits for the network about as long as for a core. Twelve leave room for a host's other requests.
	inFlight := min(max(2*runtime.GOMAXPROCS(0), 8), 12)
	return &downloads{
		web: config.Web, options: ziphash.Options{TempDir: config.TempDir}, progress: &progress{report: config.Progress},
		slots: semaphore.NewWeighted(int64(inFlight)),
	}
}

// fetch hashes the zip at link as it arrives. The caller holds a slot.
func (d *downloads) fetch(ctx context.Context, key packageKey, link *url.URL) (ziphash.Sums, error) {
	body, err := d.web.Open(ctx, httpclient.Request{URL: link, Limit: maxPackageBytes})
	if err != nil {
		return ziphash.Sums{}, err
	}
	defer body.Close()
	return d.hash(ctx, key, body, body.Size)
}

func (d *downloads) hash(ctx context.Context, key packageKey, zip io.Reader, size int64) (ziphash.Sums, error) {
	meter := d.progress.start(key, zip, size)
	defer meter.finish()
	return ziphash.Read(ctx, meter, d.options)
}

// packageError words a failure to hash a package.
func packageError(err error, host string, key packageKey) error {
	var malformed *ziphash.MalformedError
	switch {
	case err == nil, errors.As(err, new(*provider.Error)), errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return err
	case errors.Is(err, mirror.ErrEmpty):
		return errorf(provider.Untrusted, host, "the package of %s is refused: %v", key, err)
	case errors.As(err, &malformed):
		return errorf(provider.Untrusted, host, "the package of %s is refused: %s", key, malformed.Reason)
	}
	return errorf(provider.Unreachable, host, "the package of %s could not be read: %v", key, err)
}
