package publish_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binary is the path of lock-guard, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "lock-guard-binary-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "lock-guard.exe")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, projectTop).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building lock-guard: %v\n%s", err, out))
	}
	m.Run()
}
