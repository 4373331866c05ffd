package git

import (
	"os/exec"
	"syscall"
)

// detach keeps git away from our console, so that ssh cannot ask on it.
func detach(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
