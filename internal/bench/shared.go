package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// parentFile is a Terragrunt parent whose generated file and inputs come from the value that it is given.
const parentFile = `locals {
  common = %s
}

generate "versions" {
  path      = "versions.tf"
  if_exists = "overwrite"
  contents  = <<-EOT
    terraform {
      required_version = ">= 1.5"
      required_providers {
        null = { source = "hashicorp/null", version = "${local.common.null_version}" }
      }
    }
  EOT
}

inputs = merge(local.common, { name = path_relative_to_include() })
`

const (
	includeParent = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n"
	decodeCommon  = `yamldecode(file(find_in_parent_folders("common.yaml")))`
)

// sharedYAML checks units whose parent decodes one file, in each of the usual ways.
func sharedYAML(ctx context.Context, b *bench) error {
	const units, decode = 1000, decodeCommon
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	e, err := b.newRepository(ctx, units, 0, completeLock(null), null)
	for _, root := range e.roots {
		err = errors.Join(err, os.Remove(filepath.Join(root, "versions.tf")), os.WriteFile(filepath.Join(root, "terragrunt.hcl"), []byte(includeParent), 0o644))
	}
	if err = errors.Join(err, e.write("common.hcl", "locals {\n  all = yamldecode(file(\"common.yaml\"))\n}\n")); err != nil {
		return err
	}
	tiny := "null_version: 3.2.4\n"
	var large strings.Builder
	for i := 0; large.Len() < 9000; i++ {
		fmt.Fprintf(&large, "account_%d:\n  id: \"%012d\"\n  region: eu-west-1\n  zones: [a, b, c]\n", i, i)
	}
	var rows []row
	for _, shape := range []struct{ title, padding, value string }{
		{"A tiny file", "", decode},
		{"9 KB, by `find_in_parent_folders`", large.String(), decode},
		{"9 KB, by a fixed path, in `try`", large.String(), `try(yamldecode(file("${get_repo_root()}/common.yaml")), {})`},
		{"9 KB, by `read_terragrunt_config`", large.String(), `read_terragrunt_config(find_in_parent_folders("common.hcl")).locals.all`},
		{"9 KB, merged with a value of the unit", large.String(), "merge(" + decode + ", { unit = path_relative_to_include() })"},
	} {
		err := errors.Join(e.write("common.yaml", tiny+shape.padding), e.write("root.hcl", fmt.Sprintf(parentFile, shape.value)), e.git(ctx, "add", "--all"))
		if err != nil {
			return err
		}
		timed, err := b.warmRows(ctx, b.ownTool(shape.title, "check", "--fail-on=notice"), e)
		if err != nil {
			return err
		}
		rows = append(rows, timed...)
	}
	b.printTable("A clean check of 1,000 Terragrunt units whose parent decodes one YAML file, cache warm", rows, "")
	return nil
}

// sinceAmongUnits times the check of a change to one of many Terragrunt units, beside a check of all.
func sinceAmongUnits(ctx context.Context, b *bench) error {
	const units, modules = 2000, 40
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	e, err := b.newRepository(ctx, units, 0, completeLock(null), null)
	unit := func(i int) []byte {
		return fmt.Appendf(nil, "%sterraform {\n  source = \"../../modules/part-%d\"\n}\ninputs = { number = %d }\n", includeParent, i%modules, i)
	}
	for i, root := range e.roots {
		err = errors.Join(err, os.Remove(filepath.Join(root, "versions.tf")), os.WriteFile(filepath.Join(root, "terragrunt.hcl"), unit(i), 0o644))
	}
	for i := range modules {
		dir := filepath.Join("modules", fmt.Sprint("part-", i))
		err = errors.Join(err, os.MkdirAll(filepath.Join(e.dir, dir), 0o755), e.write(filepath.Join(dir, "main.tf"), resources(i, monorepoPadding)))
	}
	err = errors.Join(
		err, e.write("common.yaml", "null_version: 3.2.4\n"), e.write("root.hcl", fmt.Sprintf(parentFile, decodeCommon)), e.commit(ctx),
		os.WriteFile(filepath.Join(e.roots[0], "terragrunt.hcl"), unit(units), 0o644),
	)
	var rows []row
	for _, t := range []tool{b.checkingTools()[0], b.sinceTool("one unit's inputs edited")} {
		if err != nil {
			return err
		}
		var timed []row
		timed, err = b.warmRows(ctx, t, e)
		rows = append(rows, timed...)
	}
	b.printTable("One of 2,000 Terragrunt units changed, each built from one of 40 local modules, cache warm", rows, "")
	return err
}

