package cli

import (
	"path/filepath"
	"runtime"
)

// cacheHome returns the user's folder for caches, or "" if there is none.
func cacheHome(env map[string]string) string {
	switch {
	case filepath.IsAbs(env["XDG_CACHE_HOME"]):
		return env["XDG_CACHE_HOME"]
	case runtime.GOOS == "windows":
		return env["LOCALAPPDATA"]
	case env["HOME"] == "":
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(env["HOME"], "Library", "Caches")
	}
	return filepath.Join(env["HOME"], ".cache")
}
