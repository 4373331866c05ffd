package pulls

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// TestTheVerdictAgreesWithTheEngines holds check --since to its promise in both directions.
// A pull request that makes a folder worse is never green, and one that makes nothing worse is never red.
func TestTheVerdictAgreesWithTheEngines(t *testing.T) {
	repositories := publishRepositories(t)
	o, outcomes := newOracle(t, repositories), newTally()
	t.Cleanup(func() { t.Logf("\n%s; %s", outcomes, o.effort()) })
	pullsToCheck.forEach(t, repositories, func(t *testing.T, c *checkout, p pull) {
		x := o.expect(t, p)
		if isConfirmed(p) {
			for _, changed := range x.changed[:min(len(x.changed), 2)] {
				o.confirm(t, changed)
			}
		}
		r := c.checkChange(t, p)
		x.record(t, outcomes, p, r, x.disagreement(p, r))
	})
}

func isConfirmed(p pull) bool { return p.number%*confirmEvery == 0 || *single >= 0 }

// record counts a pull request, and fails its test for a kind of disagreement that is not "".
func (x expectation) record(t *testing.T, outcomes *tally, p pull, r report, kind string) {
	t.Helper()
	strongest := x.demands.strongest()
	outcomes.count(p, []string{strings.TrimSuffix(fmt.Sprintf("%s: %s", strongest.force, strongest.why), ": ")}, kind)
	if kind != "" {
		t.Errorf("%s\n%sthe engines:\n%slock-guard: %s", kind, describe(t, p), x.account, r)
	}
}

// newRules returns the rules that have a finding of a severity which is not existing.
func (r report) newRules(severity string) []string {
	var rules []string
	for _, f := range only(r.Findings, func(f testkit.Finding) bool { return f.Severity == severity && !f.Existing }) {
		rules = append(rules, f.Rule)
	}
	return sortedSet(rules)
}

// disagreement names the way in which a report breaks the promise, or returns "".
func (x expectation) disagreement(p pull, r report) string {
	most := x.demands.strongest()
	warns := slices.ContainsFunc(r.newRules("warning"), func(rule string) bool { return rule == "unread-module" || rule == "unused-provider" })
	switch {
	case !r.printed:
		return fmt.Sprintf("exit %d with no report", r.Code)
	case most.force >= mustFail && r.Code == 0:
		return "green, though " + most.why
	case most.force == mustWarn && r.Code == 0 && !warns:
		return "silent, though " + most.why
	case r.Code != 0 && !x.allowsFailure(p, r):
		return fmt.Sprintf("red, though nothing is worse: exit %d for %v", r.Code, r.newRules("error"))
	case assumesAllRead(p) && slices.Contains(r.newRules("warning"), "unread-module"):
		return "a warning of an unread part, though assume-complete is set"
	case r.SafeToMerge && !changesOnlyVersions(p):
		return "safe to merge, though more than versions change"
	case most.force == mustPass && onlyMovesAnArea(p) && r.MaxBump != "none":
		return "a bump, though an area only moves"
	}
	return ""
}

func (x expectation) allowsFailure(p pull, r report) bool {
	// An unused entry stays a warning.
	if slices.ContainsFunc(x.demands, func(d demand) bool { return d.why != newlyUnused }) {
		return true
	}
	// Whether a warning is due is not for an engine to say. The base's fail-on holds for the warning that a change relaxes it.
	warnings := r.newRules("warning")
	byPolicy := policyOf(p.head).failsOnWarning && len(warnings) > 0 || policyOf(p.base).failsOnWarning && slices.Contains(warnings, "loosened-policy")
	return byPolicy && r.Code == 1 && len(r.newRules("error")) == 0
}

// assumesAllRead is false in a sparse checkout, whose gap is the lock itself and no part of the configuration.
func assumesAllRead(p pull) bool { return policyOf(p.head).assumesComplete && p.delivery != sparse }

var versionPattern = regexp.MustCompile(`(version += "|\?ref=)[^"]*`)

func changesOnlyVersions(p pull) bool {
	for name := range p.head.changesFrom(p.base) {
		isKept := p.base.has(name) && p.head.has(name)
		isSame := versionPattern.ReplaceAllString(p.base[name], "") == versionPattern.ReplaceAllString(p.head[name], "")
		if !isLock(name) && name != sumFile && (!isKept || !isSame) {
			return false
		}
	}
	return true
}

func onlyMovesAnArea(p pull) bool {
	return len(p.edits) == 1 && len(p.moves) == 1 && !strings.Contains(p.moves[0].from, "/")
}
