// Command lock-guard checks and repairs the provider locks of Terraform and OpenTofu roots.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/org/lock-guard/internal/cli"
)

// version is set in a release's commit, and by the build of its image, which comes before that commit.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal ends the run with a report. A second one kills it.
	context.AfterFunc(ctx, stop)
	os.Exit(cli.Main(ctx, cli.Process{
		Args: os.Args[1:], Env: cli.Environment(os.Environ()), Stdout: os.Stdout, Stderr: os.Stderr, Version: version,
	}))
}
