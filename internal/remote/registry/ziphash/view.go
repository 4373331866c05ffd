package ziphash

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
)

// restInMemory holds the central directory of any usual package.
const restInMemory = 1 << 20

// view lets archive/zip read a zip of which only some parts were kept: the
// streamed entries' headers, the last bytes, and the rest after those entries.
type view struct {
	size       int64
	headers    map[int64]localHeader
	tail       []byte
	rest       io.ReaderAt
	restOffset int64
	spill      *os.File

	// allowance is how many more bytes may be read.
	allowance int64
	// readDiscarded says that the directory led into the data of a streamed entry.
	readDiscarded bool
}

// newView reads in to its end.
func newView(in *input, streamed []streamedEntry, tempDir string) (*view, error) {
	v := &view{headers: map[int64]localHeader{}, restOffset: in.offset()}
	for _, e := range streamed {
		v.headers[e.headerOffset] = e.header
	}
	start, err := io.ReadAll(io.LimitReader(in, restInMemory))
	if err != nil {
		return nil, err
	}
	v.rest = bytes.NewReader(start)
	if len(start) == restInMemory {
		if v.spill, err = os.CreateTemp(tempDir, "package-*.zip"); err == nil {
			v.rest = v.spill
			_, err = io.Copy(v.spill, io.MultiReader(bytes.NewReader(start), in))
		}
		if err != nil {
			v.close()
			return nil, fmt.Errorf("keeping it in a temporary file: %w", err)
		}
	}
	v.size, v.tail = in.source.size, in.source.lastBytes()
	return v, nil
}

func (v *view) close() {
	if v.spill != nil {
		_ = v.spill.Close()
		_ = os.Remove(v.spill.Name())
	}
}

func (v *view) ReadAt(p []byte, offset int64) (int, error) {
	if v.allowance -= int64(len(p)); v.allowance < 0 {
		return 0, tooManyEntries()
	}
	if offset >= v.restOffset {
		return v.rest.ReadAt(p, offset-v.restOffset)
	}
	if tailOffset := v.size - int64(len(v.tail)); offset >= tailOffset {
		return bytes.NewReader(v.tail).ReadAt(p, offset-tailOffset)
	}
	if header, found := v.headers[offset]; found && len(p) == len(header) {
		return copy(p, header[:]), nil
	}
	v.readDiscarded = true
	return 0, errors.New("these bytes were not kept")
}
