package ziphash

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/tf/provider"
)

// member is an entry to be packed. One that is sized has no data descriptor.
type member struct {
	name, content string
	method        uint16
	sized         bool
}

func deflated(name, content string) member { return member{name, content, zip.Deflate, false} }
func stored(name, content string) member   { return member{name, content, zip.Store, true} }

func pack(members ...member) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: m.method}
		create, data := w.CreateHeader, []byte(m.content)
		if m.sized {
			if m.method == zip.Deflate {
				var compressed bytes.Buffer
				deflater, _ := flate.NewWriter(&compressed, flate.BestSpeed)
				_, _ = deflater.Write(data)
				deflater.Close()
				data = compressed.Bytes()
			}
			header.CRC32, header.UncompressedSize64, header.CompressedSize64 = crc32.ChecksumIEEE([]byte(m.content)), uint64(len(m.content)), uint64(len(data))
			create = w.CreateRaw
		}
		entry, _ := create(header)
		_, _ = entry.Write(data)
	}
	w.Close()
	return packed.Bytes()
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

// unpackedH1 hashes as the engines do: what archive/zip unpacks.
func unpackedH1(packed []byte) (provider.Hash, error) {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return "", err
	}
	files := map[string]*zip.File{}
	for _, file := range archive.File {
		if !file.FileInfo().IsDir() {
			files[path.Clean(file.Name)] = file
		}
	}
	h1, err := dirhash.Hash1(slices.Collect(maps.Keys(files)), func(name string) (io.ReadCloser, error) { return files[name].Open() })
	return provider.Hash(h1), err
}

// withWideDescriptor rewrites a one-entry zip's descriptor to the zip64 form.
func withWideDescriptor(packed []byte) []byte {
	at := bytes.Index(packed, []byte(descriptorSignature))
	zero := make([]byte, 4)
	wide := slices.Concat(packed[:at+12], zero, packed[at+12:at+16], zero, packed[at+16:])
	wide[len(wide)-6] += 8
	return wide
}

func withUnsignedDescriptor(packed []byte) []byte {
	packed = bytes.Replace(packed, []byte(descriptorSignature), nil, 1)
	packed[len(packed)-6] -= 4
	return packed
}

func goodZips() map[string][]byte {
	unsized := member{"b", "stored, with a descriptor", zip.Store, false}
	return map[string][]byte{
		"as released":           pack(deflated("LICENSE", "text"), deflated("provider", strings.Repeat("binary ", 100))),
		"sized":                 pack(member{"a", "deflated", zip.Deflate, true}, stored("b", "stored")),
		"a directory entry":     pack(deflated("provider", "binary"), stored("docs/", ""), deflated("docs/a.txt", "text")),
		"in byte order":         pack(stored("a/b", "1"), stored("a.b", "2"), stored("B", "3"), stored("é", "4")),
		"dotted names":          pack(stored("./", ""), stored("./a", "1"), stored("b//c", "2")),
		"empty files":           pack(deflated("a", ""), stored("b", "")),
		"not streamable":        pack(unsized),
		"streamable in part":    pack(deflated("a", "1"), unsized, deflated("c", "3")),
		"a zip inside":          pack(stored("inner.zip", string(pack(stored("x", "y"))))),
		"after a prefix":        append([]byte("#!/bin/sh\n"), pack(deflated("a", "1"))...),
		"a wide descriptor":     withWideDescriptor(pack(deflated("a", "1"))),
		"an unsigned one":       withUnsignedDescriptor(pack(deflated("a", "1"))),
		"an empty wide one too": withWideDescriptor(pack(deflated("a", ""))),
	}
}

func TestHashesAreTheEngines(t *testing.T) {
	zips := goodZips()
	zips["large"] = pack(deflated("a", noise(300_000)+strings.Repeat("text ", 400_000)), stored("b", noise(200_000)))
	zips["spilt"] = pack(deflated("a", noise(100_000)), member{"b", noise(restInMemory + 1), zip.Store, false}, deflated("c", "3"))
	for name, packed := range zips {
		want, err := unpackedH1(packed)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		temp, head := t.TempDir(), packed[:min(len(packed), 5000)]
		for _, r := range []io.Reader{bytes.NewReader(packed), iotest.DataErrReader(io.MultiReader(iotest.OneByteReader(bytes.NewReader(head)), bytes.NewReader(packed[len(head):])))} {
			got, err := Read(t.Context(), r, Options{TempDir: temp})
			if err != nil || got.H1 != want || got.ZH != provider.ZipHash(sha256.Sum256(packed)) {
				t.Errorf("%s: got %v, %v; want %s", name, got, err, want)
			}
		}
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("%s: left %v behind", name, left)
		}
	}
}

func TestDirectoryEntriesCountOnlyInTheArchiveHash(t *testing.T) {
	file := filepath.Join(t.TempDir(), "package.zip")
	packed := goodZips()["a directory entry"]
	if err := os.WriteFile(file, packed, 0o644); err != nil {
		t.Fatal(err)
	}
	want, _ := dirhash.HashZip(file, dirhash.Hash1)
	if got, _ := Read(t.Context(), bytes.NewReader(packed), Options{}); string(got.ArchiveH1) != want || got.H1 == got.ArchiveH1 {
		t.Errorf("got %v; HashZip gives %s", got, want)
	}
}

