package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/org/lock-guard/internal/repo/treefs"
)

// ErrMissingObject is returned for an object that a partial or shallow clone left out.
var ErrMissingObject = errors.New("this clone does not have its content")

// Objects reads a store's objects through one git process, started at the first read.
// It is safe for concurrent use.
type Objects struct {
	mu     sync.Mutex
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
	// failed ends all reading, since the place in git's output is lost.
	failed error
	log    func(*exec.Cmd)
}

// Objects returns a reader that works until it is closed or ctx ends.
func (s *Store) Objects(ctx context.Context) *Objects {
	batch := s.command("cat-file", "--batch")
	return &Objects{cmd: s.program.prepare(ctx, batch), log: batch.startLog(ctx)}
}

// Read returns an object's content. The caller has checked its size.
func (o *Objects) Read(id ObjectID) ([]byte, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.failed != nil {
		return nil, o.failed
	}
	content, err := o.read(id)
	if err != nil && !errors.Is(err, ErrMissingObject) {
		o.failed = fmt.Errorf("git cat-file: %w", err)
		return nil, o.failed
	}
	return content, err
}

func (o *Objects) read(id ObjectID) ([]byte, error) {
	if o.cmd.Process == nil {
		if err := o.start(); err != nil {
			return nil, err
		}
	}
	if _, err := io.WriteString(o.input, string(id)+"\n"); err != nil {
		return nil, err
	}
	header, err := o.output.ReadString('\n')
	if err != nil {
		return nil, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return nil, ErrMissingObject
	}
	size, err := strconv.ParseUint(fields[2], 10, 30)
	if err != nil {
		return nil, err
	}
	content := make([]byte, size+1) // A newline follows.
	if _, err := io.ReadFull(o.output, content); err != nil {
		return nil, err
	}
	return content[:size], nil
}

func (o *Objects) start() error {
	input, err := o.cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	o.input, o.output = input, bufio.NewReaderSize(output, 64<<10)
	return o.cmd.Start()
}

// Close ends the process. Later reads fail.
func (o *Objects) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cmd.Process != nil && o.cmd.ProcessState == nil {
		// Every read has had its answer or its error, so git's exit code does not matter.
		_ = o.input.Close()
		_, _ = io.Copy(io.Discard, o.output)
		_ = o.cmd.Wait()
		o.log(o.cmd)
	}
	o.failed = errors.New("the repository is closed")
}

// Item returns a file or link of a tree, to be read when it is needed.
func (o *Objects) Item(entry TreeEntry) treefs.Item {
	item := treefs.Item{Mode: 0o644, Size: max(entry.Size, 0), Content: func() ([]byte, error) { return o.Read(entry.ID) }}
	switch entry.Mode {
	case Executable:
		item.Mode = 0o755
	case Symlink:
		item.Mode = fs.ModeSymlink | 0o777
	}
	return item
}
