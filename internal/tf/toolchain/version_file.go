package toolchain

import (
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// versionFileNames are the files of tfenv, tofuenv, tenv, asdf and mise, from the folder that they govern. A longer path comes before its end.
var versionFileNames = []string{
	".terraform-version", ".opentofu-version", ".tool-versions",
	".config/mise/config.toml", ".config/mise.toml", ".mise/config.toml", "mise/config.toml", ".mise.toml", "mise.toml",
}

// governedBy returns the folder whose subtree a version file governs.
func governedBy(name string) (dir string, isVersionFile bool) {
	// mise reads each file of this folder as it does the one beside it.
	if strings.HasSuffix(path.Dir(name), ".config/mise/conf.d") && path.Ext(name) == ".toml" {
		name = path.Join(name, "../../config.toml")
	}
	for _, known := range versionFileNames {
		above, found := strings.CutSuffix(name, known)
		if found && (above == "" || strings.HasSuffix(above, "/")) {
			return path.Clean(above), true
		}
	}
	return "", false
}

// readVersionFile returns a file's pins. One that cannot be read still names the engine that its name does.
func (f *Finder) readVersionFile(name string) ([]Pin, *syntax.Problem) {
	src, problem := f.read(name)
	var text string
	if problem == nil {
		text, problem = syntax.Text(name, src)
	}
	switch path.Base(name) {
	case ".terraform-version":
		return []Pin{onlyValue(name, text, provider.Terraform)}, problem
	case ".opentofu-version":
		return []Pin{onlyValue(name, text, provider.OpenTofu)}, problem
	case ".tool-versions":
		return toolLines(name, text), problem
	}
	if problem != nil {
		return nil, problem
	}
	return miseTools(name, text)
}

// wordsByLine returns the words of each line, without its comment.
func wordsByLine(text string) (lines [][]string) {
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

// onlyValue reads a file that holds one value.
func onlyValue(name, text string, engine provider.Engine) Pin {
	lines := wordsByLine(text)
	first := slices.IndexFunc(lines, func(words []string) bool { return len(words) > 0 })
	return Pin{Pos: syntax.Pos{File: name, Line: first + 1}, Engine: engine, Version: exact(strings.Join(slices.Concat(lines...), " "))}
}

// toolLines reads asdf's list. The first version of a tool's first line is the one that runs.
func toolLines(name, text string) (pins []Pin) {
	for i, words := range wordsByLine(text) {
		if len(words) < 2 {
			continue
		}
		engine := engineOfTool(words[0])
		if engine != "" && !slices.ContainsFunc(pins, func(pin Pin) bool { return pin.Engine == engine }) {
			pins = append(pins, Pin{Pos: syntax.Pos{File: name, Line: i + 1}, Engine: engine, Version: exact(words[1])})
		}
	}
	return pins
}

// toolName matches an engine by itself, or through one of mise's backends, as in "aqua:hashicorp/terraform".
var toolName = regexp.MustCompile(`^(?:[\w-]+:)?(?:[\w-]+/)?(terraform|opentofu|tofu)$`)

func engineOfTool(tool string) provider.Engine {
	match := toolName.FindStringSubmatch(tool)
	if match == nil {
		return ""
	}
	// The pattern has only the engines' names.
	engine, _ := provider.ParseEngine(match[1])
	return engine
}

func miseTools(name, text string) (pins []Pin, _ *syntax.Problem) {
	var file struct{ Tools map[string]any }
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		problem := &syntax.Problem{Pos: syntax.Pos{File: name}, Message: "the file is not valid TOML"}
		placed, hasPlace := errors.AsType[*toml.DecodeError](err)
		if hasPlace {
			problem.Pos.Line, _ = placed.Position()
		}
		return nil, problem
	}
	for _, tool := range slices.Sorted(maps.Keys(file.Tools)) {
		engine, value := engineOfTool(tool), firstVersion(file.Tools[tool])
		if engine != "" {
			pins = append(pins, Pin{Pos: syntax.Pos{File: name, Line: lineOf(text, tool, value)}, Engine: engine, Version: exact(value)})
		}
	}
	return pins, nil
}

// firstVersion reads a tool's value: a version, a table that has one, or a list of those.
func firstVersion(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		return firstVersion(value["version"])
	case []any:
		if len(value) > 0 {
			return firstVersion(value[0])
		}
	}
	return ""
}

// lineOf returns the line on which a tool's value stands: the first that has it, from the tool's key on. The decoder keeps no lines.
func lineOf(text, tool, value string) int {
	key := regexp.MustCompile(`(?m)^[^#\n]*?(?:^|[\s.{,"'])` + regexp.QuoteMeta(tool) + `["']?\s*[=.\]]`).FindStringIndex(text)
	if key == nil {
		return 0
	}
	at := key[1] + max(0, strings.Index(text[key[1]:], value))
	return strings.Count(text[:at], "\n") + 1
}
