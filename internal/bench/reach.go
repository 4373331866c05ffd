package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// lockedModuleBump checks a change that moves one root's module, where a sum file locks the modules of all.
func lockedModuleBump(ctx context.Context, b *bench) error {
	var rows []row
	for _, change := range []struct {
		title string
		fix   []string
	}{{"the old line kept", []string{"fix", "--since=HEAD"}}, {"the old line dropped", []string{"fix"}}} {
		for _, t := range b.available([]tool{b.sinceTool(change.title)}) {
			// The baseline may not read the newest format of the file.
			fix := t
			fix.args = change.fix
			e, err := b.bumpLockedModule(ctx, fix)
			if err != nil {
				return err
			}
			result, err := b.median(t.title, func() (sample, error) { return b.measureCold(ctx, t, e) })
			if err != nil {
				return err
			}
			rows = append(rows, row{t.title, result})
		}
	}
	b.printTable("One root's module bumped among 50 roots with a module each, with a sum file, nothing cached", rows,
		"`fix --since` keeps the old version's line, and a `fix` of the whole repository drops it.")
	return nil
}

// bumpLockedModule commits roots with a locked module each. It then moves the first one's, and has fix lock that.
func (b *bench) bumpLockedModule(ctx context.Context, fix tool) (repository, error) {
	e, err := b.newRepository(ctx, 50, 0, "")
	if err != nil {
		return e, err
	}
	move := func(root int, version string) error {
		source := fmt.Sprintf("acme/service-%d/aws", root)
		b.registry.PublishModule(registrytest.Module{Source: source, Version: version, Files: map[string]string{"main.tf": "# " + source + " " + version + "\n"}})
		return call(e.roots[root], testkit.CallVersion("service", source, version))
	}
	for i := range e.roots {
		err = errors.Join(err, move(i, "1.0.0"))
	}
	lock := fix
	lock.args = []string{"fix", "--lock-modules"}
	_, lockErr := b.measureCold(ctx, lock, e)
	err = errors.Join(err, lockErr, e.commit(ctx), move(0, "1.1.0"))
	_, fixErr := b.measureCold(ctx, fix, e)
	return e, errors.Join(err, fixErr)
}

// newPublisher checks a change that gives one of many roots a provider from a namespace that none has used.
func newPublisher(ctx context.Context, b *bench) error {
	null, random, added := b.publishTiny("hashicorp/null"), b.publishTiny("hashicorp/random"), b.publishTiny("someone/gizmo")
	e, err := b.newMonorepo(ctx, 2000, 0, []*registrytest.Published{null, random})
	if err != nil {
		return err
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(e.roots[0], "versions.tf"), []byte(settings(0, []*registrytest.Published{null, random, added})), 0o644),
		os.WriteFile(filepath.Join(e.roots[0], lockName), []byte(completeLock(null, random, added)), 0o644),
	)
	if err != nil {
		return err
	}
	rows, err := b.warmRows(ctx, b.ownTool("`lock-guard check --since`", "check", "--since", "HEAD"), e)
	if err != nil {
		return err
	}
	b.printTable("A provider from a new namespace in one of 2,000 roots, cache warm", rows, "")
	return nil
}
