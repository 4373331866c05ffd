package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/org/lock-guard/internal/options"
)

// addFlags gives a command the table's flags, or only the named ones. The map that it returns fills as they are parsed.
func addFlags(command *cobra.Command, only []string) map[string]string {
	given := map[string]string{}
	command.Flags().SortFlags = false
	for _, option := range options.Table() {
		if !option.In(options.Flag) || len(only) > 0 && !slices.Contains(only, option.Name) {
			continue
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
