// Package inflate decodes deflate streams (RFC 1951), which takes most of the time of a
// run without a cache. It accepts exactly the streams that compress/flate accepts.
// It is faster because it takes its input eight bytes at a time, where an
// io.Reader that must stop at the stream's end can only take one.
package inflate

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// ErrCorrupt is returned for input that is not a whole deflate stream.
var ErrCorrupt = errors.New("not a valid deflate stream")

// The buffers' sizes are powers of two, with slack behind them. An index that is
// masked to the size is then known to be in bounds, and needs no check.
const (
	inputSize  = 1 << 16
	outputSize = 1 << 18
	slack      = 64

	historySize = 32 << 10
	maxMatch    = 258
	// lookahead is more than the longest block header takes.
	lookahead = 1 << 10
)

// Decoder holds the buffers for decoding one stream after another. The zero value is ready.
type Decoder struct {
	literals  [literalTableSize]entry
	distances [distanceTableSize]entry
	// input is a copy of the source's buffer. At the source's end, zeros follow.
	input [inputSize + slack]byte
	// output starts with the history that matches may refer to.
	output [outputSize + slack]byte

	// bits holds count bits that come before input[read], the next in its lowest place.
	bits, count uint64
	read        int
	// filled is the length of the real input, and up to safe a step may start without more.
	filled, safe int
	// output[flushed:written] has not yet gone to the sink.
	flushed, written int
	// fixed says that the tables hold the fixed codes.
	fixed bool

	source *bufio.Reader
	sink   io.Writer
}

// Copy decodes one stream from source to sink, and leaves source just behind it.
// The source's buffer must hold at least 1 KiB.
func (d *Decoder) Copy(sink io.Writer, source *bufio.Reader) error {
	d.source, d.sink = source, sink
	d.bits, d.count, d.read, d.filled, d.flushed, d.written = 0, 0, 0, 0, 0, 0
	for last := false; !last; {
		if d.filled-d.read < lookahead {
			if err := d.fill(); err != nil {
				return err
			}
		}
		last = d.take(1) == 1
		if err := d.block(d.take(2)); err != nil {
			return err
		}
	}
	if err := d.release(); err != nil {
		return err
	}
	return d.flush()
}

func (d *Decoder) block(kind int) error {
	const stored, fixed, dynamic = 0, 1, 2
	switch {
	case kind == stored:
		return d.storedBlock()
	case kind == fixed:
		d.useFixedCodes()
	case kind != dynamic || !d.readCodes():
		return ErrCorrupt
	}
	for {
		var err error
		switch outcome := d.decode(); {
		case outcome == blockEnded:
			return nil
		case outcome == corrupt:
			return ErrCorrupt
		case d.read > d.safe:
			err = d.fill()
		default:
			err = d.slide()
		}
		if err != nil {
			return err
		}
	}
}

func (d *Decoder) storedBlock() error {
	d.take(int(d.count % 8))
	length, complement := d.take(16), d.take(16)
	if length^complement != 0xffff {
		return ErrCorrupt
	}
	d.bits, d.count, d.read = 0, 0, d.read-int(d.count/8)
	if d.written+length > outputSize {
		if err := d.slide(); err != nil {
			return err
		}
	}
	for length > 0 {
		if d.read >= d.filled {
			if err := d.fill(); err != nil {
				return err
			}
		}
		copied := copy(d.output[d.written:][:length], d.input[d.read:d.filled])
		if copied == 0 {
			return ErrCorrupt
		}
		d.read, d.written, length = d.read+copied, d.written+copied, length-copied
	}
	return nil
}

// release takes from the source the bytes of which a bit has been used, and forgets the others.
func (d *Decoder) release() error {
	used := d.read - int(d.count/8)
	if used > d.filled {
		return ErrCorrupt
	}
	d.count %= 8
	d.bits &= 1<<d.count - 1
	d.read, d.filled = 0, 0
	_, err := d.source.Discard(used)
	return err
}

// fill makes at least lookahead bytes of input ready.
func (d *Decoder) fill() error {
	// A step of decode refills twice, and each time looks at eight bytes.
	const stepBytes = 16
	if err := d.release(); err != nil {
		return err
	}
	_, err := d.source.Peek(lookahead)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	buffered, _ := d.source.Peek(d.source.Buffered())
	d.filled = copy(d.input[:inputSize], buffered)
	d.safe = d.filled - stepBytes
	if d.filled < lookahead {
		// Whether any of these zeros was used comes out in release.
		clear(d.input[d.filled:][:2*lookahead])
		d.safe = d.filled + stepBytes
	}
	return nil
}

func (d *Decoder) flush() error {
	_, err := d.sink.Write(d.output[d.flushed:d.written])
	d.flushed = d.written
	return err
}

// slide empties the output but for the history.
func (d *Decoder) slide() error {
	err := d.flush()
	copy(d.output[:historySize], d.output[d.written-historySize:])
	d.flushed, d.written = historySize, historySize
	return err
}

// peek returns at least 56 bits of input.
func (d *Decoder) peek() uint64 {
	d.bits, d.count, d.read = d.refill(d.bits, d.count, d.read)
	return d.bits
}

// refill tops bits up to 56 or more without a branch. What it leaves above
// count is the true input, which the next refill lays over itself.
func (d *Decoder) refill(bits, count uint64, read int) (uint64, uint64, int) {
	at := read & (inputSize - 1)
	bits |= binary.LittleEndian.Uint64(d.input[at:at+8]) << (count & 63)
	return bits, count | 56, read + int(^count>>3&7)
}

// take returns the next n bits as a number.
func (d *Decoder) take(n int) int {
	value := int(d.peek() & (1<<n - 1))
	d.bits >>= n
	d.count -= uint64(n)
	return value
}
