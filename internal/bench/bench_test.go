package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// TestMain lets the test binary stand in for lock-guard, which spares a build.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "fix" {
		os.Exit(cli.Main(context.Background(), cli.Process{Args: os.Args[1:], Env: cli.Environment(os.Environ()), Stdout: os.Stdout, Stderr: os.Stderr}))
	}
	m.Run()
}

func TestAColdWorkloadRunsEndToEnd(t *testing.T) {
	prefix := t.TempDir()
	for _, name := range []string{"null", "random"} {
		dir := filepath.Join(prefix, "plugins", "registry.terraform.io", "hashicorp", name, "1.0.0", "linux_amd64")
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, "terraform-provider-"+name), []byte(name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	var report bytes.Buffer
	if err := run(t.Context(), []string{"-workloads=many", "-runs=1", "-peers=", "-binary", os.Args[0], "-providers", prefix, "-zips", t.TempDir()}, &report, io.Discard); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(report.String(), "| 22 | 8 |\n") {
		t.Errorf("42 roots should take 22 requests, 8 of them downloads:\n%s", &report)
	}
}

func TestOtherHashesFailARun(t *testing.T) {
	b := &bench{scratch: t.TempDir(), registry: registrytest.New(t)}
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "1.0.0"})
	want := sortedHashes(completeLock(null))
	for lock, passes := range map[string]bool{
		completeLock(null): true, "": false,
		strings.Replace(completeLock(null), string(null.H1("linux_arm64")), string(null.H1("windows_amd64")), 1): false,
	} {
		e, err := b.newRepository(t.Context(), 2, 0, lock, null)
		if err != nil {
			t.Fatal(err)
		}
		if err := e.checkHashes(want, false); (err == nil) != passes {
			t.Errorf("%q: %v", lock, err)
		}
	}
}

func TestEachFigureHasItsOwnMedian(t *testing.T) {
	samples := []sample{{wall: 9 * time.Second, memory: 2}, {wall: time.Second, memory: 1}, {wall: 2 * time.Second, memory: 7}}
	got, err := (&bench{runs: len(samples), log: io.Discard}).median("tool", func() (next sample, _ error) {
		next, samples = samples[0], samples[1:]
		return next, nil
	})
	if want := (sample{wall: 2 * time.Second, memory: 2}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}
