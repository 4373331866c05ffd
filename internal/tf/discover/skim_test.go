package discover

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// watchedLoader counts the folders that are parsed, and calls onParse for each.
type watchedLoader struct {
	*module.Loader
	parsed  atomic.Int64
	onParse func()
}

func (l *watchedLoader) Summary(dir string, engine provider.Engine) module.Summary {
	if l.parsed.Add(1); l.onParse != nil {
		l.onParse()
	}
	return l.Loader.Summary(dir, engine)
}

func (files tree) watched() (fstest.MapFS, *watchedLoader, Request) {
	fsys := fstest.MapFS{}
	for name, content := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	request := Request{Files: slices.Sorted(maps.Keys(files)), View: View{Paths: []string{"."}, PathsImplied: true}}
	return fsys, &watchedLoader{Loader: module.NewLoader(module.Config{Files: fsys})}, request
}

func callersOfOneModule(count int) tree {
	files := tree{"net/main.tf": resource}
	for i := range count {
		files[fmt.Sprint("envs/", i, "/main.tf")], files[fmt.Sprint("envs/", i, lock)] = backend+calls("../../net"), ""
	}
	return files
}

func TestUnchangedRootsAreNotParsed(t *testing.T) {
	fsys, loader, request := callersOfOneModule(50).watched()
	request.Unchanged = func(dir string) bool { return dir != "envs/7" }
	layout, err := find(t.Context(), fsys, loader, request)
	// These are the changed root, the module and its first caller.
	if parsed := loader.parsed.Load(); err != nil || len(layout.Roots) != 50 || parsed != 3 {
		t.Errorf("%d roots were found and %d folders parsed: %v", len(layout.Roots), parsed, err)
	}
}

func TestSkimmingChangesNoLayout(t *testing.T) {
	dirs := []string{"a/0", "a/1", "b/2", "b/3", "examples/4", "modules/5", "modules/6", "z/7"}
	const aliases = "terraform {\n  required_providers {\n    aws = { configuration_aliases = [aws.a] }\n  }\n}\n"
	for seed := range uint64(500) {
		random, files := rand.New(rand.NewPCG(seed, 0)), tree{}
		for _, dir := range dirs {
			other := func() string { return "../../" + dirs[random.IntN(len(dirs))] }
			files[dir+"/main.tf"] = ""
			for i, text := range []string{backend, configured, resource, aliases, calls(other()), "/*\n" + calls(other()) + "*/\n", calls(other())} {
				if random.IntN(4) == 0 {
					files[fmt.Sprint(dir, "/", i, ".tf")] = text
				}
			}
			if random.IntN(4) > 0 {
				files[dir+lock] = ""
			}
		}
		fsys, loader, request := files.watched()
		request.Unchanged = func(string) bool { return true }
		skimmed, err := find(t.Context(), fsys, loader, request)
		if diff := cmp.Diff(verdicts(files.find(t, View{})), verdicts(skimmed.Explained(t.Context(), loader))); diff != "" || err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, diff)
		}
	}
}

func TestFindStopsWhenItsContextEnds(t *testing.T) {
	const roots = 1000
	fsys, loader, request := callersOfOneModule(roots).watched()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	loader.onParse = cancel
	if _, err := find(ctx, fsys, loader, request); !errors.Is(err, context.Canceled) || loader.parsed.Load() > roots/2 {
		t.Errorf("%d folders were parsed: %v", loader.parsed.Load(), err)
	}
}