func TestOnlyWhatCannotBeStreamedNeedsTheDisk(t *testing.T) {
	options := Options{TempDir: filepath.Join(t.TempDir(), "absent")}
	content := noise(2 * restInMemory)
	if _, err := Read(t.Context(), bytes.NewReader(pack(deflated("a", content))), options); err != nil {
		t.Error(err)
	}
	_, err := Read(t.Context(), bytes.NewReader(pack(member{"a", content, zip.Store, false})), options)
	if !errors.Is(err, os.ErrNotExist) || errors.As(err, new(*MalformedError)) {
		t.Errorf("got %v, want the disk's error", err)
	}
}

// withDirectoryOf gives the entries of one zip the central directory of another.
func withDirectoryOf(entries, directory []byte) []byte {
	const signature = "PK\x01\x02"
	entries, _, _ = bytes.Cut(entries, []byte(signature))
	_, directory, _ = bytes.Cut(directory, []byte(signature))
	spliced := slices.Concat(entries, []byte(signature), directory)
	spliced[len(spliced)-6], spliced[len(spliced)-5] = byte(len(entries)), byte(len(entries)>>8)
	return spliced
}

func badZips() map[string][]byte {
	one, two := pack(stored("a", "1")), pack(stored("a", "1"), stored("b", "1"))
	aliased := slices.Clone(two)
	aliased[bytes.LastIndex(aliased, []byte("PK\x01\x02"))+42] = 0
	damaged := pack(deflated("a", strings.Repeat("text ", 100)))
	damaged[35] ^= 0xff
	return map[string][]byte{
		"not a zip file":               []byte("<html>"),
		"is not a zip":                 one[:len(one)-1],
		"holds no file":                pack(stored("docs/", "")),
		`holds "a" twice`:              pack(stored("a", "1"), stored("./a", "2")),
		"both a file and a folder":     pack(stored("a", "1"), stored("a/b/c", "2")),
		`"../a" has an unsafe path`:    pack(stored("../a", "1")),
		`"a/../b" has an unsafe path`:  pack(stored("a/../b", "1")),
		`"/a" has an unsafe path`:      pack(stored("/a", "1")),
		`"c:a" has an unsafe path`:     pack(stored("c:a", "1")),
		`"a\\b" has an unsafe path`:    pack(stored(`a\b`, "1")),
		`"a\nb" has an unsafe path`:    pack(stored("a\nb", "1")),
		`disagree about "x"`:           withDirectoryOf(one, pack(stored("x", "1"))),
		`disagree about "a"`:           withDirectoryOf(one, pack(stored("a", "2"))),
		`disagree about "b"`:           withDirectoryOf(two, one),
		`entries disagree about "b"`:   aliased,
		"is damaged":                   damaged,
		"cannot be read":               pack(member{"a", "1", 99, true}),
		"more than the limit of 1 MiB": pack(deflated("a", strings.Repeat("0", 1<<19)), deflated("b", strings.Repeat("0", 1<<19+1))),
	}
}

func TestRefusals(t *testing.T) {
	zips := badZips()
	var many []member
	for i := range maxEntries + 1 {
		many = append(many, stored(fmt.Sprint(i), ""))
	}
	zips["limit of 20000 entries"] = pack(many...)
	zips["the limit of 20000 entries"] = append([]byte("prefix"), pack(many...)...)
	for reason, packed := range zips {
		got, err := Read(t.Context(), bytes.NewReader(packed), Options{MaxUnpackedBytes: 1 << 20})
		if !errors.As(err, new(*MalformedError)) || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %q", err, reason)
		}
		if want := (Sums{ZH: provider.ZipHash(sha256.Sum256(packed))}); got != want {
			t.Errorf("%s: got %v, want %v", reason, got, want)
		}
	}
}

func TestAFailingSourceIsNotAMalformedZip(t *testing.T) {
	packed, failure := goodZips()["streamable in part"], errors.New("cut")
	for i := range len(packed) + 1 {
		if _, err := Read(t.Context(), io.MultiReader(bytes.NewReader(packed[:i]), iotest.ErrReader(failure)), Options{}); !errors.Is(err, failure) {
			t.Fatalf("cut at %d: %v", i, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, bytes.NewReader(packed), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzRead checks that whatever is accepted has the hash of what the engines unpack.
func FuzzRead(f *testing.F) {
	for _, zips := range []map[string][]byte{goodZips(), badZips()} {
		for _, packed := range zips {
			f.Add(packed)
		}
	}
	f.Fuzz(func(t *testing.T, packed []byte) {
		got, err := Read(t.Context(), bytes.NewReader(packed), Options{MaxUnpackedBytes: 1 << 20})
		if errors.As(err, new(*MalformedError)) {
			return
		}
		if want, wantErr := unpackedH1(packed); err != nil || got.H1 != want {
			t.Errorf("got %s, %v; want %s, %v", got.H1, err, want, wantErr)
		}
	})
}
