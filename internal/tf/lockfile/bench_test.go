package lockfile

import (
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// BenchmarkScan reads a lock of five providers, each with four h1 and fourteen zh. The library only parses it, and decodes nothing.
func BenchmarkScan(b *testing.B) {
	const providers = 5
	src := []byte(header)
	for i := range providers {
		src = fmt.Appendf(src, "\nprovider \"registry.terraform.io/acme/p%d\" {\n  version     = \"2.4.0\"\n  constraints = \"~> 2.4\"\n  hashes = [\n", i)
		for j := range 4 {
			src = fmt.Appendf(src, "    \"h1:%043d=\",\n", j)
		}
		for j := range 14 {
			src = fmt.Appendf(src, "    \"zh:%064d\",\n", j)
		}
		src = append(src, "  ]\n}\n"...)
	}
	b.Run("own", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			blocks, plain := scanPlainBlocks(src)
			if !plain || len(blocks) != providers {
				b.Fatal(len(blocks), plain)
			}
		}
	})
	b.Run("hclsyntax", func(b *testing.B) {
		b.SetBytes(int64(len(src)))
		for b.Loop() {
			_, diags := hclsyntax.ParseConfig(src, Name, hcl.InitialPos)
			if diags.HasErrors() {
				b.Fatal(diags)
			}
		}
	})
}
