// Package ziphash computes a provider package's hashes in one pass over its zip,
// as the bytes arrive. The engines read a zip by its central directory, which
// comes last, so what was streamed counts only once that directory confirms it.
package ziphash

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Sums are the hashes of one zip.
type Sums struct {
	// ZH is the hash of the zip's bytes.
	ZH provider.Hash
	// H1 is the hash of the unpacked files: the one that belongs in a lock.
	H1 provider.Hash
	// ArchiveH1 counts directory entries as empty files. Mirrors list this one.
	ArchiveH1 provider.Hash
}

// MalformedError says that the zip is invalid, ambiguous or over a limit.
type MalformedError struct{ Reason string }

func (e *MalformedError) Error() string { return e.Reason }

func malformed(format string, args ...any) error {
	return &MalformedError{Reason: fmt.Sprintf(format, args...)}
}

// Options set where to spill, and the limits. Only tests lower those.
type Options struct {
	// TempDir takes the part of a zip that cannot be streamed. Most zips need no file.
	TempDir string
	// MaxUnpackedBytes is 8 GiB if zero.
	MaxUnpackedBytes int64
}

const (
	defaultMaxUnpackedBytes = 8 << 30
	maxEntries              = 20_000
	maxDirectoryBytes       = 16 << 20
)

// Read hashes the zip in r. An error of r or ctx is returned as it is. With a
// *MalformedError, ZH is still set, so that a checksum mismatch can be reported as one.
func Read(ctx context.Context, r io.Reader, options Options) (Sums, error) {
	if options.MaxUnpackedBytes == 0 {
		options.MaxUnpackedBytes = defaultMaxUnpackedBytes
	}
	in := newInput(r)
	entries, err := readEntries(ctx, in, options)
	if errors.As(err, new(*MalformedError)) {
		_, _ = io.Copy(io.Discard, in)
	}
	switch {
	case ctx.Err() != nil:
		return Sums{}, ctx.Err()
	case in.source.err != nil:
		return Sums{}, in.source.err
	}
	sums := Sums{ZH: provider.ZipHash([sha256.Size]byte(in.source.digest.Sum(nil)))}
	if err == nil {
		sums.H1, sums.ArchiveH1, err = hashEntries(entries)
	}
	return sums, err
}

func readEntries(ctx context.Context, in *input, options Options) ([]entry, error) {
	unpacker := newUnpacker(ctx, options.MaxUnpackedBytes)
	streamed, err := stream(in, unpacker)
	if err != nil {
		return nil, err
	}
	view, err := newView(in, streamed, options.TempDir)
	if err != nil {
		return nil, err
	}
	defer view.close()
	return confirm(view, streamed, unpacker)
}
