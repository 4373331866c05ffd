package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/org/lock-guard/internal/testkit"
)

// manyTags checks roots that each call another tag of one git repository.
func manyTags(ctx context.Context, b *bench) error {
	const tags = 50
	f, err := b.newForge()
	if err != nil {
		return err
	}
	defer f.Close()
	e, err := b.newRepository(ctx, tags, 0, "")
	var contents []string
	for i, root := range e.roots {
		contents = append(contents, fmt.Sprintf("output \"release\" {\n  value = %d\n}\n", i))
		err = errors.Join(err, call(root, testkit.Call("net", fmt.Sprintf("git::%s/acme/net?ref=v1.%d.0", f.URL, i))))
	}
	_, addErr := f.git.addModule(ctx, "acme/net", contents...)
	if err := errors.Join(err, addErr); err != nil {
		return err
	}
	var rows []row
	for _, t := range b.available(b.checkingTools()[:1]) {
		measured, err := b.measureWith(ctx, f, t, e)
		if err != nil {
			return err
		}
		rows = append(rows, measured)
	}
	b.printTable("50 roots that each call another tag of one git repository, nothing cached", rows, "A download here is one fetch. The CPU includes git's.")
	return nil
}
