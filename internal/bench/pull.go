package main

import (
	"context"
	"errors"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// pullRequest checks two changes to a root with complete locks, each time on a fresh runner.
func pullRequest(ctx context.Context, b *bench) error {
	aws, awsErr := b.publish(realProvider{name: "aws", stripped: true})
	newer, err := b.publish(realProvider{name: "null"})
	if err := errors.Join(awsErr, err); err != nil {
		return err
	}
	older := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "0.1.0"})
	e, err := b.newMonorepo(ctx, 1, 0, []*registrytest.Published{aws, older})
	if err != nil {
		return err
	}
	var rows []row
	for _, change := range []struct {
		title string
		edit  func() error
	}{
		{"one resource edited", e.editResources},
		{"null bumped", func() error { return e.writeRoots(monorepoPadding, completeLock(aws, newer), aws, newer) }},
	} {
		if err := change.edit(); err != nil {
			return err
		}
		for _, t := range b.available([]tool{b.sinceTool(change.title)}) {
			result, err := b.median(t.title, func() (sample, error) { return b.measureCold(ctx, t, e) })
			if err != nil {
				return err
			}
			rows = append(rows, row{t.title, result})
		}
	}
	b.printTable("A pull request to one root that locks aws and null for four platforms, nothing cached", rows, "")
	return nil
}
