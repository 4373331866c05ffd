package modfetch

import (
	"bytes"
	"context"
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

// downloadArchive reads an archive without extracting it. No entry's name ever becomes a path on disk.
func (f getter) downloadArchive(ctx context.Context, h httpOrigin) (found contents, err error) {
	err = f.withDownloadDir(ctx, func(dir string) error {
		archive, err := os.Create(filepath.Join(dir, "archive"))
		if err != nil {
			return err
		}
		defer archive.Close()
		size, err := f.save(ctx, h, archive)
		if err != nil {
			return err
		}
		spool, err := os.Create(filepath.Join(dir, "unpacked"))
		if err != nil {
			return err
		}
		defer spool.Close()
		index, err := indexArchive(ctx, h.format, io.NewSectionReader(archive, 0, size), spool)
		if err != nil {
			return fmt.Errorf("cannot unpack it as %s: %w", h.format, err)
		}
		if found, err = readContents(treefs.New(index)); err != nil {
			return err
		}
		found.sum, found.noSum = f.sumOf(index.files)
		return nil
	})
	return found, err
}

func (f *Fetcher) save(ctx context.Context, h httpOrigin, file io.Writer) (int64, error) {
	download, err := f.config.Web.Open(ctx, httpclient.Request{URL: h.url, Limit: maxArchiveBytes})
	if err != nil {
		return 0, err
	}
	defer download.Close()
	if h.checksum == nil {
		return io.Copy(file, download)
	}
	hash := h.newHash()
	size, err := io.Copy(io.MultiWriter(file, hash), download)
	if sum := hash.Sum(nil); err == nil && !bytes.Equal(sum, h.checksum) {
		err = unread(fmt.Sprintf("the archive's checksum is %x, not the %x that its source gives", sum, h.checksum), "find out why it changed before trusting it")
	}
	return size, err
}
