package module

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// fileKind is the role that the engines give a file by its name.
type fileKind uint8

const (
	otherFile fileKind = iota
	configFile
	testFile
	// valuesFile is a tfvars file that is loaded without being asked for.
	valuesFile
	// stackFile is part of a Terraform Stack's component configuration.
	stackFile
)

// testsFolder is where the engines look for tests, besides the root itself.
const testsFolder = "tests"

// fileName is what a file's name says about it.
type fileName struct {
	kind fileKind
	stem string
	json bool
	// hides is the name that this file replaces for OpenTofu; empty unless only OpenTofu reads it.
	hides string
}

func parseFileName(name string) fileName {
	if strings.HasPrefix(name, ".") {
		return fileName{}
	}
	base, json := strings.CutSuffix(name, ".json")
	if base == "terraform.tfvars" || strings.HasSuffix(base, ".auto.tfvars") {
		return fileName{kind: valuesFile, stem: base, json: json}
	}
	if stem, isStack := cutStackSuffix(name); isStack {
		return fileName{kind: stackFile, stem: stem, json: json}
	}
	tests := !json && strings.HasSuffix(name, "test.hcl")
	if tests {
		base = strings.TrimSuffix(name, ".hcl")
	}
	dot := strings.LastIndexByte(base, '.')
	if dot < 0 {
		return fileName{}
	}
	parsed := fileName{stem: base[:dot], json: json}
	switch extension := base[dot:]; {
	case extension == ".tf" || extension == ".tofu":
		parsed.kind = configFile
	case (extension == ".tftest" || extension == ".tofutest") && (tests || json):
		parsed.kind = testFile
	default:
		return fileName{}
	}
	if rest, tofu := strings.CutPrefix(name[dot:], ".tofu"); tofu {
		parsed.hides = parsed.stem + ".tf" + rest
	}
	return parsed
}

// IsConfigFile reports whether an engine reads a file of this name as part of a module.
func IsConfigFile(name string) bool { return parseFileName(name).kind == configFile }

// IsInputFile reports whether a Loader may read a file of this name: configuration, a stack, a test or variable values.
func IsInputFile(name string) bool { return parseFileName(name).kind != otherFile }

func isOverride(name string) bool {
	stem := parseFileName(name).stem
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// selectFiles returns those of a folder's files that are of a kind and that
// engine reads, in the order in which it applies them. The files are sorted by name.
func selectFiles(files []file, kind fileKind, engine provider.Engine) []file {
	var selected []file
	var hidden []string
	for _, f := range files {
		name := parseFileName(f.name)
		if name.kind != kind || name.hides != "" && engine != provider.OpenTofu {
			continue
		}
		if selected = append(selected, f); name.hides != "" {
			hidden = append(hidden, name.hides)
		}
	}
	slices.Sort(hidden)
	selected = slices.DeleteFunc(selected, func(f file) bool {
		_, found := slices.BinarySearch(hidden, f.name)
		return found
	})
	slices.SortStableFunc(selected, func(a, b file) int { return cmp.Compare(stage(a.name), stage(b.name)) })
	return selected
}

// stage is 1 for the files that are applied after the others of their kind.
func stage(name string) int {
	if parsed := parseFileName(name); parsed.kind == configFile && isOverride(name) || parsed.kind == valuesFile && parsed.stem != "terraform.tfvars" {
		return 1
	}
	return 0
}
