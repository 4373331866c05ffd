package enginetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

// built is kept in memory, since no test outlives the others to remove a shared file.
var built = sync.OnceValues(func() ([]byte, error) { return Build("github.com/org/lock-guard") })

// Build returns the executable that go build makes of its arguments.
func Build(args ...string) ([]byte, error) {
	dir, err := os.MkdirTemp("", "lock-guard-build")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "program")
	if output, err := exec.CommandContext(context.Background(), "go", append([]string{"build", "-o", path}, args...)...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	return os.ReadFile(path)
}

// Binary returns the path of a copy of lock-guard, which is built once for each test process.
func Binary(t testing.TB) string {
	t.Helper()
	executable, err := built()
	if err != nil {
		t.Fatal(err)
	}
	// Windows needs the extension, and the others do not mind it.
	path := filepath.Join(t.TempDir(), "lock-guard.exe")
	WriteProgram(t, path, executable)
	return path
}

// WriteProgram writes a file that the test is going to run.
func WriteProgram(t testing.TB, path string, content []byte) {
	t.Helper()
	// A process forked meanwhile would hold the file open, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, content, 0o755); err != nil {
		t.Fatal(err)
	}
}
