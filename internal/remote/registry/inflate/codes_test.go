package inflate

import (
	"math/bits"
	"math/rand/v2"
	"testing"
)

type bitWriter struct {
	data  []byte
	count int
}

func (w *bitWriter) write(value, n int) {
	for i := range n {
		if w.count%8 == 0 {
			w.data = append(w.data, 0)
		}
		w.data[w.count/8] |= byte(value>>i&1) << (w.count % 8)
		w.count++
	}
}

// code is a prefix code, by symbol.
type code struct {
	lengths, words, used []int
}

// randomCode returns a complete code, mostly a lopsided one, that has the given symbol.
func randomCode(random *rand.Rand, symbols, needed int) code {
	leaves := []int{1, 1}
	for wanted := 2 + random.IntN(symbols-1); len(leaves) < wanted; {
		i := len(leaves) - 1
		if leaves[i] == maxCodeLength || random.IntN(4) == 0 {
			i = random.IntN(len(leaves))
		}
		if leaves[i] < maxCodeLength {
			leaves[i]++
			leaves = append(leaves, leaves[i])
		}
	}
	c := code{lengths: make([]int, symbols), words: make([]int, symbols)}
	order := random.Perm(symbols)
	for i, length := range leaves {
		c.lengths[(order[i]-order[0]+symbols+needed)%symbols] = length
	}
	for length, word := 1, 0; length <= maxCodeLength; length, word = length+1, word<<1 {
		for symbol := range symbols {
			if c.lengths[symbol] == length {
				c.words[symbol], c.used = int(bits.Reverse16(uint16(word))>>(16-length)), append(c.used, symbol)
				word++
			}
		}
	}
	return c
}

func (c code) write(w *bitWriter, symbol int) { w.write(c.words[symbol], c.lengths[symbol]) }

// No compressor would use its longest codes often, so these streams are written by chance instead.
func TestLongCodesBackToBack(t *testing.T) {
	const endOfBlock = 256
	random, decoder := rand.New(rand.NewPCG(9, 10)), new(Decoder)
	history := sample(random, historySize)
	for range 60 {
		w := &bitWriter{data: append([]byte{0, 0x00, 0x80, 0xff, 0x7f}, history...), count: 8 * (5 + historySize)}
		literals, distances := randomCode(random, maxLiteralCodes, endOfBlock), randomCode(random, maxDistanceCodes, 0)
		w.write(0b101, 3)
		w.write(maxLiteralCodes-257, 5)
		w.write(maxDistanceCodes-1, 5)
		// The lengths are spelt in four bits each, with no repeats.
		w.write(19-4, 4)
		w.write(0, 3*3)
		for range 16 {
			w.write(4, 3)
		}
		for _, length := range append(literals.lengths, distances.lengths...) {
			w.write(int(bits.Reverse8(uint8(length))>>4), 4)
		}
		for range 3000 {
			symbol := literals.used[random.IntN(len(literals.used))]
			if symbol != endOfBlock {
				literals.write(w, symbol)
			}
			if symbol > endOfBlock {
				w.write(random.Int(), int(literalMeaning(symbol).size()))
				distance := distances.used[random.IntN(len(distances.used))]
				distances.write(w, distance)
				w.write(random.Int(), int(distanceMeaning(distance).size()))
			}
		}
		literals.write(w, endOfBlock)
		if !agree(t, decoder, w.data, whole) {
			t.Fatal("a good stream was refused")
		}
	}
}
