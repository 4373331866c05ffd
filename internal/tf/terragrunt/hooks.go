package terragrunt

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// checkHook makes the unit unread if a hook may change the files that init reads. A hook is never run.
func (b scopedBlock) checkHook() {
	// The hooks of any other command run once init is over, also where Terragrunt starts init unasked.
	if !b.mayRunFor("init", "init-from-module", "terragrunt-read-config", "read-config") {
		return
	}
	if runs, _ := b.scope.flag(b.block, "if", true); !runs || leavesFilesAlone(b.scope.texts(b.attributes["execute"])) {
		return
	}
	b.scope.unread(whatFiles, &syntax.Problem{Pos: b.pos, Message: "the hook " + quote(b.label) + " runs a command that may change them", Hint: hintAssume})
}

// leavesFilesAlone reports whether a command is known to change neither configuration nor a lock.
func leavesFilesAlone(words []string) bool {
	if len(words) == 0 {
		return true
	}
	args := words[1:]
	switch path.Base(words[0]) {
	case "echo", "printf", "true", "false", "exit", "test", "[", "sleep", "date", "pwd", "ls", "cat", "grep", "printenv", "whoami", "mkdir", "chmod",
		"tflint", "tfsec", "trivy", "checkov", "terrascan", "conftest", "infracost", "terraform-docs", "tfenv", "tofuenv", "tenv":
		return true
	case "terraform", "tofu":
		return len(args) > 0 && slices.Contains([]string{"fmt", "validate", "version", "show", "output", "workspace"}, args[0])
	case "aws":
		return len(args) > 0 && slices.Contains([]string{"sts", "sso"}, args[0])
	case "touch":
		return !slices.ContainsFunc(args, func(arg string) bool { return isUnknown(arg) || module.IsKept(path.Base(arg)) })
	case "rm":
		return !slices.ContainsFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") && !isElsewhere(arg) })
	case "cp":
		return len(args) > 1 && isElsewhere(args[len(args)-1]) && !slices.Contains(args, "-t")
	case "git":
		return len(args) > 2 && args[0] == "clone" && isElsewhere(args[len(args)-1])
	case "sh", "bash":
		return len(args) == 2 && args[0] == "-c" && scriptLeavesFilesAlone(args[1])
	}
	return false
}

// isElsewhere reports whether a path is absolute, and lies outside the repository.
func isElsewhere(name string) bool {
	_, err := locate(".", name)
	return path.IsAbs(name) && !isUnknown(name) && err != nil
}

var (
	harmlessRedirection = regexp.MustCompile(`\d?>\s*(&\d|/dev/null)`)
	commandSeparator    = regexp.MustCompile(`[;&|\n]+`)
)

// scriptLeavesFilesAlone accepts only a series of such commands, with no redirection into a file and no substitution.
func scriptLeavesFilesAlone(script string) bool {
	script = harmlessRedirection.ReplaceAllString(script, "")
	return !strings.ContainsAny(script, ">`(") && !slices.ContainsFunc(commandSeparator.Split(script, -1), func(command string) bool {
		return !leavesFilesAlone(strings.Fields(command))
	})
}
