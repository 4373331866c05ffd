package registrytest

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Zip packs files in name order, uncompressed, so that its bytes depend on
// nothing else. A name that ends in a slash is a directory entry.
func Zip(files map[string][]byte) []byte {
	const firstOfJanuary1980 = 1<<5 | 1
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		content := files[name]
		header := &zip.FileHeader{
			Name:               name,
			ReaderVersion:      20,
			ModifiedDate:       firstOfJanuary1980,
			CRC32:              crc32.ChecksumIEEE(content),
			CompressedSize64:   uint64(len(content)),
			UncompressedSize64: uint64(len(content)),
		}
		header.SetMode(0o755)
		if strings.HasSuffix(name, "/") {
			header.SetMode(0o755 | fs.ModeDir)
		}
		must(must(w.CreateRaw(header)).Write(content))
	}
	check(w.Close())
	return packed.Bytes()
}

// archive is one platform's zip, in memory or on disk.
type archive struct {
	content []byte
	path    string
	size    int64
	sum     [sha256.Size]byte
	// h1 is that of the files, and entriesH1 that of all entries, as dirhash.HashZip gives it.
	h1, entriesH1 func() provider.Hash
}

func newArchive(content []byte, path string) *archive {
	a := &archive{content: content, path: path}
	a.h1 = sync.OnceValue(func() provider.Hash { return a.hash(false) })
	a.entriesH1 = sync.OnceValue(func() provider.Hash { return a.hash(true) })
	a.read(func(r *io.SectionReader) {
		digest := sha256.New()
		a.size = must(io.Copy(digest, r))
		digest.Sum(a.sum[:0])
	})
	return a
}

func (a *archive) read(use func(*io.SectionReader)) {
	if a.path == "" {
		use(io.NewSectionReader(bytes.NewReader(a.content), 0, int64(len(a.content))))
		return
	}
	file := must(os.Open(a.path))
	defer file.Close()
	use(io.NewSectionReader(file, 0, must(file.Stat()).Size()))
}

// hash shares no code with the product, whose results it is there to check.
func (a *archive) hash(folders bool) (h1 provider.Hash) {
	a.read(func(r *io.SectionReader) {
		files := map[string]*zip.File{}
		for _, file := range must(zip.NewReader(r, r.Size())).File {
			if folders || !file.FileInfo().IsDir() {
				files[file.Name] = file
			}
		}
		open := func(name string) (io.ReadCloser, error) { return files[name].Open() }
		h1 = provider.Hash(must(dirhash.Hash1(slices.Collect(maps.Keys(files)), open)))
	})
	return h1
}
