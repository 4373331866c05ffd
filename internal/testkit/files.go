package testkit

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

// Files maps slash paths to contents. A content of the form "-> TARGET" is written as a link.
type Files map[string]string

// String lists the files with their contents, to show when a test fails.
func (f Files) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "-- %s --\n%s\n", name, strings.TrimSuffix(f[name], "\n"))
	}
	return text.String()
}

// ReadFile returns a file outside any world, such as a page of the manual or a golden file.
func ReadFile(t testing.TB, name string) string {
	t.Helper()
	return gittest.At(t, filepath.Dir(name)).Read(filepath.Base(name))
}
