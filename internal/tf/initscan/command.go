package initscan

import (
	"path"
	"slices"
	"strings"
)

const readOnlyFlag = "-lockfile=readonly"

// writableInit reports whether a command is an init that may change the lock. It also returns the index of the word "init".
func writableInit(words []string, env environment) (found call, at int, isWritable bool) {
	start := programIndex(words, env)
	if start < 0 {
		return call{}, 0, false
	}
	program := programName(words[start])
	at = subcommandIndex(program, words, start+1)
	if at < 0 || words[at] != "init" {
		return call{}, 0, false
	}
	// The engines put the variables' arguments first, so the command line wins.
	args := strings.Fields(env["TF_CLI_ARGS"] + " " + env["TF_CLI_ARGS_init"] + " " + strings.Join(words[start+1:], " "))
	found.command = program + " init"
	readOnly := false
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		flag, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		value = strings.Trim(value, `"'`)
		switch flag {
		case "help", "h":
			return call{}, 0, false
		case "chdir":
			found.chdir = value
		case "upgrade":
			found.upgrade = !hasValue || slices.Contains([]string{"true", "t", "1"}, strings.ToLower(value))
		case "lockfile":
			if !hasValue && i+1 < len(args) {
				value = args[i+1]
			}
			// readonly is the only mode, so an unknown value is taken to mean it.
			readOnly = strings.HasPrefix(value, "readonly") || strings.HasPrefix(value, unknown) || strings.HasPrefix(value, "$")
		}
	}
	return found, at, found.upgrade || !readOnly
}

func programName(word string) string {
	return strings.TrimSuffix(path.Base(word), ".exe")
}

// programIndex finds the engine or Terragrunt at the head of a command, or
// behind a program that runs its arguments. It notes the variables set on the way.
func programIndex(words []string, env environment) int {
	for i, word := range words {
		switch name := programName(word); {
		case name == "terraform" || name == "tofu" || name == "terragrunt":
			// Behind a runner, the name may as well be a folder's.
			if i == 0 || i+1 < len(words) && programName(words[i+1]) != name && words[i+1] != "-type" && words[i+1] != "-name" {
				return i
			}
		case i == 0 && !runsArguments(name):
			return -1
		case name == "echo" || name == "printf":
			return -1
		}
		if variable, value, _ := strings.Cut(word, "="); addsArguments(variable) {
			env[variable] = value
		}
	}
	return -1
}

func runsArguments(program string) bool {
	return slices.Contains([]string{
		"asdf", "aws-vault", "command", "devbox", "doppler", "env", "exec", "find", "mise", "nice", "nix", "nohup",
		"op", "retry", "sudo", "terramate", "tfcmt", "time", "timeout", "xargs",
	}, program)
}

// subcommandIndex skips the options that stand before a subcommand.
func subcommandIndex(program string, words []string, from int) int {
	for i := from; i < len(words); i++ {
		word := words[i]
		switch {
		case strings.HasPrefix(word, "-") || strings.HasPrefix(word, unknown):
		case program != "terragrunt":
			return i
		case word == "run" || word == "run-all" || word == "stack":
		case word != "init" && takesValue(words[i-1]):
		default:
			return i
		}
	}
	return -1
}

// takesValue reports whether a Terragrunt option is followed by its value.
func takesValue(option string) bool {
	return strings.HasPrefix(option, "--") && slices.ContainsFunc(
		[]string{"-dir", "-path", "-level", "-format", "-role", "-file", "config", "filter", "parallelism", "source", "feature", "experiment"},
		func(suffix string) bool { return strings.HasSuffix(option, suffix) })
}
