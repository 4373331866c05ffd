package sources

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// tool is a program that installs modules.
type tool string

const (
	terraform    tool = "terraform"
	oldTerraform tool = "terraform-1.9"
	openTofu     tool = "tofu"
	terragrunt   tool = "terragrunt"
)

var allTools = []tool{terraform, oldTerraform, openTofu, terragrunt}

// stubScript stands in for Terragrunt's engine, and leaves what it finds in the unit's folder.
const stubScript = "#!/bin/sh\ncase $1 in\n*version) echo 'Terraform v1.15.5' ;;\n*) cat main.tf > \"${PWD%%/.terragrunt-cache/*}/installed\" ;;\nesac\n"

// installer is a real tool.
type installer struct {
	hosts
	tool    tool
	program enginetest.Engine
	// about is what the program says of its version.
	about string
}

func (h hosts) installer(t *testing.T, name tool) installer {
	env := maps.Clone(h.Env)
	env["PATH"], env["TMPDIR"] = os.Getenv("PATH"), t.TempDir()
	in := installer{hosts: h, tool: name}
	switch name {
	case oldTerraform:
		in.program = enginetest.NewRelease(t, "terraform", "1.9.8", env)
	case terragrunt:
		env["TG_TF_PATH"], env["TG_NO_COLOR"] = filepath.Join(t.TempDir(), "terraform"), "true"
		enginetest.WriteProgram(t, env["TG_TF_PATH"], []byte(stubScript))
		in.program = enginetest.NewEngine(t, string(name), env)
	default:
		in.program = enginetest.NewEngine(t, string(name), env)
	}
	in.about = in.program.Must(t, t.TempDir(), "--version")
	return in
}

// block returns the file in which a tool finds a source.
func (h hosts) block(s source, name string) string {
	text := h.places.Replace(s.text)
	switch {
	case s.tool == terragrunt:
		return fmt.Sprintf("terraform {\n  source = %q\n}\n", text)
	case s.version != "":
		return testkit.CallVersion(name, text, s.version)
	}
	return testkit.Call(name, text)
}

func nameOf(i int) string { return "m" + strconv.Itoa(i) }

// install returns the mark of what each source installs, or "" if it is refused. With -memo, no batch is asked twice.
func (in installer) install(t *testing.T, batch []source) (marks []string) {
	name := filepath.Join(*memoDir, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, in.about, batch))))
	if *memoDir != "" {
		kept, _ := os.ReadFile(name)
		if json.Unmarshal(kept, &marks) == nil {
			return marks
		}
	}
	ask := in.get
	if in.tool == terragrunt {
		ask = in.runUnits
	}
	marks = ask(t, gittest.At(t, t.TempDir()), batch)
	if *memoDir != "" {
		kept, _ := json.Marshal(marks)
		gittest.At(t, *memoDir).Write(testkit.Files{filepath.Base(name): string(kept)})
	}
	return marks
}

func markIn(text string) string {
	match := markPattern.FindStringSubmatch(text)
	if match == nil {
		return ""
	}
	return match[1]
}

// markOfFile is "" for a file that was not installed.
func markOfFile(name string) string {
	content, _ := os.ReadFile(name)
	return markIn(string(content))
}

var (
	// triedCall matches the start of a download and the place of an error, and installedCall the end of an installation.
	triedCall     = regexp.MustCompile(`for (m\d+)\.\.\.|on (m\d+)\.tf line`)
	installedCall = regexp.MustCompile(`(?m)^- (m\d+) in (.+)$`)
)

// get runs an engine until it has tried each source. It starts no download beside a malformed call.
func (in installer) get(t *testing.T, root *gittest.Repo, batch []source) []string {
	marks, pending, calls := make([]string, len(batch)), map[string]bool{}, map[string]int{}
	for i, s := range batch {
		root.Write(testkit.Files{nameOf(i) + ".tf": in.block(s, nameOf(i))})
		pending[nameOf(i)], calls[nameOf(i)] = true, i
	}
	for len(pending) > 0 {
		before := len(pending)
		output, _ := in.program.Run(t, root.Dir, "get")
		for _, match := range installedCall.FindAllStringSubmatch(output, -1) {
			marks[calls[match[1]]] = markOfFile(root.Path(match[2] + "/main.tf"))
		}
		for _, match := range triedCall.FindAllStringSubmatch(output, -1) {
			// OpenTofu may install a call that it fails for.
			if match[2] != "" {
				marks[calls[match[2]]] = ""
			}
			delete(pending, match[1]+match[2])
			root.Remove(match[1] + match[2] + ".tf")
		}
		if len(pending) == before {
			t.Fatalf("%s has tried none of %v:\n%s", in.tool, pending, output)
		}
	}
	return marks
}

// runUnits runs Terragrunt on a unit for each source.
func (in installer) runUnits(t *testing.T, root *gittest.Repo, batch []source) (marks []string) {
	for i, s := range batch {
		root.Write(testkit.Files{nameOf(i) + "/terragrunt.hcl": in.block(s, "")})
	}
	in.program.Run(t, root.Dir, "run", "--all", "--non-interactive", "--queue-ignore-errors", "--parallelism=2", "--", "init")
	for i := range batch {
		marks = append(marks, markOfFile(root.Path(nameOf(i)+"/installed")))
	}
	return marks
}
