package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
)

// IgnoreMatch is the line of an ignore file that decides about a path.
type IgnoreMatch struct {
	// Source is the file as git names it.
	Source  string
	Line    int
	Pattern string
}

// IgnoreChecker asks one git process, started at the first question, which paths are ignored. It is safe for concurrent use.
type IgnoreChecker struct {
	program *Program
	command command

	mu sync.Mutex
	// These are set while git runs. stop ends it, and returns its error.
	input  io.Writer
	output *bufio.Reader
	kill   context.CancelFunc
	stop   func(cause error) error
}

// IgnoreChecker goes by the .gitignore files under tree and the user's own. Git may not read a file again once it has. The caller must Close it.
func (c *Checkout) IgnoreChecker(tree string) *IgnoreChecker {
	check := c.command("check-ignore", "-z", "--stdin", "--no-index", "--verbose", "--non-matching")
	check.dir, check.env["GIT_WORK_TREE"], check.env["GIT_FLUSH"] = tree, tree, "1"
	return &IgnoreChecker{program: c.program, command: check}
}

// Ignored returns the rule for each of paths that is ignored, tracked or not. No folder of a path may be a link.
func (c *IgnoreChecker) Ignored(ctx context.Context, paths []string) (map[string]IgnoreMatch, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err := c.start(ctx); err != nil {
		return nil, err
	}
	var questions strings.Builder
	for _, path := range paths {
		// The prefix keeps a leading colon from being read as pathspec magic.
		questions.WriteString("./" + path + "\x00")
	}
	spare := context.AfterFunc(ctx, c.kill)
	// Git answers while it reads. If the write fails, so does reading the answers.
	go func(input io.Writer) { _, _ = io.WriteString(input, questions.String()) }(c.input)
	matches, err := readMatches(c.output, paths)
	if spared := spare(); err != nil || !spared {
		err = c.stop(cmp.Or(err, context.Cause(ctx)))
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return matches, nil
}

func readMatches(output *bufio.Reader, paths []string) (map[string]IgnoreMatch, error) {
	matches := map[string]IgnoreMatch{}
	for _, path := range paths {
		var fields [4]string
		for i := range fields {
			field, err := output.ReadString(0)
			if err != nil {
				return nil, err
			}
			fields[i] = strings.TrimSuffix(field, "\x00")
		}
		source, number, pattern := fields[0], fields[1], fields[2]
		if line, err := strconv.Atoi(number); err == nil && !strings.HasPrefix(pattern, "!") {
			matches[path] = IgnoreMatch{Source: source, Line: line, Pattern: pattern}
		}
	}
	return matches, nil
}

func (c *IgnoreChecker) start(ctx context.Context) error {
	if c.stop != nil {
		return nil
	}
	running, kill := context.WithCancel(context.WithoutCancel(ctx))
	cmd, stderr, log := c.program.prepare(running, c.command), &boundedBuffer{room: 64 << 10}, c.command.startLog(ctx)
	cmd.Stderr = stderr
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		kill()
		return newError(c.command, err, "")
	}
	c.input, c.output, c.kill = input, bufio.NewReader(output), kill
	c.stop = func(cause error) error {
		defer kill()
		_ = input.Close()
		err := cmd.Wait()
		log(cmd)
		c.stop = nil
		return newError(c.command, cmp.Or(err, cause), stderr.kept.String())
	}
	return nil
}

// Close ends the process.
func (c *IgnoreChecker) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stop != nil {
		// Every question has had its answer, so git's exit code does not matter.
		_ = c.stop(io.EOF)
	}
}
