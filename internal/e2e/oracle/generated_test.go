package oracle

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
)

var (
	configs = flag.Int("configs", 8, "how many generated configurations to compare with each engine")
	seed    = flag.Uint64("seed", 1, "the seed of the generated configurations")
)

// forEachGenerated shows the repository of each test that fails.
func forEachGenerated(t *testing.T, w world, count int, test func(t *testing.T, g *generator, repo files)) {
	for number := range count {
		t.Run(fmt.Sprintf("%04d", number), func(t *testing.T) {
			g := w.newGenerator(*seed, number)
			repo := g.repository()
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("seed %d:\n%s%s", *seed, repo, g.published)
				}
			})
			test(t, g, repo)
		})
	}
}

func TestGeneratedAgreeWithTheEngines(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		outcomes := map[string]int{}
		forEachGenerated(t, w, *configs, func(t *testing.T, g *generator, repo files) {
			theirs, ours := w.checkout(t, repo), w.checkout(t, repo)
			failure, left := theirs.lockByEngine(engine), ours.guard("fix", "--verify", "download")
			if (failure != "") != (len(left.Rules("error")) > 0) {
				t.Fatalf("fix leaves %s\ninit fails with: %q", left.Stdout, failure)
			}
			if failure != "" {
				outcomes["configurations refused by both"]++
				return
			}
			if diff := cmp.Diff(theirs.lock(), ours.lock()); diff != "" {
				t.Fatalf("the locks differ (-engine +ours):\n%s\nleft: %s", diff, left.Stdout)
			}
			outcomes["locks of equal bytes"]++
			if theirs.lock() != "" {
				outcomes[ours.compareVerdicts(engine, g.damage(theirs.lock()))]++
			}
		})
		t.Log(outcomes)
	})
}

// compareVerdicts judges a damaged lock on this platform, and has the engine judge it and what fix makes of it.
func (c checkout) compareVerdicts(engine enginetest.Engine, lock damaged) (outcome string) {
	sound := c.lock()
	found := c.withLock(lock.text).guard("check", "--platforms", enginetest.Platform)
	output, passes := engine.Run(c.T, c.root(), "init", "-backend=false", "-lockfile=readonly")
	if passes {
		// The providers are not real, so validate fails in any case, but on their checksums first.
		output, _ = engine.Run(c.T, c.root(), "validate")
		passes = !mismatchesChecksums(output)
	}
	switch errors := found.Rules("error"); {
	case passes && len(errors) == 0 && !slices.Contains(found.Rules("warning"), "unused-provider"):
		outcome = "damaged locks passed by both"
	case !passes && len(errors) > 0:
		outcome = "damaged locks refused by both"
	case !passes && slices.Contains(found.Rules("warning"), "unused-provider") && strings.Contains(output, "dependency changes detected"):
		outcome = "damaged locks with only an unused entry"
	case passes && lock.distrusted && !slices.ContainsFunc(errors, func(rule string) bool { return rule != "unknown-hash" && rule != "missing-platform" }):
		outcome = "damaged locks with hashes that only we distrust"
	default:
		c.T.Fatalf("check prints %s\nthe engine passes: %t\n%s\n%s", found.Stdout, passes, output, lock.text)
	}
	if left := c.cleaned().guard("fix", "--prune"); len(left.Rules("error")) == 0 && len(left.ChangedFiles) > 0 && c.lock() != sound {
		if output, ok := engine.Run(c.T, c.root(), "init", "-backend=false", "-lockfile=readonly"); !ok {
			c.T.Fatalf("the engine refuses what fix made:\n%s\nof:\n%s\nwhich is:\n%s", output, lock.text, c.lock())
		}
	}
	return outcome
}

func TestFixSettlesGeneratedRoots(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		forEachGenerated(t, w, 3**configs, func(t *testing.T, g *generator, repo files) {
			c := w.checkout(t, repo)
			c.settles()
			if c.lock() != "" {
				lock := g.damage(c.lock()).text
				t.Logf("damaged:\n%s", lock)
				c.withLock(lock).settles(pick(g, nil, nil, []string{"--prune"}, []string{"--upgrade"}, []string{"--pin"})...)
			}
		})
	})
}

// settles asserts that check reports just what fix said was left, and that a second fix changes nothing.
// Whether a finding is fixable depends on the flags, so that is not compared.
func (c checkout) settles(flags ...string) {
	c.T.Helper()
	fix := append([]string{"fix"}, flags...)
	left, lock := c.guard(fix...), c.lock()
	if diff := cmp.Diff(left.Findings, c.guard("check").Findings, cmpopts.IgnoreFields(testkit.Finding{}, "Fixable")); diff != "" {
		c.T.Errorf("after %q (-left +check):\n%s", fix, diff)
	}
	if again := c.guard(fix...); len(again.ChangedFiles) > 0 || c.lock() != lock {
		c.T.Errorf("a second %q changes %q:\n%s", fix, again.ChangedFiles, cmp.Diff(lock, c.lock()))
	}
}
