package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// sinceOneFile times the check of a change to one file, among many roots and among many unrelated files.
func sinceOneFile(ctx context.Context, b *bench) error {
	// Packages are never downloaded here, so tiny ones serve. They have as many hashes as real ones.
	published := append(platforms(), "freebsd_386", "freebsd_amd64", "freebsd_arm", "linux_386", "linux_arm", "windows_386", "windows_amd64")
	var providers []*registrytest.Published
	for _, name := range []string{"archive", "local", "null", "random", "tls"} {
		providers = append(providers, b.registry.Publish(registrytest.Release{Source: "hashicorp/" + name, Version: "4.1.0", Platforms: published}))
	}
	newer := b.registry.Publish(registrytest.Release{Source: "hashicorp/tls", Version: "4.2.0", Platforms: published})
	if err := b.sinceAmongRoots(ctx, providers, newer); err != nil {
		return err
	}
	return b.sinceAmongFiles(ctx, providers)
}

// sinceAmongRoots edits a resource of one root, and then moves the last of its providers to newer.
func (b *bench) sinceAmongRoots(ctx context.Context, providers []*registrytest.Published, newer *registrytest.Published) error {
	e, err := b.newMonorepo(ctx, 2000, 0, providers)
	if err != nil {
		return err
	}
	full := b.checkingTools()[0]
	one := repository{dir: e.dir, roots: e.roots[:1]}
	bumped := append(slices.Clone(providers[:len(providers)-1]), newer)
	var rows []row
	for _, step := range []struct {
		tool tool
		edit func() error
	}{
		{full, func() error { return nil }},
		{b.sinceTool("one resource edited"), one.editResources},
		{b.sinceTool("one lock bumped"), func() error { return one.writeRoots(monorepoPadding, completeLock(bumped...), bumped...) }},
	} {
		if err := step.edit(); err != nil {
			return err
		}
		measured, err := b.warmRow(ctx, step.tool, e)
		if err != nil {
			return err
		}
		rows = append(rows, measured)
	}
	b.printTable("One of 2,000 roots changed, each with five providers and three of 40 local modules, cache warm", rows,
		"A version that a change adds is looked up again, whatever the cache holds.")
	return nil
}

func (b *bench) sinceAmongFiles(ctx context.Context, providers []*registrytest.Published) error {
	e, err := b.newMonorepo(ctx, 20, 300_000, providers)
	if err == nil {
		err = e.editResources()
	}
	if err != nil {
		return err
	}
	var rows []row
	for _, t := range []tool{{title: "`git status`", program: "git", args: []string{"status"}}, b.sinceTool("one resource edited")} {
		measured, err := b.warmRow(ctx, t, e)
		if err != nil {
			return err
		}
		rows = append(rows, measured)
	}
	b.printTable("One of 20 roots changed, among 300,000 unrelated files, cache warm", rows, "")
	return nil
}

func (b *bench) sinceTool(change string) tool {
	return b.ownTool("`lock-guard check --since`, "+change, "check", "--fail-on=notice", "--since=HEAD")
}

const monorepoPadding = 8000

// newMonorepo commits roots that each call three of 40 local modules, and unrelated files, 30 to a folder.
func (b *bench) newMonorepo(ctx context.Context, roots, unrelated int, providers []*registrytest.Published) (repository, error) {
	const modules, callsPerRoot, filesPerFolder = 40, 3, 30
	e, err := b.newRepository(ctx, roots, monorepoPadding, completeLock(providers...), providers...)
	write := func(name, content string) {
		if err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
		}
	}
	for i := range modules {
		write(filepath.Join(e.dir, "modules", fmt.Sprint("part-", i), "main.tf"), resources(i, monorepoPadding))
	}
	for i, root := range e.roots {
		var calls strings.Builder
		for j := range callsPerRoot {
			fmt.Fprintf(&calls, "module \"part_%d_%d\" {\n  source = \"../../modules/part-%d\"\n}\n", i, j, (i+j)%modules)
		}
		write(filepath.Join(root, "modules.tf"), calls.String())
	}
	var blobs strings.Builder
	for i := range unrelated {
		folder, content := i/filesPerFolder, fmt.Sprintf("package p%d\n", i)
		write(filepath.Join(e.dir, "src", fmt.Sprintf("app-%03d/package-%05d/source_%06d.go", folder/100, folder, i)), content)
		fmt.Fprintf(&blobs, "blob\ndata %d\n%s", len(content), content)
	}
	if err == nil {
		// With these in one pack, git add need not write a file for each.
		pack := exec.CommandContext(ctx, "git", "-C", e.dir, "fast-import", "--quiet")
		pack.Stdin = strings.NewReader(blobs.String())
		err = pack.Run()
	}
	if err == nil {
		err = e.commit(ctx)
	}
	return e, err
}

func (e repository) editResources() error {
	return os.WriteFile(filepath.Join(e.roots[0], "main.tf"), []byte(resources(0, 2*monorepoPadding)), 0o644)
}
