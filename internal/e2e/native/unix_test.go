//go:build unix

package native

import (
	"bufio"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// The runner signals the script alone. The log is a file, so that it holds just what was written when the script ended.
func TestASignalReachesTheBinaryAndItsReportIsAwaited(t *testing.T) {
	for signal, want := range map[syscall.Signal]struct {
		code   int
		report string
	}{
		syscall.SIGINT:  {3, "reported after interrupt\n"},
		syscall.SIGTERM: {3, "reported after terminated\n"},
		syscall.SIGHUP:  {128 + int(syscall.SIGHUP), ""},
	} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newStep(t)
			s.env["WAIT"], s.env["CODE"] = "1", "3"
			log, err := os.Create(s.action.Path("log"))
			if err != nil {
				t.Fatal(err)
			}
			defer log.Close()
			cmd := s.command("main.mjs")
			cmd.Stderr = log
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			waitFor(stdout, started)
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			err = cmd.Wait()
			if report := testkit.ReadFile(t, log.Name()); cmd.ProcessState.ExitCode() != want.code || report != want.report {
				t.Errorf("%v with %q, want %v", err, report, want)
			}
		})
	}
}

func waitFor(output io.Reader, text string) {
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return
		}
	}
}

func TestACachedBinaryThatCannotBeRunIsReplaced(t *testing.T) {
	s := newStep(t)
	s.runs()
	if err := os.Chmod(s.cached(), 0o644); err != nil {
		t.Fatal(err)
	}
	s.runs()
}
