package modfetch

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/ulikunitz/xz"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB unpacked", maxUnpackedBytes>>20)

// spool holds the files of an archive that can only be read in order.
type spool interface {
	io.Writer
	io.ReaderAt
}

// archiveIndex lists an archive's entries within the limits.
type archiveIndex struct {
	*treefs.Index
	// files are those that a sum is made of.
	files    sumfile.Files
	entries  int
	unpacked int64
}

// indexArchive lists an archive as the engines unpack it: every entry is a folder or a plain file, never a link.
func indexArchive(ctx context.Context, format archiveFormat, archive *io.SectionReader, spool spool) (*archiveIndex, error) {
	index := &archiveIndex{Index: treefs.NewIndex(), files: sumfile.Files{}}
	if format == zipFormat {
		return index, index.addZip(archive)
	}
	stream, err := decompress(format, bufio.NewReader(archive))
	if err != nil {
		return nil, err
	}
	return index, index.addTar(&limitedReader{ctx: ctx, source: stream}, spool)
}

func decompress(format archiveFormat, source *bufio.Reader) (io.Reader, error) {
	switch format {
	case tarGzipFormat:
		return gzip.NewReader(source)
	case tarBzip2Format:
		return bzip2.NewReader(source), nil
	case tarXzFormat:
		return xz.NewReader(source)
	}
	return source, nil
}

// addFile lists a file that is read through open.
func (x *archiveIndex) addFile(name string, size int64, open sumfile.Opener) error {
	// The sum takes every name as the engines write it on Unix, also one that the index changes or refuses.
	x.files[strings.TrimPrefix(path.Clean("/"+name), "/")] = open
	return x.add(name, treefs.Item{Mode: 0o644, Size: size, Content: func() ([]byte, error) {
		content, err := open()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return io.ReadAll(content)
	}})
}

func (x *archiveIndex) add(name string, item treefs.Item) error {
	name = strings.ReplaceAll(name, `\`, "/")
	if slices.Contains(strings.Split(name, "/"), "..") {
		return fmt.Errorf("the entry %.100q leads out of the archive", name)
	}
	if item.Size < 0 || item.Size > maxUnpackedBytes-x.unpacked {
		return errTooLarge
	}
	x.unpacked += item.Size
	// What cannot be added is a .git folder, or nothing that the engines could unpack.
	x.Add(path.Join(".", name), item)
	if x.entries++; max(x.entries, x.Len()) > maxEntries {
		return errTooManyEntries
	}
	return nil
}

func (x *archiveIndex) addZip(archive *io.SectionReader) error {
	reader, err := zip.NewReader(archive, archive.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return err
	}
	for _, file := range reader.File {
		if file.FileInfo().IsDir() {
			err = x.add(file.Name, treefs.FolderItem(nil))
		} else {
			// The reader fails an entry that grows beyond the size it declares.
			err = x.addFile(file.Name, int64(file.UncompressedSize64), file.Open)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *archiveIndex) addTar(stream io.Reader, spool spool) error {
	reader := tar.NewReader(stream)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			// The compression's own checksum comes last.
			_, err = io.Copy(io.Discard, stream)
			return err
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		offset, size := x.unpacked, int64(0)
		if header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse {
			size = header.Size
		}
		if header.Typeflag == tar.TypeDir {
			err = x.add(header.Name, treefs.FolderItem(nil))
		} else {
			err = x.addFile(header.Name, size, func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(spool, offset, size)), nil })
		}
		if err != nil {
			return err
		}
		if _, err := io.CopyN(spool, reader, size); err != nil {
			return err
		}
	}
}

// limitedReader ends a stream at the limit, or with the run.
type limitedReader struct {
	ctx    context.Context
	source io.Reader
	read   int64
}

func (m *limitedReader) Read(buffer []byte) (int, error) {
	if m.ctx.Err() != nil {
		return 0, context.Cause(m.ctx)
	}
	if m.read > maxUnpackedBytes {
		return 0, errTooLarge
	}
	count, err := m.source.Read(buffer)
	m.read += int64(count)
	return count, err
}
