// Package cli is the command line: it reads the arguments, runs the pipeline and prints the report.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Process is what the operating system gives a program.
type Process struct {
	// Args are the arguments after the program's name.
	Args []string
	Env  map[string]string
	// Dir is the current folder; empty for that of this process.
	Dir string
	// Stderr may be written by several goroutines at once.
	Stdout, Stderr io.Writer
	// Version is set in a release's build.
	Version string
}

// Environment indexes variables as os.Environ gives them.
func Environment(variables []string) map[string]string {
	env := make(map[string]string, len(variables))
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
		if runtime.GOOS == "windows" {
			// Windows ignores the case of names, and spells PATH as Path.
			env[strings.ToUpper(name)] = value
		}
	}
	return env
}

// Main runs lock-guard and returns its exit code.
func Main(ctx context.Context, process Process) int {
	c := &cli{Process: process}
	c.Version = versionOf(process.Version)
	if err := c.execute(ctx); err != nil {
		c.printError(err)
		return int(pipeline.ExitCodeOf(err))
	}
	return int(c.code)
}

// cli is one run of the command line.
type cli struct {
	Process
	code verdict.ExitCode
	// location is known once the repository is open.
	location report.Location
}

func (c *cli) execute(ctx context.Context) (err error) {
	if c.Dir == "" {
		if c.Dir, err = os.Getwd(); err != nil {
			return &pipeline.UsageError{Err: fmt.Errorf("the current folder cannot be found: %w", err)}
		}
	}
	root := c.rootCommand()
	root.SetArgs(c.arguments())
	root.SetOut(c.Stdout)
	root.SetErr(c.Stderr)
	command, err := root.ExecuteContextC(ctx)
	if failed := (runError{}); errors.As(err, &failed) {
		return failed.error
	}
	if err != nil {
		return &pipeline.UsageError{Err: fmt.Errorf("%s; see `%s --help`", strings.Join(strings.Fields(err.Error()), " "), command.CommandPath())}
	}
	return nil
}

// arguments keeps a file whose name starts with a dash from being read as a flag. pre-commit passes such names as they are.
func (c *cli) arguments() []string {
	args := append([]string{}, c.Args...)
	if !pipeline.IsHook(c.Env) {
		return args
	}
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") {
			continue
		}
		if _, err := os.Lstat(filepath.Join(c.Dir, arg)); err == nil {
			args[i] = "./" + arg
		}
	}
	return args
}

// runError is an error of a command that was typed correctly. Any other error from cobra is about its arguments.
type runError struct{ error }

func (c *cli) printError(err error) {
	if joined, many := err.(interface{ Unwrap() []error }); many {
		for _, each := range joined.Unwrap() {
			c.printError(each)
		}
		return
	}
	fmt.Fprintln(c.Stderr, "lock-guard:", safetext.Inert(c.describe(err)))
}

// describe words an error so that the file which it is about opens from the current folder.
func (c *cli) describe(err error) string {
	var name string
	if problem, found := errors.AsType[*syntax.Problem](err); found {
		name = problem.Pos.File
	} else if unwritten, found := errors.AsType[*repo.WriteError](err); found {
		name = unwritten.Path
	}
	return strings.Replace(err.Error(), name, c.location.Path(name), 1)
}
