package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func largeProvider(ctx context.Context, b *bench) error {
	return b.coldFix(ctx, "One root", 1, realProvider{name: "aws", stripped: true})
}

func manyRoots(ctx context.Context, b *bench) error {
	return b.coldFix(ctx, "42 roots", 42, realProvider{name: "null"}, realProvider{name: "random"})
}

// coldFix has each tool fill empty locks, with nothing cached.
func (b *bench) coldFix(ctx context.Context, title string, roots int, providers ...realProvider) error {
	var (
		releases []*registrytest.Published
		names    []string
	)
	for _, p := range providers {
		release, err := b.publish(p)
		if err != nil {
			return err
		}
		name, err := describe(release)
		if err != nil {
			return err
		}
		releases, names = append(releases, release), append(names, name)
	}
	e, err := b.newRepository(ctx, roots, 0, "", releases...)
	if err != nil {
		return err
	}
	fmt.Fprintln(b.log, "computing the true hashes with the standard library")
	want := sortedHashes(completeLock(releases...))
	var rows []row
	for _, t := range b.available(b.lockingTools()) {
		result, err := b.fillLocks(ctx, t, e, want)
		if err != nil {
			return err
		}
		rows = append(rows, row{t.title, result})
	}
	b.printTable(title+", "+strings.Join(names, " and ")+", four platforms, nothing cached", rows,
		"Every run wrote the same hashes: those that the standard library computes.")
	return nil
}

// fillLocks times a tool from empty locks and an empty cache, and fails unless it writes the wanted hashes.
func (b *bench) fillLocks(ctx context.Context, t tool, e repository, want []string) (sample, error) {
	return b.median(t.title, func() (sample, error) {
		if err := e.emptyLocks(); err != nil {
			return sample{}, err
		}
		s, err := b.measureCold(ctx, t, e)
		if err == nil {
			err = e.checkHashes(want, t.omitsZH)
		}
		return s, err
	})
}

// warmCheck checks complete locks with a cache that an untimed run has filled.
func warmCheck(ctx context.Context, b *bench) error {
	const bytesPerRoot = 8000
	// Packages are never downloaded here, so tiny ones serve.
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	random := b.registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.7.2"})
	tools := b.available(b.checkingTools())
	var rows []row
	for _, size := range []struct {
		roots int
		label string
		tools []tool
	}{{1000, ", 1,000 roots", tools}, {10_000, ", 10,000 roots", b.available(b.checkingTools()[:1])}} {
		e, err := b.newRepository(ctx, size.roots, bytesPerRoot, completeLock(null, random), null, random)
		if err != nil {
			return err
		}
		for _, t := range size.tools {
			t.title += size.label
			measured, err := b.warmRow(ctx, t, e)
			if err != nil {
				return err
			}
			rows = append(rows, measured)
		}
	}
	b.printTable("A clean check of roots with 8 KB of HCL each, cache warm", rows, "")
	return nil
}

// diffOfBump moves one provider in every root, and times diff beside a warm check of the result.
func diffOfBump(ctx context.Context, b *bench) error {
	const roots, bytesPerRoot = 1000, 8000
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	older := b.registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.6.3"})
	newer := b.registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.7.2"})
	e, err := b.newRepository(ctx, roots, bytesPerRoot, completeLock(null, older), null, older)
	if err == nil {
		err = e.commit(ctx)
	}
	if err == nil {
		err = e.writeRoots(bytesPerRoot, completeLock(null, newer), null, newer)
	}
	if err != nil {
		return err
	}
	var rows []row
	for _, t := range []tool{b.checkingTools()[0], b.ownTool("`lock-guard diff`", "diff")} {
		measured, err := b.warmRow(ctx, t, e)
		if err != nil {
			return err
		}
		rows = append(rows, measured)
	}
	b.printTable("One provider bumped in each of 1,000 roots, cache warm", rows, "")
	return nil
}

