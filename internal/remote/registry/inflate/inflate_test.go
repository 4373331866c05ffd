package inflate

import (
	"bufio"
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"
)

func deflate(level int, parts ...[]byte) []byte {
	var packed bytes.Buffer
	w, _ := flate.NewWriter(&packed, level)
	for i, part := range parts {
		if i > 0 {
			w.Flush()
		}
		_, _ = w.Write(part)
	}
	w.Close()
	return packed.Bytes()
}

// sample mixes noise, skewed bytes that get long codes, and matches of every length and distance.
func sample(random *rand.Rand, size int) []byte {
	data := []byte{0}
	for len(data) < size {
		kind, distance := random.IntN(4), 1+random.IntN(min(len(data), 1<<random.IntN(16)))
		for range 1 + random.IntN(1<<random.IntN(10)) {
			switch kind {
			case 0:
				data = append(data, byte(bits.TrailingZeros(random.Uint())*8+random.IntN(8)))
			default:
				data = append(data, data[len(data)-distance])
			}
		}
	}
	return data[:size]
}

// agree checks the verdict, the output and the bytes left unread against compress/flate's.
func agree(t *testing.T, decoder *Decoder, packed []byte, wrap func(io.Reader) io.Reader) (accepted bool) {
	t.Helper()
	reference := bytes.NewReader(packed)
	want, wantErr := io.ReadAll(flate.NewReader(reference))
	var got bytes.Buffer
	source := bufio.NewReaderSize(wrap(bytes.NewReader(packed)), min(2*inputSize, lookahead+len(packed)))
	err := decoder.Copy(&got, source)
	rest, _ := io.ReadAll(source)
	switch {
	case wantErr != nil && !errors.Is(err, ErrCorrupt), wantErr == nil && err != nil:
		t.Fatalf("got %v, want %v, for %.200x", err, wantErr, packed)
	case err == nil && (!bytes.Equal(got.Bytes(), want) || len(rest) != reference.Len()):
		t.Fatalf("got %d bytes and left %d, want %d and %d, for %.200x", got.Len(), len(rest), len(want), reference.Len(), packed)
	}
	return err == nil
}

func whole(r io.Reader) io.Reader { return r }

// piecemeal gives a few bytes at a time, so that the decoder's input runs out often.
func piecemeal(r io.Reader) io.Reader { return pieces{r} }

type pieces struct{ io.Reader }

func (r pieces) Read(p []byte) (int, error) { return r.Reader.Read(p[:min(len(p), 101)]) }

func TestWhatGoCompresses(t *testing.T) {
	random, decoder := rand.New(rand.NewPCG(1, 2)), new(Decoder)
	noise := make([]byte, outputSize+1)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, level := range []int{flate.HuffmanOnly, flate.NoCompression, flate.BestSpeed, flate.DefaultCompression} {
		for _, parts := range [][][]byte{
			{}, {[]byte("a")}, {nil, nil, []byte("abcabcabc")}, {make([]byte, 2*outputSize)},
			{sample(random, 2*outputSize)}, {sample(random, 5000), noise, noise[len(noise)-historySize:], sample(random, 5000)},
		} {
			packed := deflate(level, parts...)
			for _, wrap := range []func(io.Reader) io.Reader{whole, piecemeal} {
				if !agree(t, decoder, packed, wrap) {
					t.Fatalf("level %d: a good stream was refused", level)
				}
				packed = slices.Concat(packed, noise[:2000])
			}
		}
	}
}

func TestEveryTruncationAndFlippedBit(t *testing.T) {
	random, decoder := rand.New(rand.NewPCG(3, 4)), new(Decoder)
	for level, size := range []int{flate.NoCompression: 20, flate.BestSpeed: 300} {
		packed := deflate(level, sample(random, 20), sample(random, size))
		for i := range packed {
			if agree(t, decoder, packed[:i], whole) {
				t.Fatalf("%d of %d bytes were accepted", i, len(packed))
			}
			for bit := range 8 {
				packed[i] ^= 1 << bit
				agree(t, decoder, packed, whole)
				packed[i] ^= 1 << bit
			}
		}
	}
}

func TestErrorsOfSourceAndSinkPassThrough(t *testing.T) {
	packed, failure := deflate(flate.BestSpeed, sample(rand.New(rand.NewPCG(5, 6)), 2*outputSize)), errors.New("failed")
	cut := io.MultiReader(bytes.NewReader(packed[:len(packed)/2]), iotest.ErrReader(failure))
	if err := new(Decoder).Copy(io.Discard, bufio.NewReader(cut)); !errors.Is(err, failure) {
		t.Errorf("from the source: %v", err)
	}
	reader, sink := io.Pipe()
	reader.CloseWithError(failure)
	if err := new(Decoder).Copy(sink, bufio.NewReader(bytes.NewReader(packed))); !errors.Is(err, failure) {
		t.Errorf("from the sink: %v", err)
	}
}

func FuzzCopy(f *testing.F) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, size := range []int{0, 10, 200, 3000} {
		f.Add(deflate(flate.DefaultCompression, sample(random, size), sample(random, size)))
		f.Add(deflate(flate.NoCompression, sample(random, size)))
	}
	f.Add(deflate(flate.DefaultCompression, make([]byte, outputSize+1000)))
	decoder := new(Decoder)
	f.Fuzz(func(t *testing.T, packed []byte) { agree(t, decoder, packed, whole) })
}
