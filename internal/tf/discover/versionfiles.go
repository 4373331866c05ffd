package discover

import (
	"path"
	"regexp"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/provider"
)

// versionFiles is what the files of version managers in one folder say.
type versionFiles struct {
	mentions
	read []string
}

// byVersionFiles goes by the nearest folder whose files name an engine.
func (c *engineChooser) byVersionFiles(f *folder) provider.Engine {
	for above := range treefs.Upwards(f.path) {
		found, isKnown := c.versioned[above]
		if !isKnown {
			found = c.readVersionFiles(above)
			c.versioned[above] = found
		}
		f.reads = append(f.reads, found.read...)
		if found.terraform || found.tofu {
			return found.engine()
		}
	}
	return ""
}

// toolLine matches an engine's line in asdf's and mise's lists, such as
// `opentofu 1.9.0` or `"aqua:hashicorp/terraform" = "1"`.
var toolLine = regexp.MustCompile(`(?m)^[ \t\x{FEFF}]*(?:\[?tools\.)?["']?(?:[\w-]+:)?(?:[\w-]+/)?(terraform|opentofu|tofu)["']?(?:[ \t]*[=\]]|[ \t]+\S)`)

func (c *engineChooser) readVersionFiles(dir string) versionFiles {
	var found versionFiles
	has := func(name string) bool {
		if name = path.Join(dir, name); !c.has(name) {
			return false
		}
		found.read = append(found.read, name)
		return true
	}
	found.tofu = has(".opentofu-version")
	found.terraform = has(".terraform-version")
	for _, name := range []string{".tool-versions", "mise.toml", ".mise.toml", ".mise/config.toml", ".config/mise.toml", ".config/mise/config.toml"} {
		if !has(name) {
			continue
		}
		for _, match := range toolLine.FindAllSubmatch(c.content(path.Join(dir, name)), -1) {
			isTerraform := string(match[1]) == "terraform"
			found.terraform, found.tofu = found.terraform || isTerraform, found.tofu || !isTerraform
		}
	}
	return found
}
