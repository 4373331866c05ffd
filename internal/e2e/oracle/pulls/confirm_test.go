package pulls

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
)

// confirm asserts that the programs, in a whole checkout of the head, end each step on this platform as the folder's state says.
func (o *oracle) confirm(t *testing.T, c comparison) {
	if !slices.Contains(c.wanted(), enginetest.Platform) || len(c.after.strayPackages) > 0 {
		return
	}
	got, want := o.whole(t, c).failures(enginetest.Platform), c.after.failures(enginetest.Platform)
	if len(without(got, want...))+len(without(want, got...)) > 0 {
		t.Errorf("the oracle is wrong about %s, which fails %v\nits state: %s\n%s", c.dir, got, c.after, c.head)
	}
}

// whole runs the folder's steps in a checkout of the head.
func (o *oracle) whole(t *testing.T, c comparison) outcome {
	return remembered(t, o.memo, "whole", string(c.engine)+c.dir+c.head.String(), func() outcome {
		return runSteps(t, func() runner { return o.inCheckout(t, c) })
	})
}

func (o *oracle) inCheckout(t *testing.T, c comparison) runner {
	checkout := onDisk(t, c.head)
	if !c.head.isUnit(c.dir) {
		return o.engineIn(t, c.engine, checkout.Path(c.dir))
	}
	terragrunt := o.terragrunt[c.engine]
	if stack, _, generated := strings.Cut(c.dir, "/"+generatedDir+"/"); generated {
		if output, ok := terragrunt.Run(t, checkout.Path(stack), "stack", "generate"); !ok {
			return func(...string) (string, bool) { return output, false }
		}
	}
	return func(args ...string) (string, bool) {
		o.terragruntRuns.Add(1)
		return terragrunt.Run(t, checkout.Path(c.dir), append([]string{"run", "--no-auto-init", "--"}, args...)...)
	}
}
