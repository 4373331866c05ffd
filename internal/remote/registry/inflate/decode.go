package inflate

// outcome is why decode stopped.
type outcome int

const (
	// buffersSpent: it needs more input, or room for output.
	buffersSpent outcome = iota
	blockEnded
	corrupt
)

const (
	literalMask  = 1<<literalBits - 1
	distanceMask = 1<<distanceBits - 1
	outputMask   = outputSize - 1
	// lastStep leaves room for two literals, the longest match and its overrun.
	lastStep = outputSize - maxMatch - slack
)

// decode is the hot loop. It keeps its state in locals and makes no call, so that
// the state stays in registers. Each step starts with 56 bits and the next entry
// at hand. A match takes at most 48 of them, and three literals 37.
func (d *Decoder) decode() (why outcome) {
	bits, count, read := d.refill(d.bits, d.count, d.read)
	written := d.written
	e := d.literals[bits&literalMask]
	for read <= d.safe && written <= lastStep {
		if e&isLiteral != 0 {
			d.output[written&outputMask] = byte(e.value())
			bits, count, written = bits>>e.size(), count-e.size(), written+1
			if e = d.literals[bits&literalMask]; e&isLiteral != 0 {
				d.output[written&outputMask] = byte(e.value())
				bits, count, written = bits>>e.size(), count-e.size(), written+1
				if e = d.literals[bits&literalMask]; e&isLiteral != 0 {
					d.output[written&outputMask] = byte(e.value())
					bits, count, written = bits>>e.size(), count-e.size(), written+1
					e = d.literals[bits&literalMask]
					bits, count, read = d.refill(bits, count, read)
					continue
				}
			}
			bits, count, read = d.refill(bits, count, read)
		}
		if e&isSpecial != 0 {
			if e&isLink != 0 {
				e = d.literals[e.follow(bits, literalBits)&(literalTableSize-1)]
				continue
			}
			if bits, count, why = bits>>e.size(), count-e.size(), blockEnded; e&isInvalid != 0 {
				why = corrupt
			}
			break
		}

		length := e.plusExtra(bits)
		bits, count = bits>>e.size(), count-e.size()
		if e = d.distances[bits&distanceMask]; e&isSpecial != 0 {
			if e&isLink == 0 {
				return corrupt
			}
			e = d.distances[e.follow(bits, distanceBits)&(distanceTableSize-1)]
		}
		from := written - e.plusExtra(bits)
		if from < 0 {
			return corrupt
		}
		bits, count, read = d.refill(bits>>e.size(), count-e.size(), read)
		e = d.literals[bits&literalMask]

		// Copies run past the match's end, into space that later output overwrites.
		// A match that overlaps itself is first repeated until it is a whole copy away.
		to := written
		written += length
		for ; to-from < 16; to += to - from {
			d.move16(to, from)
		}
		d.move16(to, from)
		d.move16(to+16, from+16)
		for to, from = to+32, from+32; to < written; to, from = to+16, from+16 {
			d.move16(to, from)
		}
	}
	d.bits, d.count, d.read, d.written = bits, count, read, written
	return why
}

func (d *Decoder) move16(to, from int) {
	to, from = to&outputMask, from&outputMask
	*(*[16]byte)(d.output[to : to+16]) = *(*[16]byte)(d.output[from : from+16])
}
