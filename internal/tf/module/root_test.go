package module_test

import (
	"context"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestALaterInputWins(t *testing.T) {
	first, second := cty.StringVal("first"), cty.StringVal("second")
	inputs := module.Inputs{
		cty.ObjectVal(map[string]cty.Value{"a": first, "b": first}), cty.MapVal(map[string]cty.Value{"b": second}),
		cty.DynamicVal, cty.NullVal(cty.Map(cty.String)), cty.True,
	}
	for name, want := range map[string]cty.Value{"a": first, "b": second} {
		if got, isSet := inputs.Get(name); !isSet || !got.RawEquals(want) {
			t.Errorf("%s = %#v", name, got)
		}
	}
	if _, isSet := inputs.Get("c"); isSet {
		t.Error("c is set")
	}
}

// stopsAtFetch ends the run as it serves a package.
type stopsAtFetch struct {
	packages
	stop context.CancelFunc
}

func (s stopsAtFetch) Fetch(ctx context.Context, request module.FetchRequest) (module.Package, error) {
	s.stop()
	return s.packages.Fetch(ctx, request)
}

func TestAStoppedTreeIsUnreadAndNotBroken(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	loader := module.NewLoader(module.Config{
		Files: files{"main.tf": calls("m", `"remote"`)}.fs(), Fetcher: stopsAtFetch{packages{"remote": files{"main.tf": uses("aws")}.fs()}, stop},
	})
	for _, when := range []string{"on the way", "before the start"} {
		tree := loader.Tree(ctx, module.Root{Dir: ".", Engine: provider.Terraform})
		if lines := describe(tree); tree.Complete() || len(lines) != 1 || !strings.Contains(lines[0], eval.CutShort) {
			t.Errorf("stopped %s: %q", when, lines)
		}
	}
}