// moveOneProvider times the same move in one root and in 1,000, with and without Windows. In one root it costs little but its downloads.
func moveOneProvider(ctx context.Context, b *bench) error {
	const bytesPerRoot = 8000
	newer, err := b.publish(realProvider{name: "null"}, "windows_amd64")
	if err != nil {
		return err
	}
	withWindows := append(platforms(), "windows_amd64")
	older, other := b.publishTiny("hashicorp/null"), b.publishTiny("hashicorp/random")
	anyNull := &registrytest.Published{Release: registrytest.Release{Source: older.Source, Version: ">= 0.1.0"}}
	named := []string{"--platforms", strings.Join(platforms(), ",")}
	var rows []row
	for _, c := range []struct {
		roots         int
		label         string
		flags, locked []string
	}{
		{1, "`platforms` set", named, platforms()},
		{1, "no Windows", nil, platforms()},
		{1, "Windows kept", nil, withWindows},
		{1000, "`platforms` set", named, platforms()},
		{1000, "Windows kept", nil, withWindows},
	} {
		e, err := b.newRepository(ctx, c.roots, bytesPerRoot, lockFor(c.locked, older, other), anyNull, other)
		if err != nil {
			return err
		}
		title := "`lock-guard fix --upgrade-provider`, " + english.Plural(c.roots, "root", "") + ", " + c.label
		move := b.ownTool(title, append([]string{"fix", "--upgrade-provider", "hashicorp/null@" + newer.Version}, c.flags...)...)
		result, err := b.timeMove(ctx, move, e, lockFor(c.locked, newer, other))
		if err != nil {
			return err
		}
		rows = append(rows, row{move.title, result})
	}
	b.printTable("One provider of two moved to null "+newer.Version+", four platforms, nothing cached", rows, "")
	return nil
}

// publishTiny publishes a version 0.1.0 for as many platforms as real providers have.
func (b *bench) publishTiny(source string) *registrytest.Published {
	others := []string{"windows_amd64", "freebsd_386", "freebsd_amd64", "freebsd_arm", "linux_386", "linux_arm", "windows_386"}
	return b.registry.Publish(registrytest.Release{Source: source, Version: "0.1.0", Platforms: slices.Concat(platforms(), others)})
}

// timeMove times a tool from the files in git's index and an empty cache, and fails unless every lock ends with the hashes of one.
func (b *bench) timeMove(ctx context.Context, t tool, e repository, lock string) (sample, error) {
	return b.median(t.title, func() (sample, error) {
		if err := e.git(ctx, "checkout", "--quiet", "--", "."); err != nil {
			return sample{}, err
		}
		s, err := b.measureCold(ctx, t, e)
		return s, errors.Join(err, e.checkHashes(sortedHashes(lock), false))
	})
}

// setEverywhere moves an exact pin, and its lock entry, in 1,000 roots.
func setEverywhere(ctx context.Context, b *bench) error {
	const roots, bytesPerRoot = 1000, 8000
	newer, err := b.publish(realProvider{name: "null"})
	if err != nil {
		return err
	}
	older, other := b.publishTiny("hashicorp/null"), b.publishTiny("hashicorp/random")
	peer := b.lockingTools()[1]
	peer.title, peer.first = "`tfupdate provider`, then `tfupdate lock`", []string{"provider", "--recursive", "--version=" + newer.Version, "null", "."}
	// The baseline may have no such command.
	tools := slices.DeleteFunc(b.available([]tool{b.ownTool("`lock-guard set`", "set", "hashicorp/null@"+newer.Version), peer}), func(t tool) bool { return t.program == b.baseline })
	var rows []row
	for _, t := range tools {
		lock := completeLock(older, other)
		if t.peer != "" {
			// It knows an entry by the host that it is told to ask.
			lock = strings.ReplaceAll(lock, "registry.terraform.io", "127.0.0.1")
		}
		e, err := b.newRepository(ctx, roots, bytesPerRoot, lock, older, other)
		if err != nil {
			return err
		}
		result, err := b.timeMove(ctx, t, e, completeLock(newer, other))
		if err != nil {
			return err
		}
		rows = append(rows, row{t.title, result})
	}
	b.printTable("An exact pin moved to null "+newer.Version+" in 1,000 roots, four platforms, nothing cached", rows, "")
	return nil
}
