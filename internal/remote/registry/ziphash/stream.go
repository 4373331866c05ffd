package ziphash

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

const (
	localSignature      = "PK\x03\x04"
	descriptorSignature = "PK\x07\x08"
	// descriptorFlag says that the checksum and sizes follow the data.
	descriptorFlag = 0x8
)

// localHeader is the fixed part of the header before each entry's data.
type localHeader [30]byte

func (h *localHeader) hasDescriptor() bool { return h[6]&descriptorFlag != 0 }
func (h *localHeader) method() uint16      { return binary.LittleEndian.Uint16(h[8:]) }
func (h *localHeader) packedSize() uint32  { return binary.LittleEndian.Uint32(h[18:]) }
func (h *localHeader) nameLength() int     { return int(binary.LittleEndian.Uint16(h[26:])) }
func (h *localHeader) extraLength() int    { return int(binary.LittleEndian.Uint16(h[28:])) }

// streamable reports whether the data's end can be found without the central directory.
func (h *localHeader) streamable() bool {
	sized := !h.hasDescriptor() && h.packedSize() != math.MaxUint32
	return string(h[:4]) == localSignature && (h.method() == zip.Deflate || h.method() == zip.Store && sized)
}

// streamedEntry is an entry as the pass from the zip's start met it.
type streamedEntry struct {
	header                   localHeader
	headerOffset, dataOffset int64
	name                     string
	packedSize               uint64
	content
}

// stream hashes entries up to the central directory, or the first that cannot be streamed.
func stream(in *input, unpacker *unpacker) ([]streamedEntry, error) {
	var entries []streamedEntry
	nameBytes := 0
	for {
		e := streamedEntry{headerOffset: in.offset()}
		next, _ := in.Peek(len(e.header))
		if copy(e.header[:], next) < len(e.header) || !e.header.streamable() {
			return entries, nil
		}
		if nameBytes += e.header.nameLength(); len(entries) == maxEntries || nameBytes > maxDirectoryBytes {
			return nil, tooManyEntries()
		}
		if err := e.read(in, unpacker); err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
}

func tooManyEntries() error {
	return malformed("its list of files is over the limit of %d entries or %d MiB", maxEntries, maxDirectoryBytes>>20)
}

func (e *streamedEntry) read(in *input, unpacker *unpacker) (err error) {
	head := make([]byte, len(e.header)+e.header.nameLength()+e.header.extraLength())
	if _, err := io.ReadFull(in, head); err != nil {
		return malformed("it ends within an entry's header")
	}
	e.name, e.dataOffset = string(head[len(e.header):][:e.header.nameLength()]), in.offset()
	if e.header.method() == zip.Deflate {
		e.content, err = unpacker.inflate(e.name, in)
	} else {
		e.content, err = unpacker.hash(e.name, io.LimitReader(in, int64(e.header.packedSize())))
	}
	e.packedSize = uint64(in.offset() - e.dataOffset)
	if err != nil || !e.header.hasDescriptor() {
		return err
	}
	return e.skipDescriptor(in)
}

// skipDescriptor passes the data descriptor. Nothing says which of its four
// forms it has, so it is known by holding what was just computed.
func (e *streamedEntry) skipDescriptor(in *input) error {
	le := binary.LittleEndian
	wide := le.AppendUint64(le.AppendUint64(le.AppendUint32(nil, e.crc), e.packedSize), e.size)
	narrow := le.AppendUint32(le.AppendUint32(le.AppendUint32(nil, e.crc), uint32(e.packedSize)), uint32(e.size))
	next, _ := in.Peek(len(descriptorSignature) + len(wide))
	for _, signature := range []string{descriptorSignature, ""} {
		for _, fields := range [][]byte{wide, narrow} {
			if form := append([]byte(signature), fields...); bytes.HasPrefix(next, form) {
				_, err := in.Discard(len(form))
				return err
			}
		}
	}
	return malformed("its entry %.100q is damaged", e.name)
}
