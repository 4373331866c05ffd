package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// sample is what one run took. Memory is that of the largest process.
type sample struct {
	wall, cpu           time.Duration
	memory, tempDisk    int64
	requests, downloads int64
}

func (b *bench) measure(ctx context.Context, t tool, e repository, cacheDir string) (s sample, err error) {
	home, err := os.MkdirTemp(b.scratch, "home-")
	if err != nil {
		return s, err
	}
	defer os.RemoveAll(home)
	temp := filepath.Join(home, "tmp")
	if err := os.Mkdir(temp, 0o755); err != nil {
		return s, err
	}
	args := slices.Clone(t.args)
	env := slices.Concat(b.registry.Environ(), t.env, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TMPDIR=" + temp, "TMP=" + temp})
	if t.cacheFlag != "" {
		args = append(args, t.cacheFlag, cacheDir)
	}
	if t.cacheVariable != "" {
		env = append(env, t.cacheVariable+"="+cacheDir)
	}
	dirs := []string{e.dir}
	if t.perRoot {
		dirs = e.roots
	}

	if t.prepare != nil {
		if err := t.prepare(); err != nil {
			return s, err
		}
	}
	b.registry.ResetRequests()
	peakDisk := watchDisk(temp)
	defer peakDisk()
	start := time.Now()
	var commands []*exec.Cmd
	for _, dir := range dirs {
		for _, each := range slices.DeleteFunc([][]string{t.first, args}, func(each []string) bool { return each == nil }) {
			command := exec.CommandContext(ctx, t.program, each...)
			command.Dir, command.Env = dir, env
			commands = append(commands, command)
		}
	}
	for _, command := range commands {
		if output, err := command.CombinedOutput(); err != nil {
			// A report ends with what failed.
			return s, fmt.Errorf("%s: %w\n%s", t.title, err, output[max(0, len(output)-2000):])
		}
		s.cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		s.memory = max(s.memory, peakMemory(command.ProcessState))
	}
	s.wall, s.tempDisk = time.Since(start), peakDisk()
	s.requests, s.downloads = int64(b.registry.Count()), int64(b.registry.Count(registrytest.Package))
	return s, nil
}

// watchDisk samples the size of dir until the function that returns its peak is called.
func watchDisk(dir string) func() int64 {
	stop, result := make(chan struct{}), make(chan int64)
	go func() {
		peak := int64(0)
		for {
			select {
			case <-stop:
				result <- peak
				return
			case <-time.After(25 * time.Millisecond):
				peak = max(peak, sizeOf(dir))
			}
		}
	}()
	return sync.OnceValue(func() int64 {
		close(stop)
		return <-result
	})
}

// sizeOf passes over what vanishes while it looks.
func sizeOf(dir string) (size int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error {
		if info != nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return nil
	})
	return size
}

// median takes the median of each figure by itself.
func (b *bench) median(title string, take func() (sample, error)) (sample, error) {
	samples := make([]sample, b.runs)
	for i := range samples {
		var err error
		if samples[i], err = take(); err != nil {
			return sample{}, err
		}
		fmt.Fprintf(b.log, "%s, run %d: %s\n", title, i+1, seconds(samples[i].wall))
	}
	return sample{
		wall:      middle(samples, func(s sample) time.Duration { return s.wall }),
		cpu:       middle(samples, func(s sample) time.Duration { return s.cpu }),
		memory:    middle(samples, func(s sample) int64 { return s.memory }),
		tempDisk:  middle(samples, func(s sample) int64 { return s.tempDisk }),
		requests:  middle(samples, func(s sample) int64 { return s.requests }),
		downloads: middle(samples, func(s sample) int64 { return s.downloads }),
	}, nil
}

func middle[T ~int64](samples []sample, figure func(sample) T) T {
	figures := make([]T, len(samples))
	for i, s := range samples {
		figures[i] = figure(s)
	}
	slices.Sort(figures)
	return (figures[(len(figures)-1)/2] + figures[len(figures)/2]) / 2
}

// warmRow times a tool after an untimed run has filled the caches.
func (b *bench) warmRow(ctx context.Context, t tool, e repository) (row, error) {
	take := func() (sample, error) { return b.measure(ctx, t, e, filepath.Join(b.scratch, "warm-cache")) }
	if _, err := take(); err != nil {
		return row{}, err
	}
	result, err := b.median(t.title, take)
	return row{t.title, result}, err
}

// warmRows is warmRow for lock-guard, and for the baseline if there is one.
func (b *bench) warmRows(ctx context.Context, own tool, e repository) (rows []row, err error) {
	for _, t := range b.available([]tool{own}) {
		timed, err := b.warmRow(ctx, t, e)
		if err != nil {
			return nil, err
		}
		rows = append(rows, timed)
	}
	return rows, nil
}

// measureCold is measure with an empty cache.
func (b *bench) measureCold(ctx context.Context, t tool, e repository) (sample, error) {
	cacheDir, err := os.MkdirTemp(b.scratch, "cache-")
	if err != nil {
		return sample{}, err
	}
	defer os.RemoveAll(cacheDir)
	return b.measure(ctx, t, e, cacheDir)
}
