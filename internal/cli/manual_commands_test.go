package cli

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/org/lock-guard/internal/options"
)

var (
	codeSpan = regexp.MustCompile("`([^`]+)`")
	// invocation finds the program by its name, or as the entry point of its image.
	invocation = regexp.MustCompile(`(?:^|[\s(])lock-guard(?: ghcr\.io/\S+)? +(.+)`)
	// shellToken is a word with its quoted parts, or a character that ends a command.
	shellToken = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'#|&;<>)])+|\S`)
	// synopsisPart is an optional argument, such as [PATH...].
	synopsisPart = regexp.MustCompile(`^\[[A-Z.]+\]$`)
)

// commandsOf returns the arguments of each lock-guard command in a page's code.
func commandsOf(p manualPage) (commands [][]string) {
	var lines []string
	for _, span := range codeSpan.FindAllStringSubmatch(p.prose, -1) {
		lines = append(lines, strings.ReplaceAll(span[1], "\n", " "))
	}
	for _, block := range p.blocks {
		code := strings.Split(strings.ReplaceAll(block.code, "\\\n", " "), "\n")
		if block.language == "text" {
			// A report quotes the commands that it advises.
			code = commandsQuotedIn(block.code)
		}
		lines = append(lines, code...)
	}
	for _, line := range lines {
		code, _, _ := strings.Cut(line, " # ")
		if match := invocation.FindStringSubmatch(code); match != nil {
			commands = append(commands, argumentsOf(match[1]))
		}
	}
	return commands
}

func commandsQuotedIn(report string) (quoted []string) {
	for _, span := range codeSpan.FindAllStringSubmatch(report, -1) {
		quoted = append(quoted, span[1])
	}
	return quoted
}

func argumentsOf(line string) []string {
	args := []string{}
	for _, token := range shellToken.FindAllString(line, -1) {
		if len(token) == 1 && strings.ContainsAny(token, "#|&;<>)") {
			break
		}
		if !synopsisPart.MatchString(token) {
			args = append(args, strings.NewReplacer(`"`, "", "'", "").Replace(token))
		}
	}
	return args
}

// parseOnly takes arguments as far as a run does before it opens the repository.
func parseOnly(args []string) error {
	root := (&cli{}).rootCommand()
	root.InitDefaultCompletionCmd(args...)
	disarm(root)
	root.SetArgs(args)
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	return root.Execute()
}

// disarm makes a command and those below it read their options, and do nothing more.
func disarm(command *cobra.Command) {
	for _, below := range command.Commands() {
		disarm(below)
	}
	if !command.HasParent() {
		return
	}
	command.Run = nil
	command.RunE = func(command *cobra.Command, args []string) error {
		given := map[string]string{}
		for _, option := range options.Table() {
			if command.Flags().Changed(option.Name) {
				given[option.Name] = command.Flags().Lookup(option.Name).Value.String()
			}
		}
		if command.Name() == options.SetName {
			given[options.SetName] = args[0]
		}
		_, err := options.FromFlags(given)
		return err
	}
}

func TestManualShowsOnlyCommandsThatParse(t *testing.T) {
	shown := map[string]bool{}
	for _, p := range manualPages(t) {
		for _, args := range commandsOf(p) {
			shown[args[0]] = true
			err := parseOnly(args)
			if err != nil {
				t.Errorf("%s: lock-guard %s: %v", p.name, strings.Join(args, " "), err)
			}
		}
	}
	for _, command := range (&cli{}).rootCommand().Commands() {
		if command.GroupID != "" && !shown[command.Name()] {
			t.Errorf("no page shows lock-guard %s", command.Name())
		}
	}
}

func TestManualShowsOnlySettingsThatParse(t *testing.T) {
	defaults, err := options.FromFlags(nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range manualPages(t) {
		for _, block := range p.blocks {
			if block.language != "hcl" {
				continue
			}
			if _, err := defaults.WithFile(".lock-guard.hcl", []byte(block.code)); err != nil {
				t.Errorf("%s: %v", p.name, err)
			}
		}
	}
}
