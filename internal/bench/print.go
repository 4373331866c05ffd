package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"
)

type row struct {
	title string
	sample
}

var (
	cpuModel      = regexp.MustCompile(`(?m)^model name\s*: (.+)$`)
	versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)
)

func (b *bench) printHeading(ctx context.Context) {
	machine := fmt.Sprintf("%d cores", runtime.NumCPU())
	cpuInfo, _ := os.ReadFile("/proc/cpuinfo")
	if model := cpuModel.FindSubmatch(cpuInfo); model != nil {
		machine += " of " + string(model[1])
	}
	parts := []string{machine, runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	for _, program := range []string{"terraform", "tfupdate", "tflint"} {
		command := exec.CommandContext(ctx, program, "--version")
		command.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1", "TFLINT_DISABLE_VERSION_CHECK=1")
		if output, err := command.CombinedOutput(); err == nil {
			parts = append(parts, program+" "+string(versionNumber.Find(output)))
		}
	}
	fmt.Fprintf(b.out, "%s.\nThe registry runs on the same cores, with %s a reply and %s/s a download. Medians of %d.\n",
		strings.Join(parts, ", "), latency, megabytes(bytesPerSecond), b.runs)
}

// printTable gives each row's time also as a multiple of the first row's.
func (b *bench) printTable(title string, rows []row, remark string) {
	fmt.Fprintf(b.out, "\n### %s\n\n", title)
	fmt.Fprintln(b.out, "| Tool | Time | Ratio | CPU | Peak memory | Peak temporary disk | Requests | Downloads |")
	fmt.Fprintln(b.out, "|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, r := range rows {
		fmt.Fprintf(b.out, "| %s | %s | %.1fx | %s | %s | %s | %d | %d |\n", r.title, seconds(r.wall), float64(r.wall)/float64(rows[0].wall),
			seconds(r.cpu), megabytes(r.memory), megabytes(r.tempDisk), r.requests, r.downloads)
	}
	if remarks := strings.TrimSpace(remark + "\n" + strings.Join(b.absent, "\n")); remarks != "" {
		fmt.Fprintf(b.out, "\n%s\n", remarks)
	}
	b.absent = nil
}

func seconds(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func megabytes(bytes int64) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }
