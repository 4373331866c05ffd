// Package enginetest gives tests the real programs that they compare against.
package enginetest

import (
	"os"
	"os/exec"
	"testing"
)

// StrictVariable turns a missing program from a skip into a failure, when it is 1.
const StrictVariable = "LOCK_GUARD_TEST_STRICT"

// Program returns the path of a program on PATH. Without it, the test is
// skipped, or fails if StrictVariable is set.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, name+" is not on PATH")
	}
	return path
}

func missing(t testing.TB, cause string) {
	t.Helper()
	if os.Getenv(StrictVariable) == "1" {
		t.Fatalf("%s, and %s=1 forbids skipping", cause, StrictVariable)
	}
	t.Skip(cause)
}
