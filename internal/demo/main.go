// Command demo shows the check of a bump, fix and a clean check on a copy of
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
	"strings"

	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/cli"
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
	if err := copyExample(repository); err != nil {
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
	if err := commitOlderLock(ctx, repository, env); err != nil {
		return err
	}
	for _, step := range []struct {
		command string
		want    verdict.ExitCode
	}{{"check --since HEAD", verdict.Findings}, {"fix", verdict.Pass}, {"check", verdict.Pass}} {
		fmt.Fprintln(out, "$ lock-guard", step.command)
		code := cli.Main(ctx, cli.Process{Args: strings.Fields(step.command), Env: env, Dir: repository, Stdout: out, Stderr: out})
		if code != int(step.want) {
			return fmt.Errorf("%s ended with %d, not %d", step.command, code, step.want)
		}
		fmt.Fprintf(out, "(exit code %d)\n\n", code)
	}
	return nil
}

// copyExample copies the example, which it finds beside this source file.
func copyExample(dir string) error {
	example := filepath.Join("testdata", "example")
	if _, source, _, known := runtime.Caller(0); known && filepath.IsAbs(source) {
		example = filepath.Join(filepath.Dir(source), "..", "..", example)
	}
	if err := os.CopyFS(dir, os.DirFS(example)); err != nil {
		return fmt.Errorf("cannot copy %s; run the demo from the top of a clone: %w", example, err)
	}
	return nil
}

// commitOlderLock commits a complete lock of older versions for prod, so that the example's own lock is a bump made on a Mac.
func commitOlderLock(ctx context.Context, dir string, env map[string]string) error {
	const older = `provider "registry.terraform.io/hashicorp/null" { version = "3.2.3" }
provider "registry.terraform.io/hashicorp/random" { version = "3.7.1" }
`
	name := filepath.Join(dir, "envs", "prod", ".terraform.lock.hcl")
	bumped, err := os.ReadFile(name)
	if err == nil {
		err = os.WriteFile(name, []byte(older), 0o644)
	}
	if err != nil {
		return err
	}
	if code := cli.Main(ctx, cli.Process{Args: []string{"fix", "envs/prod"}, Env: env, Dir: dir, Stdout: io.Discard, Stderr: io.Discard}); code != 0 {
		return fmt.Errorf("the older lock could not be made: fix ended with %d", code)
	}
	for _, args := range [][]string{{"init", "--quiet", "--template="}, {"add", "--all", "--force"}, {"commit", "--quiet", "--message=Base"}} {
		git := exec.CommandContext(ctx, "git", append([]string{"-C", dir, "-c", "user.name=demo", "-c", "user.email=demo@example.test"}, args...)...)
		git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
		if output, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %s: %w: %s", args[0], err, output)
		}
	}
	return os.WriteFile(name, bumped, 0o644)
}

func publishExampleProviders(registry *registrytest.Server) {
	for _, version := range []string{"3.2.3", "3.2.4"} {
		registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: version})
	}
	for _, version := range []string{"3.6.3", "3.7.1", "3.7.2"} {
		registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: version})
	}
}
