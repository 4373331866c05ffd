package cli

import (
	"runtime/debug"
	"strings"
)

// versionOf returns the version that the release's build set or, failing that, the one that `go install` recorded.
func versionOf(stamped string) string {
	if stamped != "" {
		return strings.TrimPrefix(stamped, "v")
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}
