package lockfile

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/provider"
)

const byteOrderMark = "\ufeff"

// Format returns the bytes that engine writes for entries, saved in style.
// No two entries may have one address.
func Format(engine provider.Engine, entries []Entry, style Style) []byte {
	var out bytes.Buffer
	if style.BOM {
		out.WriteString(byteOrderMark)
	}
	fmt.Fprintf(&out, "# This file is maintained automatically by \"%s init\".\n", engine.Command())
	out.WriteString("# Manual edits may be lost in future updates.\n")

	entries = slices.Clone(entries)
	sortEntries(entries)
	for _, entry := range entries {
		writeEntry(&out, entry)
	}
	if style.CRLF {
		return bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte("\r\n"))
	}
	return out.Bytes()
}

func writeEntry(out *bytes.Buffer, entry Entry) {
	fmt.Fprintf(out, "\nprovider %s {\n", quoted(entry.Address.String()))
	if entry.Constraints.IsZero() {
		fmt.Fprintf(out, "  version = %s\n", quoted(entry.Version.String()))
	} else {
		fmt.Fprintf(out, "  version     = %s\n", quoted(entry.Version.String()))
		fmt.Fprintf(out, "  constraints = %s\n", quoted(entry.Constraints.String()))
	}
	if len(entry.Hashes) > 0 {
		out.WriteString("  hashes = [\n")
		for _, hash := range SortedHashes(entry.Hashes) {
			fmt.Fprintf(out, "    %s,\n", quoted(string(hash)))
		}
		out.WriteString("  ]\n")
	}
	out.WriteString("}\n")
}

// quoted returns text as an HCL string. A hash may hold any junk after its scheme.
func quoted(text string) string {
	if isPlain(text) {
		return `"` + text + `"`
	}
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}

// isPlain reports whether text needs no escaping between HCL's quotes.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' || c == '$' || c == '%' {
			return false
		}
	}
	return true
}
