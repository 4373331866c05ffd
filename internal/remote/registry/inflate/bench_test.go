package inflate

import (
	"bufio"
	"bytes"
	"compress/flate"
	"io"
	"os"
	"testing"
)

// BenchmarkInflate unpacks the test's own executable, since a provider is a Go program too.
func BenchmarkInflate(b *testing.B) {
	name, err := os.Executable()
	if err != nil {
		b.Fatal(err)
	}
	program, err := os.ReadFile(name)
	if err != nil {
		b.Fatal(err)
	}
	packed, decoder := deflate(flate.DefaultCompression, program), new(Decoder)
	measure := func(name string, unpack func(*bufio.Reader) error) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(program)))
			for b.Loop() {
				if err := unpack(bufio.NewReaderSize(bytes.NewReader(packed), inputSize)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	measure("own", func(source *bufio.Reader) error { return decoder.Copy(io.Discard, source) })
	measure("flate", func(source *bufio.Reader) error {
		_, err := io.Copy(io.Discard, flate.NewReader(source))
		return err
	})
}
