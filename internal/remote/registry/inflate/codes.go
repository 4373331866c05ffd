package inflate

import (
	"bytes"
	"slices"
)

const maxLiteralCodes, maxDistanceCodes = 286, 30

func (d *Decoder) useFixedCodes() {
	if d.fixed {
		return
	}
	run := func(length uint8, symbols int) []uint8 { return bytes.Repeat([]uint8{length}, symbols) }
	build(d.literals[:], literalBits, slices.Concat(run(8, 144), run(9, 112), run(7, 24), run(8, 8)), literalMeaning)
	build(d.distances[:], distanceBits, run(5, 32), distanceMeaning)
	d.fixed = true
}

// readCodes reads a dynamic block's header, in which a third code spells the lengths of the two.
func (d *Decoder) readCodes() (valid bool) {
	d.fixed = false
	literalCodes, distanceCodes, lengthCodes := 257+d.take(5), 1+d.take(5), 4+d.take(4)
	if literalCodes > maxLiteralCodes || distanceCodes > maxDistanceCodes {
		return false
	}
	order := [...]int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var lengthLengths [len(order)]uint8
	for _, symbol := range order[:lengthCodes] {
		lengthLengths[symbol] = uint8(d.take(3))
	}
	var table [1 << lengthBits]entry
	lengths := make([]uint8, literalCodes+distanceCodes, maxLiteralCodes+maxDistanceCodes)
	return build(table[:], lengthBits, lengthLengths[:], lengthMeaning) && d.readLengths(lengths, &table) &&
		build(d.literals[:], literalBits, lengths[:literalCodes], literalMeaning) &&
		build(d.distances[:], distanceBits, lengths[literalCodes:], distanceMeaning)
}

func (d *Decoder) readLengths(lengths []uint8, table *[1 << lengthBits]entry) (valid bool) {
	const repeatLast, fewZeros, manyZeros = 16, 17, 18
	for i := 0; i < len(lengths); {
		e := table[d.peek()%uint64(len(table))]
		if e&isInvalid != 0 || e.value() == repeatLast && i == 0 {
			return false
		}
		d.take(int(e.size()))
		length, times := uint8(e.value()), 1
		switch length {
		case repeatLast:
			length, times = lengths[i-1], 3+d.take(2)
		case fewZeros:
			length, times = 0, 3+d.take(3)
		case manyZeros:
			length, times = 0, 11+d.take(7)
		}
		if i+times > len(lengths) {
			return false
		}
		for end := i + times; i < end; i++ {
			lengths[i] = length
		}
	}
	return true
}
