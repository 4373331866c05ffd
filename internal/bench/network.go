package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// companyNetwork times two things that a company's registry does: it limits the rate, and it fetches a package before it serves it.
func companyNetwork(ctx context.Context, b *bench) error {
	const modules, perSecond, delay = 150, 30, 35 * time.Second
	null := b.registry.Publish(registrytest.Release{Source: "hashicorp/null", Version: "3.2.4"})
	random := b.registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.7.2"})
	e, err := b.newRepository(ctx, modules, 0, "", null, random)
	if err != nil {
		return err
	}
	for i, root := range e.roots {
		source := fmt.Sprintf("%s/acme/module-%d/aws", b.registry.Host(), i)
		b.registry.PublishModule(registrytest.Module{Source: source, Version: "1.0.0", Files: map[string]string{"main.tf": resources(i, 1000)}})
		call := fmt.Sprintf("module \"m\" {\n  source  = %q\n  version = \"1.0.0\"\n}\n", source)
		if err := os.WriteFile(filepath.Join(root, "modules.tf"), []byte(call), 0o644); err != nil {
			return err
		}
	}
	defer b.registry.Heal()
	defer b.registry.LimitRate(0)
	var rows []row
	for _, setting := range []struct {
		title string
		apply func()
	}{
		{"no limit", func() {}},
		{fmt.Sprintf("%d requests a second", perSecond), func() { b.registry.LimitRate(perSecond) }},
		{"no limit, and " + delay.String() + " to each package's first byte", func() {
			b.registry.LimitRate(0)
			b.registry.Inject(registrytest.Fault{Kind: registrytest.Package, Delay: delay})
		}},
	} {
		setting.apply()
		fix := tool{title: "`lock-guard fix`, " + setting.title, program: b.lockGuard, args: []string{"fix"}, cacheFlag: "--cache-dir"}
		result, err := b.fillLocks(ctx, fix, e, sortedHashes(completeLock(null, random)))
		if err != nil {
			return err
		}
		rows = append(rows, row{fix.title, result})
	}
	least := time.Duration(rows[0].requests) * time.Second / perSecond
	b.printTable(fmt.Sprintf("%d roots with a private module each, nothing cached", modules), rows,
		fmt.Sprintf("Every run locked every root. The limit allows the %d requests that are needed in %s.", rows[0].requests, seconds(least)))
	return nil
}
