package cli

import (
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/org/lock-guard/internal/options"
)

// formatsOf returns the formats that a command prints, or nil if it prints a report in any.
func formatsOf(command *cobra.Command) []string {
	switch command.Name() {
	case "diff":
		return []string{string(options.Text), string(options.Markdown), string(options.JSON)}
	case "roots", "status", "why", "rules":
		return []string{string(options.Text), string(options.JSON)}
	}
	return nil
}

// addFlags gives a command the table's flags, or only the named ones. The map that it returns fills as they are parsed.
func addFlags(command *cobra.Command, only []string) map[string]string {
	given := map[string]string{}
	command.Flags().SortFlags = false
	command.SetUsageFunc(writeUsage)
	for _, option := range options.Table() {
		if !option.In(options.Flag) || len(only) > 0 && !slices.Contains(only, option.Name) {
			continue
		}
		if formats := formatsOf(command); formats != nil && option.Name == "format" {
			option.Choices, option.Help = formats, "How to print it: "+english.WordSeries(formats, "or")+"."
		}
		flag := command.Flags().VarPF(flagValue{option, given}, option.Name, "", option.Help)
		flag.DefValue = option.Default
		if option.Shape == options.Switch {
			flag.NoOptDefVal = "true"
		}
		if len(option.Choices) > 0 {
			// It fails only for a flag that does not exist.
			_ = command.RegisterFlagCompletionFunc(option.Name, cobra.FixedCompletions(option.Choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
	return given
}

// writeUsage lists the command's own flags, and then the table's by their job.
func writeUsage(command *cobra.Command) error {
	text := "Usage:\n  " + command.UseLine() + "\n"
	if command.HasExample() {
		text += "\nExamples:\n" + command.Example + "\n"
	}
	section := func(title string, includes func(*pflag.Flag) bool) {
		flags := pflag.FlagSet{}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if includes(flag) {
				flags.AddFlag(flag)
			}
		})
		if flags.HasAvailableFlags() {
			text += "\n" + title + ":\n" + flags.FlagUsagesWrapped(helpWidth)
		}
	}
	section("Flags", func(flag *pflag.Flag) bool {
		_, inTable := flag.Value.(flagValue)
		return !inTable
	})
	for _, group := range options.Groups() {
		section(group.Job, func(flag *pflag.Flag) bool {
			return slices.ContainsFunc(group.Options, func(option options.Option) bool { return option.Name == flag.Name })
		})
	}
	_, err := io.WriteString(command.OutOrStderr(), text)
	return err
}

const helpWidth = 100

// flagValue keeps a flag's text for the options table to parse. A list may be given in several flags.
type flagValue struct {
	option options.Option
	given  map[string]string
}

func (v flagValue) Set(text string) error {
	if earlier := v.given[v.option.Name]; earlier != "" && v.option.Shape == options.List {
		text = earlier + "\n" + text
	}
	v.given[v.option.Name] = text
	return nil
}

func (v flagValue) String() string { return v.given[v.option.Name] }

func (v flagValue) IsBoolFlag() bool { return v.option.Shape == options.Switch }

func (v flagValue) Type() string {
	return [...]string{options.Single: "string", options.List: "list", options.Switch: "bool"}[v.option.Shape]
}
