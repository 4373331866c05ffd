// Command bench times lock-guard beside the peers that are on PATH, against a
// loopback registry that serves real provider binaries, and prints Markdown.
// docs/performance.md describes the workloads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const (
	latency        = 30 * time.Millisecond
	bytesPerSecond = 100_000_000
)

// bench is one invocation.
type bench struct {
	runs      int
	workloads []string
	peers     []string
	// pluginDirs hold the real providers, and zipDir the zips built from them.
	pluginDirs []string
	zipDir     string
	// baseline, if set, is another lock-guard to time beside this one.
	lockGuard, baseline string

	scratch  string
	registry *registrytest.Server
	out, log io.Writer
	// absent has the remarks on missing peers for the next table.
	absent []string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, log io.Writer) error {
	b, err := parseFlags(args, log)
	if err != nil {
		return err
	}
	b.out, b.log = out, log
	if b.scratch, err = os.MkdirTemp("", "lock-guard-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.registry, err = registrytest.Start(b.scratch); err != nil {
		return err
	}
	defer b.registry.Close()
	b.registry.Throttle(latency, bytesPerSecond)
	if b.lockGuard == "" {
		if err := b.build(ctx); err != nil {
			return err
		}
	}
	b.printHeading(ctx)
	for _, name := range b.workloads {
		if err := workloads()[name](ctx, b); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func workloads() map[string]func(context.Context, *bench) error {
	return map[string]func(context.Context, *bench) error{
		"large": largeProvider, "many": manyRoots, "warm": warmCheck, "diff": diffOfBump, "move": moveOneProvider, "modules": lockedModules,
		"since": sinceOneFile, "network": companyNetwork, "pull": pullRequest, "terragrunt": sharedYAML, "linked": linkedLock, "blocks": manyBlocks,
		"stack": stackUnits, "set": setEverywhere, "unit": sinceAmongUnits,
		"waits": bumpThroughAction, "sums": lockedModuleBump, "tags": manyTags, "publisher": newPublisher,
	}
}

func parseFlags(args []string, log io.Writer) (*bench, error) {
	userCache, _ := os.UserCacheDir()
	b := &bench{}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(log)
	flags.IntVar(&b.runs, "runs", 3, "runs of each tool, of which the median counts")
	flags.StringVar(&b.zipDir, "zips", filepath.Join(userCache, "lock-guard-bench"), "`folder` that keeps the built zips between invocations")
	flags.StringVar(&b.lockGuard, "binary", "", "lock-guard `program` to time (default: built from this checkout)")
	flags.StringVar(&b.baseline, "baseline", "", "another lock-guard `program`, such as an earlier release, to time beside it")
	all := strings.Join(slices.Sorted(maps.Keys(workloads())), ",")
	selected := flags.String("workloads", all, "workloads to run")
	peers := flags.String("peers", "tfupdate,terraform,terraform-cached,tflint,terraform-fmt", "peers to run where they are on PATH; empty for none")
	prefixes := flags.String("providers", os.Getenv("CONDA_PREFIX"), "conda `prefixes` that hold the aws, null and random providers")
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) }
	b.workloads, b.peers = split(*selected), split(*peers)
	for _, prefix := range split(*prefixes) {
		b.pluginDirs = append(b.pluginDirs, filepath.Join(prefix, "plugins"))
	}
	if slices.ContainsFunc(b.workloads, func(name string) bool { return workloads()[name] == nil }) {
		return nil, fmt.Errorf("-workloads takes %s, not %q", all, *selected)
	}
	if b.runs < 1 {
		return nil, errors.New("-runs must be at least 1")
	}
	var err error
	for _, program := range []*string{&b.lockGuard, &b.baseline} {
		if *program != "" && err == nil {
			*program, err = filepath.Abs(*program)
		}
	}
	return b, err
}

func (b *bench) build(ctx context.Context) error {
	fmt.Fprintln(b.log, "building lock-guard")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.scratch+string(filepath.Separator), "github.com/org/lock-guard")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	build.Stderr = b.log
	b.lockGuard = filepath.Join(b.scratch, "lock-guard")
	return build.Run()
}
