package cliconfig

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// places are where an engine looks.
type places struct {
	// files are in the order of reading: a later one wins.
	files []string
	// namedBy is the variable that names the only file, if one does.
	namedBy    string
	pluginDirs []string
}

func locate(env map[string]string, engine provider.Engine) places {
	main, folder, data := defaultPlaces(env, engine)
	var p places
	if data != "" {
		plugins := filepath.Join(data, "plugins")
		p.pluginDirs = []string{plugins, filepath.Join(plugins, runtime.GOOS+"_"+runtime.GOARCH)}
	}
	for _, variable := range []string{"TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"} {
		if env[variable] != "" {
			p.files, p.namedBy = []string{env[variable]}, variable
			return p
		}
	}
	if main != "" {
		p.files = []string{main}
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && (strings.HasSuffix(name, ".tfrc") || strings.HasSuffix(name, ".tfrc.json")) {
			p.files = append(p.files, filepath.Join(folder, name))
		}
	}
	return p
}

// defaultPlaces returns the main file, the folder of further files and the folder
// that holds plugins. Each is empty where the environment names no home for it.
func defaultPlaces(env map[string]string, engine provider.Engine) (main, folder, data string) {
	under := func(variable string, elements ...string) string {
		if env[variable] == "" {
			return ""
		}
		return filepath.Join(env[variable], filepath.Join(elements...))
	}
	terraformFile, tofuFile := under("HOME", ".terraformrc"), under("HOME", ".tofurc")
	folder = under("HOME", ".terraform.d")
	if runtime.GOOS == "windows" {
		terraformFile, tofuFile = under("APPDATA", "terraform.rc"), under("APPDATA", "tofu.rc")
		folder = under("APPDATA", "terraform.d")
	}
	if engine != provider.OpenTofu {
		return terraformFile, folder, folder
	}
	return firstExisting(tofuFile, terraformFile, under("XDG_CONFIG_HOME", "opentofu", "tofurc")),
		firstExisting(folder, under("XDG_CONFIG_HOME", "opentofu")),
		firstExisting(folder, under("XDG_DATA_HOME", "opentofu"))
}

func firstExisting(names ...string) string {
	for _, name := range names {
		if _, err := os.Stat(name); err == nil {
			return name
		}
	}
	return ""
}
