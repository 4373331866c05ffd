package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/org/lock-guard/internal/action"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/verbose"
)

const pathHelp = `
A PATH is a folder or a glob; the default is the current folder. A file selects
the roots that load it.`

const exitHelp = `

Exit codes: 0 nothing at or above --fail-on; 1 findings; 2 wrong usage or
configuration; 3 a registry could not be asked, or the run was cut short.`

func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lock-guard",
		Short: "Check and repair the provider locks of every Terraform and OpenTofu root",
		Long: `lock-guard finds every Terraform and OpenTofu root in a repository, names exactly
what its .terraform.lock.hcl and pins lack, and repairs them, without running init.`,
		Example:       "  lock-guard check\n  lock-guard fix --platforms linux_amd64,darwin_arm64 envs/prod",
		Version:       c.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("lock-guard {{.Version}}\n")
	addGroup(root, "Check and repair:", c.checkCommand(), c.fixCommand(), c.setCommand())
	addGroup(root, "Look and explain:", c.diffCommand(), c.rootsCommand(), c.statusCommand(), c.whyCommand(), c.rulesCommand())
	root.AddCommand(c.versionCommand(), c.actionCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// withOptions gives a command the flags of the options table, and runs it with their values.
func withOptions(command *cobra.Command, run func(ctx context.Context, o options.Options, paths []string) error, only ...string) *cobra.Command {
	given := addFlags(command, only)
	command.RunE = func(command *cobra.Command, paths []string) error {
		if command.Name() == options.SetName {
			given[options.SetName], paths = cmp.Or(strings.TrimSpace(paths[0]), ","), paths[1:]
		}
		o, err := options.FromFlags(given)
		if err != nil {
			return runError{&pipeline.UsageError{Err: err}}
		}
		if formats := formatsOf(command); formats != nil && !slices.Contains(formats, string(o.Format)) {
			return runError{&pipeline.UsageError{Err: fmt.Errorf("--format: %s prints %s, not %s", command.Name(), english.WordSeries(formats, "or"), o.Format)}}
		}
		ctx := command.Context()
		if o.Verbose {
			ctx = verbose.To(ctx, command.ErrOrStderr())
		}
		if err := run(ctx, o, paths); err != nil {
			return runError{err}
		}
		return nil
	}
	return command
}

func (c *cli) checkCommand() *cobra.Command {
	return withOptions(&cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report what the locks and pins lack",
		Long:  "Report what the locks and pins lack. Nothing is written in the repository.\n" + pathHelp + exitHelp,
	}, c.check)
}

func (c *cli) fixCommand() *cobra.Command {
	return c.repairing(&cobra.Command{
		Use:     "fix [PATH...]",
		Short:   "Repair what can be repaired, and report what is left",
		Long:    "Repair what can be repaired in the working tree, and report what is left.\nA locked version that still fits never moves, unless you ask for it.\n" + pathHelp + exitHelp,
		Example: "  lock-guard fix\n  lock-guard fix --upgrade-provider hashicorp/aws@6.50.0\n  lock-guard fix --versions-from envs/staging envs/prod",
	})
}

func (c *cli) setCommand() *cobra.Command {
	return c.repairing(&cobra.Command{
		Use:   "set NAME[@VERSION][,...] [PATH...]",
		Short: "Move a provider, a module or the engine, with its constraints and locks",
		Long: "Move a provider, a module or the engine to a version. Each constraint that excludes it\n" +
			"is edited, and the locks follow. A root moves whole or not at all. If one cannot,\n" +
			"the others still move, each line that holds it is named, and the exit code is 1.\n" + pathHelp + exitHelp,
		Example: "  lock-guard set hashicorp/aws@6.50.0      # or @6, or no version for the newest\n  lock-guard set terraform-aws-modules/vpc/aws@6.0.1\n" +
			"  lock-guard set terraform@1.15.5\n  lock-guard set all --versions-from envs/staging envs/prod",
		Args: cobra.MinimumNArgs(1),
	})
}

// repairing makes a command run fix.
func (c *cli) repairing(command *cobra.Command) *cobra.Command {
	var dryRun bool
	withOptions(command, func(ctx context.Context, o options.Options, paths []string) error {
		return c.fix(ctx, o, paths, dryRun)
	})
	command.Flags().BoolVar(&dryRun, "dry-run", false, "Print the diff, and write nothing.")
	return command
}

func (c *cli) diffCommand() *cobra.Command {
	return withOptions(&cobra.Command{
		Use:   "diff [PATH...]",
		Short: "Show what a change does to providers and modules",
		Long: "Show what the working tree changes in providers and modules, since HEAD or --since.\n" +
			"It describes and does not judge: it downloads no provider, and exits 0 unless it is cut short.\n" + pathHelp,
	}, c.diff, "since", "globs", "engine", "offline", "cache-dir", "format", "config", "timeout", "verbose")
}

func (c *cli) rootsCommand() *cobra.Command {
	var all bool
	command := withOptions(&cobra.Command{
		Use:   "roots [PATH...]",
		Short: "List the roots, and why each counts as one",
		Long:  "List the roots: engine, kind, lock, and why each counts as a root. No host is asked.\n" + pathHelp,
	}, func(ctx context.Context, o options.Options, paths []string) error { return c.roots(ctx, o, paths, all) },
		"globs", "since", "engine", "config", "format", "timeout", "verbose")
	command.Flags().BoolVar(&all, "all", false, "Also list the folders that are not roots, and why.")
	return command
}

func (c *cli) statusCommand() *cobra.Command {
	var outdated bool
	command := withOptions(&cobra.Command{
		Use:   "status [PATH...]",
		Short: "Show which platforms each lock covers",
		Long:  "Show each root's providers, their locked versions and the platforms they cover.\nFindings do not fail it.\n" + pathHelp,
	}, func(ctx context.Context, o options.Options, paths []string) error {
		return c.status(ctx, o, paths, outdated)
	}, "globs", "platforms", "since", "engine", "verify", "config", "format", "verbose", "offline", "cache-dir", "mirror", "provider-installation", "timeout")
	command.Flags().BoolVar(&outdated, "outdated", false, "Also show the newest version that the constraints allow, and the newest of all.")
	return command
}

func (c *cli) whyCommand() *cobra.Command {
	return withOptions(&cobra.Command{
		Use:     "why NAME[@VERSION] [PATH...]",
		Short:   "Show which roots have a provider, module or engine, and what constrains it",
		Long:    "Show each root that has a provider, module or engine, its version there, and each\nconstraint with its line and the modules that lead to it. No provider is looked up.\n" + pathHelp,
		Example: "  lock-guard why hashicorp/aws\n  lock-guard why hashicorp/aws@5\n  lock-guard why terraform-aws-modules/vpc/aws envs/prod\n  lock-guard why terraform",
		Args:    cobra.MinimumNArgs(1),
	}, c.why, "globs", "engine", "offline", "cache-dir", "format", "config", "timeout", "verbose")
}

func (c *cli) rulesCommand() *cobra.Command {
	return withOptions(&cobra.Command{Use: "rules [ID]", Short: "List the rules, or explain one", Args: cobra.MaximumNArgs(1)}, c.rules, "format")
}

func (c *cli) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) { fmt.Fprintln(c.Stdout, "lock-guard", c.Version) },
	}
}

func (c *cli) actionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "action", Short: "Run as the GitHub Action, from INPUT_* variables and the event", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) {
			c.code = action.Run(command.Context(), action.Config{Env: c.Env, Stdout: c.Stdout, Stderr: c.Stderr, Version: c.Version})
		},
	}
}
