package pulls

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	olderTerraform, newerTerraform, onlyTofu = "1.9.8", "1.15.5", "1.11.5"
	// latest names an engine, and pins no version.
	latest = "latest"

	// ownFile stands for .terraform-version or .opentofu-version.
	ownFile, asdfFile, miseFile, atlantisFile = "", ".tool-versions", "mise.toml", "atlantis.yaml"
	atlantisHeader                            = "version: 3\nprojects:\n"
)

var (
	installed = map[provider.Engine][]string{provider.Terraform: {olderTerraform, newerTerraform}, provider.OpenTofu: {onlyTofu}}

	// pinForms are ways in which people save a pin. They take the engine's name and the version.
	pinForms = map[string][]string{
		ownFile:  {"%[2]s\n", "%[2]s\n", "%[2]s", "v%[2]s\n", "%[2]s\r\n", "# It was 1.2.3.\n%[2]s\n"},
		asdfFile: {"%s %s\n", "nodejs 22.4.0\r\n%s %s\r\n", "# %[1]s 1.2.3\n%[1]s   %[2]s # as in CI\n"},
		miseFile: {"[tools]\n%s = \"%s\"\n", "[tools]\r\nnode = '22.4.0'\r\n%s = '%s' # not 1.2.3\r\n", "[tools]\n# %[1]s = \"1.2.3\"\n%[1]s = { version = \"%[2]s\" }\n"},
	}

	remarkPattern  = regexp.MustCompile(`#.*`)
	pinnedPattern  = regexp.MustCompile(`1\.\d+\.\d+|` + latest)
	projectPattern = regexp.MustCompile(`  - dir: (.*)\n(?:    .*\n)*`)
)

// pin is what a version file says of its folder and all below it, or what atlantis.yaml says of one folder.
type pin struct {
	dir, kind string
	engine    provider.Engine
	version   string
	// isTacit says that a project names no distribution, so that the server's settings choose the engine.
	isTacit bool
}

func (p pin) file() string {
	switch p.kind {
	case atlantisFile:
		return atlantisFile
	case ownFile:
		return path.Join(p.dir, "."+string(p.engine)+"-version")
	}
	return path.Join(p.dir, p.kind)
}

// pinIn reads a file's name and content, or a project.
func pinIn(dir, kind, text string) pin {
	text = remarkPattern.ReplaceAllString(text, "")
	p := pin{dir: dir, kind: kind, engine: provider.Terraform, version: pinnedPattern.FindString(text)}
	if strings.Contains(text, string(provider.OpenTofu)) {
		p.engine = provider.OpenTofu
	}
	p.isTacit = kind == atlantisFile && !strings.Contains(text, "terraform_distribution")
	return p
}

func (t tree) pins() []pin {
	var pins []pin
	for _, name := range t.names() {
		dir, file := path.Dir(name), path.Base(name)
		switch {
		case file == asdfFile, file == miseFile:
			pins = append(pins, pinIn(dir, file, t[name]))
		case strings.HasSuffix(file, "-version"):
			pins = append(pins, pinIn(dir, ownFile, file+"\n"+t[name]))
		}
	}
	for _, project := range projectPattern.FindAllStringSubmatch(t[atlantisFile], -1) {
		pins = append(pins, pinIn(path.Clean(project[1]), atlantisFile, project[0]))
	}
	return pins
}

// pinsOver returns those that speak of a root.
func (t tree) pinsOver(dir string) []pin {
	return only(t.pins(), func(p pin) bool { return p.dir == "." || isWithin(dir, p.dir) })
}

// governing returns a root's project, and the nearest of its version files. Each of them runs a binary somewhere.
func governing(over []pin) []pin {
	return only(over, func(p pin) bool {
		isHidden := slices.ContainsFunc(over, func(other pin) bool { return other.kind != atlantisFile && len(other.dir) > len(p.dir) })
		return !isHidden
	})
}

func enginesOf(pins []pin) []provider.Engine {
	var named []provider.Engine
	for _, p := range pins {
		named = append(named, p.engine)
	}
	return sortedSet(named)
}

func (d *draft) savePin(p pin) string {
	d.dropPin(p)
	if p.kind != atlantisFile {
		text := fmt.Sprintf(pick(d.dice, pinForms[p.kind]...), p.engine, p.version)
		d.tree[p.file()] = strings.Replace(text, "v"+latest, latest, 1)
		return p.file()
	}
	if !d.has(atlantisFile) {
		d.tree[atlantisFile] = atlantisHeader
	}
	d.tree[atlantisFile] += "  - dir: " + pick(d.dice, "", "./") + p.dir + "\n"
	if p.engine == provider.OpenTofu || d.chance(40) {
		d.tree[atlantisFile] += "    terraform_distribution: " + string(p.engine) + "\n"
	}
	d.tree[atlantisFile] += "    terraform_version: " + fmt.Sprintf(pick(d.dice, "v%s", "%s", `"%s"`, "v%s # not 1.2.3"), p.version) + "\n"
	return atlantisFile
}

func (d *draft) dropPin(p pin) {
	if p.kind != atlantisFile {
		delete(d.tree, p.file())
		return
	}
	rest := d.tree[atlantisFile]
	for _, project := range projectPattern.FindAllStringSubmatch(rest, -1) {
		if path.Clean(project[1]) == p.dir {
			rest = strings.Replace(rest, project[0], "", 1)
		}
	}
	d.tree[atlantisFile] = rest
	if !projectPattern.MatchString(rest) {
		delete(d.tree, atlantisFile)
	}
}
