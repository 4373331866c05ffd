package inflate

import "math/bits"

const maxCodeLength = 15

// A table starts with an entry for each value of the next so many bits. Longer
// codes go on in subtables. Each of those holds two codes or more, which bounds their number.
const (
	literalBits, literalTableSize   = 11, 1 << 13
	distanceBits, distanceTableSize = 8, 1 << 12
	lengthBits                      = 7
)

// entry says what a code means. From the lowest: 8 bits for the input that it
// takes, its extra bits included; 4 for the code's own length; 4 flags; 16 for its value.
type entry uint32

const (
	// isLiteral: the value is a byte of output.
	isLiteral entry = 1 << (15 - iota)
	// isLink: the value is where a subtable starts, and the code length is how many bits index it.
	isLink
	isEnd
	isInvalid

	isSpecial = isLink | isEnd | isInvalid
)

func (e entry) size() uint64       { return uint64(e) & 63 }
func (e entry) codeLength() uint64 { return uint64(e) >> 8 & 15 }
func (e entry) value() int         { return int(e >> 16) }

// plusExtra returns the value with its extra bits added. input starts with the code.
func (e entry) plusExtra(input uint64) int {
	return e.value() + int(input&(1<<e.size()-1)>>e.codeLength())
}

// follow returns the index that a link leads to. input starts with the code.
func (e entry) follow(input uint64, tableBits int) int {
	return e.value() + int(input>>tableBits&(1<<e.codeLength()-1))
}

func meaning(value, extraBits int) entry { return entry(value<<16 | extraBits) }

func literalMeaning(symbol int) entry {
	const endOfBlock, firstLength, longestLength = 256, 257, 285
	switch index := symbol - firstLength; {
	case symbol < endOfBlock:
		return isLiteral | meaning(symbol, 0)
	case symbol == endOfBlock:
		return isEnd
	case index < 8:
		return meaning(3+index, 0)
	case symbol < longestLength:
		extraBits := index/4 - 1
		return meaning(3+(4+index%4)<<extraBits, extraBits)
	case symbol == longestLength:
		return meaning(maxMatch, 0)
	}
	return isInvalid
}

func distanceMeaning(symbol int) entry {
	switch {
	case symbol < 4:
		return meaning(1+symbol, 0)
	case symbol < maxDistanceCodes:
		extraBits := symbol/2 - 1
		return meaning(1+(2+symbol%2)<<extraBits, extraBits)
	}
	return isInvalid
}

func lengthMeaning(symbol int) entry { return meaning(symbol, 0) }

// build fills table with the canonical code that has the given lengths. Like zlib,
// it wants the code to be complete, unless it is empty or has a single one-bit code.
func build(table []entry, tableBits int, lengths []uint8, meaningOf func(symbol int) entry) (valid bool) {
	var counts, next [maxCodeLength + 1]int
	for _, length := range lengths {
		counts[length]++
	}
	longest, end := 0, 0
	for length := 1; length <= maxCodeLength; length++ {
		next[length] = end << 1
		if end = next[length] + counts[length]; counts[length] > 0 {
			longest = length
		}
	}
	if end != 1<<maxCodeLength && (longest > 1 || counts[1] > 1) {
		return false
	}
	main := table[:1<<tableBits]
	fillEvery(main, 0, 1, isInvalid)
	free, subBits := len(main), longest-tableBits
	for symbol, length := range lengths {
		if length == 0 {
			continue
		}
		code := int(bits.Reverse16(uint16(next[length])) >> (16 - length))
		next[length]++
		e := meaningOf(symbol) + entry(length)<<8 + entry(length)
		if int(length) <= tableBits {
			fillEvery(main, code, 1<<length, e)
			continue
		}
		link := &main[code%len(main)]
		if *link&isLink == 0 {
			*link = isLink | meaning(free, 0) | entry(subBits)<<8
			free += 1 << subBits
		}
		fillEvery(table[link.value():][:1<<subBits], code>>tableBits, 1<<(int(length)-tableBits), e)
	}
	return true
}

func fillEvery(table []entry, start, step int, e entry) {
	for i := start; i < len(table); i += step {
		table[i] = e
	}
}
