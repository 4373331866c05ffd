package report

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/safetext"
)

// mdPatch returns a patch in a form that applies once it is copied from the page. Markdown drops carriage
// returns, and a block shows invisible characters as escapes, so a patch that has any is encoded.
func mdPatch(patch string) string {
	if !slices.ContainsFunc(strings.Split(patch, "\n"), func(line string) bool { return safetext.Visible(line) != line }) {
		return mdFold("The repairs as a patch, for <code>git apply</code>", mdBlock("diff", patch))
	}
	const bytesPerLine = 57
	lines := []string{"base64 -d <<'END-OF-PATCH' | git apply"}
	for chunk := range slices.Chunk([]byte(patch), bytesPerLine) {
		lines = append(lines, base64.StdEncoding.EncodeToString(chunk))
	}
	return mdFold("The repairs as a patch, in a shell command that keeps line ends and invisible characters",
		mdBlock("sh", strings.Join(append(lines, "END-OF-PATCH"), "\n")))
}