// linkedLock times each kind of run on roots that link to one lock, and on four times as many.
func linkedLock(ctx context.Context, b *bench) error {
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	random := b.registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.7.2"})
	var repositories []repository
	for _, roots := range []int{1250, 5000} {
		e, err := b.newRepository(ctx, roots, 0, "", null, random)
		for _, root := range e.roots {
			err = errors.Join(err, os.Remove(filepath.Join(root, lockName)), os.Symlink(filepath.Join("..", "..", lockName), filepath.Join(root, lockName)))
		}
		err = errors.Join(err, e.write(lockName, completeLock(null, random)), e.commit(ctx))
		if err != nil {
			return err
		}
		repositories = append(repositories, e)
	}
	for _, shape := range []struct {
		title, lock string
		args        []string
	}{
		{"A clean check", completeLock(null, random), []string{"check", "--fail-on=notice"}},
		{"A check with findings", completeLock(null), []string{"check", "--fail-on=never"}},
		{"A check with `--since`", completeLock(null), []string{"check", "--fail-on=never", "--since=HEAD"}},
		{"A fix", completeLock(null), []string{"fix"}},
	} {
		var rows []row
		for _, e := range repositories {
			t := b.ownTool(humanize.Comma(int64(len(e.roots)))+" roots", shape.args...)
			t.prepare = func() error { return e.write(lockName, shape.lock) }
			timed, err := b.warmRow(ctx, t, e)
			if err != nil {
				return err
			}
			rows = append(rows, timed)
		}
		b.printTable(shape.title+" of roots that link to one lock, cache warm", rows, "")
	}
	return nil
}

// manyBlocks checks roots that each lack five providers, without settings and with a block for each root.
func manyBlocks(ctx context.Context, b *bench) error {
	var providers []*registrytest.Published
	for _, name := range []string{"archive", "http", "local", "time", "tls"} {
		providers = append(providers, b.registry.Publish(registrytest.Release{Source: "hashicorp/" + name, Version: "1.0.0"}))
	}
	e, err := b.newRepository(ctx, 1000, 0, "", providers...)
	if err != nil {
		return err
	}
	var blocks strings.Builder
	for _, root := range e.roots {
		fmt.Fprintf(&blocks, "path \"**/%[1]s\" {\n  engine = \"terraform\"\n}\nignore {\n  rule  = \"missing-provider\"\n  paths = [\"**/%[1]s/legacy\"]\n}\n", filepath.Base(root))
	}
	var rows []row
	for _, shape := range []struct{ title, settings string }{{"No block", ""}, {"1,000 `ignore` and 1,000 `path` blocks", blocks.String()}} {
		if err := e.write(".lock-guard.hcl", shape.settings); err != nil {
			return err
		}
		timed, err := b.warmRow(ctx, b.ownTool(shape.title, "check", "--fail-on=never"), e)
		if err != nil {
			return err
		}
		rows = append(rows, timed)
	}
	b.printTable("A check with 5,000 findings in 1,000 roots, cache warm", rows, "")
	return nil
}

// stackUnits checks the units that one Terragrunt stack makes from one template and its lock, and four times as many.
func stackUnits(ctx context.Context, b *bench) error {
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	e, err := b.newRepository(ctx, 1, 0, completeLock(null), null)
	if err != nil {
		return err
	}
	template, err := filepath.Rel(e.dir, e.roots[0])
	if err := errors.Join(err, e.write(filepath.Join(template, "terragrunt.hcl"), "")); err != nil {
		return err
	}
	var rows []row
	for _, units := range []int{1000, 4000} {
		var stack strings.Builder
		for i := range units {
			fmt.Fprintf(&stack, "unit \"unit_%[1]d\" {\n  source = \"./%[2]s\"\n  path   = \"unit-%[1]d\"\n}\n", i, filepath.ToSlash(template))
		}
		if err := errors.Join(e.write("terragrunt.stack.hcl", stack.String()), e.git(ctx, "add", "--all")); err != nil {
			return err
		}
		timed, err := b.warmRow(ctx, b.ownTool(humanize.Comma(int64(units))+" units", "check", "--fail-on=notice"), e)
		if err != nil {
			return err
		}
		rows = append(rows, timed)
	}
	b.printTable("A clean check of the units that a Terragrunt stack makes from one template, cache warm", rows, "")
	return nil
}
