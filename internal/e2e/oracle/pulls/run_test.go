package pulls

import (
	"cmp"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

var (
	seed         = flag.Uint64("seed", 1, "the seed of the generated pull requests")
	count        = flag.Int("pulls", 0, "how many pull requests to generate, in place of each test's usual number")
	start        = flag.Int("from", 0, "the number of the first pull request, so that a long run can be made in pieces")
	single       = flag.Int("pull", -1, "check only the pull request of this number, and show its files if it fails")
	binary       = flag.String("binary", "", "the absolute path of a lock-guard to judge, in place of this source")
	memoDir      = flag.String("memo", "", "a folder that keeps the engines' answers between runs")
	confirmEvery = flag.Int("confirm", 40, "hold the oracle against whole checkouts for one in so many pull requests")
	keepDir      = flag.String("keep", "", "a folder that gets a git repository for each pull request that fails")
)

// series is an endless row of pull requests.
type series struct {
	// usual is how many of them run without -pulls.
	usual int
	base  func(registry *registrytest.Server, seed uint64, first int) baseBranch
	pull  func(registry *registrytest.Server, seed uint64, b baseBranch, number int) pull
}

var pullsToCheck = series{64, generateBase, generatePull}

// forEach runs test on each pull request. Those of one base share a checkout, and so run in turn.
func (s series) forEach(t *testing.T, repositories http.Handler, test func(t *testing.T, c *checkout, p pull)) {
	from, to := *start, *start+cmp.Or(*count, s.usual)
	if *single >= 0 {
		from, to = *single, *single+1
	}
	catalogue := startHosts(t, repositories, true).registry
	for first := from - from%pullsPerBase; first < to; first += pullsPerBase {
		t.Run(fmt.Sprintf("base-%05d", first), func(t *testing.T) {
			t.Parallel()
			b := s.base(catalogue, *seed, first)
			c := newCheckout(t, b, startHosts(t, repositories, b.hasToken))
			for number := max(first, from); number < min(first+pullsPerBase, to); number++ {
				t.Run(fmt.Sprintf("%05d", number), func(t *testing.T) { test(t, c, s.pull(catalogue, *seed, b, number)) })
			}
		})
	}
}

// describe says what a failure needs to be understood.
func describe(t *testing.T, p pull) string {
	text := fmt.Sprintf("alone: -seed %d -pull %d\n%s, on %v, %s\nold faults: %v\nedits: %v\nnetwork: %s\nsettings: %q, then %q\n%s",
		*seed, p.number, p.engine, p.shapes, p.delivery, p.debts, p.edits, p.network, p.base[policyFile], p.head[policyFile], keep(t, p))
	if *single >= 0 {
		text += fmt.Sprintf("\nthe base:\n%s\nwhat the head changes:\n%s\n", p.base, p.head.changesFrom(p.base))
	}
	return text
}

func (r report) String() string {
	if !r.printed || *single >= 0 {
		return fmt.Sprintf("exit %d\n%s", r.Code, r.Output)
	}
	lines := []string{fmt.Sprintf("exit %d, complete: %t, %d roots", r.Code, r.Complete, len(r.Roots))}
	for _, f := range r.Findings[:min(len(r.Findings), 12)] {
		lines = append(lines, fmt.Sprintf("  %s: %s", f, f.Message))
	}
	return strings.Join(lines, "\n")
}
