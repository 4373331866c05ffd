package modfetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// Limits on one archive.
const (
	maxArchiveBytes  = 256 << 20
	maxUnpackedBytes = 1 << 30
)

type archiveFormat string

const (
	zipFormat      archiveFormat = "zip"
	tarFormat      archiveFormat = "tar"
	tarGzipFormat  archiveFormat = "tar.gz"
	tarBzip2Format archiveFormat = "tar.bz2"
	tarXzFormat    archiveFormat = "tar.xz"
)

func formatOfName(name string) archiveFormat {
	for suffix, format := range map[string]archiveFormat{
		".zip": zipFormat, ".tar": tarFormat,
		".tar.gz": tarGzipFormat, ".tgz": tarGzipFormat,
		".tar.bz2": tarBzip2Format, ".tbz2": tarBzip2Format,
		".tar.xz": tarXzFormat, ".txz": tarXzFormat,
	} {
		if strings.HasSuffix(name, suffix) {
			return format
		}
	}
	return ""
}

func formatOfContent(archive io.ReaderAt) archiveFormat {
	// What is too short for its start to be read fails as a tar.
	start := make([]byte, 4)
	_, _ = archive.ReadAt(start, 0)
	for magic, format := range map[string]archiveFormat{"PK\x03\x04": zipFormat, "\x1f\x8b": tarGzipFormat, "BZh": tarBzip2Format, "\xfd7zX": tarXzFormat} {
		if bytes.HasPrefix(start, []byte(magic)) {
			return format
		}
	}
	return tarFormat
}

// downloadArchive reads an archive without extracting it. No entry's name ever becomes a path on disk.
// If h has no format, the content tells it.
func (f getter) downloadArchive(ctx context.Context, h httpOrigin, request httpclient.Request) (found contents, err error) {
	err = f.withDownloadDir(ctx, func(dir string) error {
		archive, err := os.Create(filepath.Join(dir, "archive"))
		if err != nil {
			return err
		}
		defer archive.Close()
		size, err := f.save(ctx, h, request, archive)
		if err != nil {
			return err
		}
		spool, err := os.Create(filepath.Join(dir, "unpacked"))
		if err != nil {
			return err
		}
		defer spool.Close()
		h.format = cmp.Or(h.format, formatOfContent(archive))
		index, err := indexArchive(ctx, h.format, io.NewSectionReader(archive, 0, size), spool)
		if err != nil {
			return fmt.Errorf("cannot unpack it as %s: %w", h.format, err)
		}
		if found, err = readContents(treefs.New(index)); err != nil {
			return err
		}
		found.sum, found.noSum = f.sumOf(index.files)
		return found.addPlugins(ctx, treefs.New(index), dir)
	})
	return found, err
}

func (f *Fetcher) save(ctx context.Context, h httpOrigin, request httpclient.Request, file io.Writer) (int64, error) {
	request.Limit, request.Verified = maxArchiveBytes, len(h.checksum) >= sha256.Size
	download, err := f.config.Web.Open(ctx, request)
	if err != nil {
		return 0, err
	}
	defer download.Close()
	if h.checksum == nil {
		return io.Copy(file, download)
	}
	_, hash := h.checksum.kind()
	size, err := io.Copy(io.MultiWriter(file, hash), download)
	if sum := hash.Sum(nil); err == nil && !bytes.Equal(sum, h.checksum) {
		err = unread(fmt.Sprintf("the archive's checksum is %x, not the %x that its source gives", sum, h.checksum), "find out why it changed before trusting it")
	}
	return size, err
}
