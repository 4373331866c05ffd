package pulls

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
)

// The generator writes each construct in one way, so patterns can read it back without the product's help.
var (
	sourcePattern      = regexp.MustCompile(`(?m)^ *source += "(.*)"(?:\n +version = "(.*)")?`)
	declarationPattern = regexp.MustCompile(`(?m)^ +\w+ = \{ source = "(.*)", version = "(.*)" \}\n`)
	stackUnitPattern   = regexp.MustCompile(`source = "(.*)"\n  path   = "(.*)"`)
	commentPattern     = regexp.MustCompile(`(?m)^#.*\n`)
)

const (
	unitFile, stackFile, includedFile = "terragrunt.hcl", "terragrunt.stack.hcl", "root.hcl"
	generatedDir                      = ".terragrunt-stack"
	testSuffix                        = ".tftest.hcl"
	// junk ends a file that does not parse.
	junk = ">>>>>>> main\n"
)

// reading is the text that a folder's configuration leads to. It says what is written there, and never whether it works.
type reading struct {
	text    string
	remotes []remote
}

// reading follows a folder's includes, tests and sources.
func (t tree) reading(dir string) reading {
	var r reading
	if stack, _, generated := strings.Cut(dir, "/"+generatedDir+"/"); generated {
		r.text, _ = t.read(path.Join(stack, stackFile))
		dir = t.stackUnits()[dir]
	}
	names := slices.Concat(t.in(dir, ".tf"), t.in(dir+"/tests", testSuffix), t.in(dir, "/"+unitFile))
	if unit, _ := t.read(path.Join(dir, unitFile)); strings.Contains(unit, includedFile) {
		names = append(names, path.Join(areaOf(dir), includedFile))
	}
	t.follow(&r, dir, names)
	return r
}

func (t tree) follow(r *reading, dir string, names []string) {
	for _, name := range names {
		text, _ := t.read(name)
		r.text += text
		for _, match := range sourcePattern.FindAllStringSubmatch(text, -1) {
			if called, isRemote := remoteOf(match); isRemote {
				r.remotes = append(r.remotes, called)
				r.text += called.content()["main.tf"]
				continue
			}
			module := t.resolve(path.Join(dir, match[1]))
			t.follow(r, module, t.in(module, ".tf"))
		}
	}
}

// remoteOf reads a match of sourcePattern.
func remoteOf(match []string) (r remote, isRemote bool) {
	for _, f := range families {
		r = remote{f, match[2]}
		if f.git {
			_, r.version, _ = strings.Cut(match[1], "?ref=v")
		}
		if r.source() == match[1] {
			return r, true
		}
	}
	return remote{}, false
}

// constraints returns them by the provider's source.
func (r reading) constraints() map[string][]string {
	found := map[string][]string{}
	for _, match := range declarationPattern.FindAllStringSubmatch(r.text, -1) {
		found[match[1]] = append(found[match[1]], match[2])
	}
	if strings.Contains(r.text, extraResource) {
		found[extra] = []string{"~> 1.0"}
	}
	return found
}

// isOpaque reports whether a command decides what the engine sees, which lock-guard may not run.
func (r reading) isOpaque() bool {
	return slices.ContainsFunc(opaqueBlocks, func(block string) bool { return strings.Contains(r.text, block) })
}

// stackUnits returns the template of each unit that a stack generates.
func (t tree) stackUnits() map[string]string {
	units := map[string]string{}
	for name, text := range t {
		if path.Base(name) != stackFile {
			continue
		}
		for _, match := range stackUnitPattern.FindAllStringSubmatch(text, -1) {
			units[path.Join(path.Dir(name), generatedDir, match[2])] = path.Join(path.Dir(name), match[1])
		}
	}
	return units
}

func (t tree) isUnit(dir string) bool {
	return t.has(path.Join(dir, unitFile)) || liesUnder(dir, generatedDir)
}

func (t tree) isConfigured(dir string) bool { return t.isUnit(dir) || len(t.in(dir, ".tf")) > 0 }

func (t tree) hasLock(dir string) bool {
	_, found := t.read(testkit.LockOf(dir))
	return found
}

// ownText joins the .tf files of one folder.
func (t tree) ownText(dir string) string {
	var own strings.Builder
	for _, name := range t.in(dir, ".tf") {
		text, _ := t.read(name)
		own.WriteString(text)
	}
	return own.String()
}
