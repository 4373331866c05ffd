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

const maxPackageBytes = mirror.MaxBytes

// downloads bounds the packages in flight, and with them memory and temporary disk.
type downloads struct {
	web      *httpclient.Client
	options  ziphash.Options
	progress *progress
	slots    *semaphore.Weighted
	expected *expectedPackages
}

func newDownloads(config Config) *downloads {
	// A download waits for the network about as long as for a core. Twelve leave room for a host's other requests.
	inFlight := min(max(2*runtime.GOMAXPROCS(0), 8), 12)
	return &downloads{
		web: config.Web, options: ziphash.Options{TempDir: config.TempDir}, progress: &progress{report: config.Progress},
		slots: semaphore.NewWeighted(int64(inFlight)), expected: &expectedPackages{limit: inFlight, platforms: map[provider.ReleaseID][]provider.Platform{}},
	}
}

// packageRequest asks for a zip as the engine does: only Terraform sends a login from .netrc.
func packageRequest(link *url.URL, engine provider.Engine, verified bool) httpclient.Request {
	return httpclient.Request{URL: link, Limit: maxPackageBytes, Netrc: engine != provider.OpenTofu, Verified: verified}
}

func hashed(sums ziphash.Sums, source provider.HashSource) provider.Package {
	pkg := provider.Package{H1: sums.H1, ZH: sums.ZH, Source: source}
	if sums.ArchiveH1 != sums.H1 {
		pkg.ArchiveH1 = sums.ArchiveH1
	}
	return pkg
}

// fetch hashes a zip as it arrives. The caller holds a slot.
func (d *downloads) fetch(ctx context.Context, key packageKey, request httpclient.Request) (ziphash.Sums, error) {
	body, err := d.web.Open(ctx, request)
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
	case errors.Is(err, mirror.ErrEmpty), errors.Is(err, mirror.ErrTooLarge):
		return errorf(provider.Untrusted, host, "the package of %s is refused: %v", key, err)
	case errors.As(err, &malformed):
		return errorf(provider.Untrusted, host, "the package of %s is refused: %s", key, malformed.Reason)
	}
	return errorf(provider.Unreachable, host, "the package of %s could not be read: %v", key, err)
}
