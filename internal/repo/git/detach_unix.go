//go:build unix

package git

import (
	"os/exec"
	"syscall"
)

// detach gives git a session of its own. There ssh has no terminal to ask on,
// and cancelling ends git's transport with it.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
