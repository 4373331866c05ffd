// Command demo shows check, fix and a clean check on a copy of
// testdata/example, against a registry on loopback. It uses no network.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) (err error) {
	temp, err := os.MkdirTemp("", "lock-guard-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(temp)) }()

	repository := filepath.Join(temp, "example")
	if err := copyExample(ctx, repository); err != nil {
		return err
	}
	registry, err := registrytest.Start(temp)
	if err != nil {
		return err
	}
	defer registry.Close()
	publishExampleProviders(registry)

	env := registry.Env()
	env["XDG_CACHE_HOME"] = filepath.Join(temp, "cache")
	for _, name := range []string{"PATH", "SYSTEMROOT", "TERM", "NO_COLOR"} {
		env[name] = os.Getenv(name)
	}
	for _, step := range []struct {
		command string
		want    pipeline.ExitCode
	}{{"check", pipeline.Findings}, {"fix", pipeline.Pass}, {"check", pipeline.Pass}} {
		fmt.Fprintln(out, "$ lock-guard", step.command)
		code := cli.Main(ctx, cli.Process{Args: []string{step.command}, Env: env, Dir: repository, Stdout: out, Stderr: out})
		if code != int(step.want) {
			return fmt.Errorf("%s ended with %d, not %d", step.command, code, step.want)
		}
		fmt.Fprintf(out, "(exit code %d)\n\n", code)
	}
	return nil
}

// copyExample makes a git repository of the example, which it finds beside this source file.
func copyExample(ctx context.Context, dir string) error {
	example := filepath.Join("testdata", "example")
	if _, source, _, known := runtime.Caller(0); known && filepath.IsAbs(source) {
		example = filepath.Join(filepath.Dir(source), "..", "..", example)
	}
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		return fmt.Errorf("cannot copy %s; run the demo from the top of a clone: %w", example, err)
	}
	if output, err := exec.CommandContext(ctx, "git", "init", "--quiet", dir).CombinedOutput(); err != nil {
		return fmt.Errorf("git init: %w: %s", err, output)
	}
	return nil
}

func publishExampleProviders(registry *registrytest.Server) {
	registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	for _, version := range []string{"3.6.3", "3.7.2"} {
		registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: version})
	}
}
