// Package git runs the git program, and is the only package that does. Whatever a repository's
// own settings say, git runs no hook, monitor or filter, shows no prompt and takes no optional lock.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/verbose"
)

// Program is the git program with the environment that it may see.
type Program struct {
	path string
	env  map[string]string
}

// setting is a configuration value that outranks those of every file.
type setting struct{ key, value string }

// command is one run of git. It may use no transport unless env has GIT_ALLOW_PROTOCOL.
type command struct {
	dir      string
	args     []string
	env      map[string]string
	settings []setting
	stdin    string
	// secrets are kept out of errors.
	secrets []string
	// loggedArgs stand in for args in the log, if those may hold credentials.
	loggedArgs []string
}

// startLog begins to time a command. The function that it returns logs the command
// after it has ended, without its settings and environment, which may hold a token.
func (c command) startLog(ctx context.Context) func(*exec.Cmd) {
	end, args := verbose.Start(ctx, "git"), c.args
	if c.loggedArgs != nil {
		args = c.loggedArgs
	}
	return func(cmd *exec.Cmd) {
		end(slog.String("args", strings.Join(args, " ")), slog.Int("exit", cmd.ProcessState.ExitCode()))
	}
}

func (p *Program) prepare(ctx context.Context, c command) *exec.Cmd {
	env := maps.Clone(p.env)
	maps.Copy(env, map[string]string{
		"LC_ALL":                 "C",
		"GIT_TERMINAL_PROMPT":    "0",
		"GIT_ASKPASS":            "",
		"GCM_INTERACTIVE":        "never",
		"SSH_ASKPASS_REQUIRE":    "never",
		"GIT_OPTIONAL_LOCKS":     "0",
		"GIT_NO_LAZY_FETCH":      "1",
		"GIT_NO_REPLACE_OBJECTS": "1",
		"GIT_ALLOW_PROTOCOL":     "none",
	})
	maps.Copy(env, c.env)
	addSettings(env, c.settings)

	// These are arguments, which every version of git heeds. An empty monitor is off in all of them.
	args := []string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(ctx, p.path, append(args, c.args...)...)
	if cmd.Dir = c.dir; c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.WaitDelay = time.Second
	detach(cmd)
	return cmd
}

// maxOutput bounds what is kept of a listing; a million files need about half of it.
const maxOutput = 256 << 20

// run returns git's output, also when it fails. The error is an *Error or the context's cause.
func (p *Program) run(ctx context.Context, c command) (string, error) {
	var out strings.Builder
	err := p.stream(ctx, c, func(data []byte) error {
		out.Write(data)
		return nil
	})
	return out.String(), err
}

// eachRecord passes on each record of an output whose records end in a NUL, as it comes. use must not keep the slice.
func (p *Program) eachRecord(ctx context.Context, c command, use func(record []byte) error) error {
	var pending []byte
	return p.stream(ctx, c, func(data []byte) error {
		pending = append(pending, data...)
		rest := pending
		for end := bytes.IndexByte(rest, 0); end >= 0; end = bytes.IndexByte(rest, 0) {
			if err := use(rest[:end]); err != nil {
				return fmt.Errorf("cannot read its output: %w", err)
			}
			rest = rest[end+1:]
		}
		pending = append(pending[:0], rest...)
		return nil
	})
}

// stream passes git's output to use, whose first error ends the command.
func (p *Program) stream(ctx context.Context, c command, use func(data []byte) error) error {
	runCtx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &output{use: use, stop: stop}, &boundedBuffer{room: 64 << 10}
	cmd := p.prepare(runCtx, c)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	log := c.startLog(ctx)
	err := cmd.Run()
	log(cmd)
	switch {
	case stdout.err != nil:
		return &Error{Command: c.args[0], ExitCode: -1, Message: stdout.err.Error()}
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // A shared SSH connection may outlive git and hold its pipes.
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return newError(c, err, stderr.kept.String())
}

// output passes on what git prints, and stops git at the limit or the first error.
type output struct {
	use  func(data []byte) error
	stop func()
	size int
	err  error
}

func (o *output) Write(data []byte) (int, error) {
	if o.size += len(data); o.size > maxOutput {
		o.err = fmt.Errorf("its output is over the limit of %d MiB", maxOutput>>20)
	} else {
		o.err = o.use(data)
	}
	if o.err != nil {
		o.stop()
	}
	return len(data), o.err
}

// boundedBuffer drops what does not fit.
type boundedBuffer struct {
	kept bytes.Buffer
	room int
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	if b.room -= len(data); b.room >= 0 {
		b.kept.Write(data)
	}
	return len(data), nil
}

// records splits output whose records end in a NUL.
func records(output string) []string {
	if output == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(output, "\x00"), "\x00")
}
