package ziphash

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"hash"
	"io"
)

// tailBytes covers the span in which archive/zip seeks the end of the central directory.
const tailBytes = 66 << 10

// input is a zip that is being read once, from its start.
type input struct {
	*bufio.Reader
	source *source
}

func newInput(r io.Reader) *input {
	s := &source{reader: r, digest: sha256.New()}
	return &input{Reader: bufio.NewReaderSize(s, 64<<10), source: s}
}

// offset is the position of the next byte to be read.
func (in *input) offset() int64 { return in.source.size - int64(in.Buffered()) }

// source hashes all that passes, and keeps the last of it.
type source struct {
	reader io.Reader
	digest hash.Hash
	size   int64
	// tail is a ring: the byte at an offset lies at that offset modulo its length.
	tail [tailBytes]byte
	err  error
}

func (s *source) Read(p []byte) (int, error) {
	if s.err != nil {
		return 0, s.err
	}
	n, err := s.reader.Read(p)
	s.digest.Write(p[:n])
	for rest := p[:n]; len(rest) > 0; {
		copied := copy(s.tail[s.size%tailBytes:], rest)
		s.size += int64(copied)
		rest = rest[copied:]
	}
	if !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// lastBytes returns the end of what has been read.
func (s *source) lastBytes() []byte {
	if s.size < tailBytes {
		return s.tail[:s.size]
	}
	split := s.size % tailBytes
	return append(s.tail[split:], s.tail[:split]...)
}
