//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory returns a finished process's largest resident size in bytes.
// Linux never reports less than that of the parent when it started the process.
func peakMemory(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	peak := int64(usage.Maxrss) //nolint:unconvert // It is narrower on 32-bit systems.
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
