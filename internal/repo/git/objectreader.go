package git

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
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
	content, _, err := o.ReadUpTo(id, math.MaxInt64)
	return content, err
}

// ReadUpTo returns an object's size, and its content unless the size is over limit.
func (o *Objects) ReadUpTo(id ObjectID, limit int64) (content []byte, size int64, err error) {
	stream, err := o.open(id)
	if err != nil {
		return nil, 0, err
	}
	if size = stream.rest.N; size <= limit {
		content = make([]byte, size)
		_, err = io.ReadFull(stream, content)
	}
	if err = cmp.Or(stream.Close(), err); err != nil {
		return nil, 0, err
	}
	return content, size, nil
}

// Open returns an object's content as a stream. Every other read waits until it is closed.
func (o *Objects) Open(id ObjectID) (io.ReadCloser, error) {
	stream, err := o.open(id)
	if err != nil {
		return nil, err
	}
	return stream, nil
}

func (o *Objects) open(id ObjectID) (*objectStream, error) {
	o.mu.Lock()
	err := o.failed
	if err == nil {
		var size int64
		if size, err = o.request(id); err == nil {
			return &objectStream{objects: o, rest: io.LimitedReader{R: o.output, N: size}}, nil
		}
		if !errors.Is(err, ErrMissingObject) {
			err = o.fail(err)
		}
	}
	o.mu.Unlock()
	return nil, err
}

func (o *Objects) fail(cause error) error {
	o.failed = fmt.Errorf("git cat-file: %w", cause)
	return o.failed
}

// request asks git for an object, and returns the size of the content that follows.
func (o *Objects) request(id ObjectID) (int64, error) {
	if o.cmd.Process == nil {
		if err := o.start(); err != nil {
			return 0, err
		}
	}
	if _, err := io.WriteString(o.input, string(id)+"\n"); err != nil {
		return 0, err
	}
	header, err := o.output.ReadString('\n')
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return 0, ErrMissingObject
	}
	size, err := strconv.ParseUint(fields[2], 10, 30)
	if errors.Is(err, strconv.ErrRange) {
		err = errors.New("a file is over the limit of 1024 MiB")
	}
	return int64(size), err
}

// objectStream is one object in git's output. It holds the lock of its Objects until it is closed.
type objectStream struct {
	objects *Objects
	rest    io.LimitedReader
	closed  bool
}

func (s *objectStream) Read(p []byte) (int, error) {
	if s.closed {
		return 0, fs.ErrClosed
	}
	count, err := s.rest.Read(p)
	if errors.Is(err, io.EOF) && s.rest.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return count, err
}

// Close skips what was not read, and the newline that follows the object.
func (s *objectStream) Close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	defer s.objects.mu.Unlock()
	if _, err := s.objects.output.Discard(int(s.rest.N) + 1); err != nil {
		return s.objects.fail(err)
	}
	return nil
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
