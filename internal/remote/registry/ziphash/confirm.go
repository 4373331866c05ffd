package ziphash

import (
	"archive/zip"
	"errors"
	"math"
)

// confirm returns the entries as the engines see them: by archive/zip's reading
// of the central directory. That must list each streamed entry once, as it was
// met. Entries beyond those are hashed now.
func confirm(v *view, streamed []streamedEntry, unpacker *unpacker) ([]entry, error) {
	v.allowance = maxDirectoryBytes
	directory, err := zip.NewReader(v, v.size)
	switch {
	case v.allowance < 0:
		return nil, tooManyEntries()
	case v.readDiscarded, err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, malformed("it is not a zip file")
	case len(directory.File) > maxEntries:
		return nil, tooManyEntries()
	}
	v.allowance = math.MaxInt64

	unconfirmed := map[int64]streamedEntry{}
	for _, e := range streamed {
		unconfirmed[e.dataOffset] = e
	}
	entries := make([]entry, len(directory.File))
	packedBytes := uint64(0)
	for i, file := range directory.File {
		offset, err := file.DataOffset()
		met, wasMet := unconfirmed[offset]
		delete(unconfirmed, offset)
		// Entries that overlap could make a small zip take any amount of time.
		packedBytes += min(file.CompressedSize64, uint64(v.size))
		switch {
		case err != nil, packedBytes > uint64(v.size), wasMet && !met.agreesWith(file), !wasMet && offset <= v.restOffset:
			return nil, viewsDiffer(file.Name)
		case !wasMet:
			if met.content, err = hashListed(file, unpacker); err != nil {
				return nil, err
			}
		}
		entries[i] = entry{name: file.Name, isDir: file.FileInfo().IsDir(), sum: met.sum}
	}
	for _, e := range streamed {
		if _, left := unconfirmed[e.dataOffset]; left {
			return nil, viewsDiffer(e.name)
		}
	}
	return entries, nil
}

func viewsDiffer(name string) error {
	return malformed("its central directory and its entries disagree about %.100q", name)
}

func (e streamedEntry) agreesWith(file *zip.File) bool {
	return e.name == file.Name && e.header.method() == file.Method &&
		e.header.hasDescriptor() == (file.Flags&descriptorFlag != 0) &&
		e.packedSize == file.CompressedSize64 && e.size == file.UncompressedSize64 && e.crc == file.CRC32
}

func hashListed(file *zip.File, unpacker *unpacker) (content, error) {
	r, err := file.Open()
	if err != nil {
		return content{}, malformed("its entry %.100q cannot be read (%v)", file.Name, err)
	}
	defer r.Close()
	return unpacker.hash(file.Name, r)
}
