package oracle

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// expectation is what the engine's verdicts demand of a pull request's report.
type expectation struct {
	pull
	// broken are the roots that work at the base and not at the head.
	broken []string
	// harmless says that each root works at the head, or is broken just as it was.
	harmless bool
	// touched has, by folder, the roots that differ from the base in more than their path and comments.
	touched map[string]rootState
}

func (o *oracle) expect(t *testing.T, p pull) expectation {
	x := expectation{pull: p, harmless: true, touched: map[string]rootState{}}
	wanted := p.head.policy.wanted()
	for _, f := range p.head.roots() {
		old := p.base.find(func(old *folder) bool { return old.name == f.name })
		before, after := p.base.state(old, p.base), p.head.state(f, p.base)
		// A root that leaves a skipped folder is checked for the first time, so its debt may count as new.
		emerges := old.dir == p.head.policy.skips && f.dir != old.dir
		if !emerges && reflect.DeepEqual(before, after) {
			continue
		}
		x.touched[f.dir] = after
		// Both sides are judged on the same platforms. So wanting another one breaks nothing, and wanting fewer excuses nothing.
		breaks := func(wanted []string) bool { return o.works(t, before, wanted) && !o.works(t, after, wanted) }
		if breaks(wanted) || breaks(p.base.policy.wanted()) {
			x.broken = append(x.broken, f.dir)
		}
		x.harmless = x.harmless && (o.works(t, after, wanted) || !emerges && p.outage.name == "" && o.lackSamePlatforms(t, before, after, wanted))
	}
	// What the user had already silenced is not promised.
	if p.base.policy.silences && p.head.policy.silences {
		x.broken = nil
	}
	return x
}

// lackSamePlatforms reports whether all that is wrong with two roots is that they lack the h1 of the same platforms.
func (o *oracle) lackSamePlatforms(t *testing.T, before, after rootState, wanted []string) bool {
	plain := func(s rootState) bool {
		partial := slices.ContainsFunc(s.lock.entries, func(e testkit.LockEntry) bool { return e.Version == partialVersion })
		return !partial && s.vendored.address == "" && !o.hasMadeUpHash(s) && o.suits(t, s)
	}
	return reflect.DeepEqual(o.refused(t, before, wanted), o.refused(t, after, wanted)) && plain(before) && plain(after)
}

func (w world) hasMadeUpHash(s rootState) bool {
	return slices.ContainsFunc(s.onDisk.entries, func(e testkit.LockEntry) bool {
		release := w.Registry.Lookup(e.Address, e.Version)
		return release == nil || slices.ContainsFunc(e.Hashes, func(h provider.Hash) bool {
			return !slices.Contains(release.Hashes(release.Platforms...), h)
		})
	})
}

// explainingWarnings are the rules that may report a broken root without failing the run.
var explainingWarnings = []string{"unused-provider", "unavailable-platform", "unread-module", "loosened-policy"}

// disagreement names the kind of way in which a report breaks the promise, or returns "".
func (w world) disagreement(x expectation, report testkit.Report) string {
	report.Findings = slices.DeleteFunc(slices.Clone(report.Findings), func(f testkit.Finding) bool { return f.Existing })
	errors, warnings := report.Rules("error"), report.Rules("warning")
	explained := slices.ContainsFunc(warnings, func(rule string) bool { return slices.Contains(explainingWarnings, rule) })
	if len(x.broken) > 0 && report.Code == 0 && !explained {
		return "clean, though a root breaks"
	}
	if !x.harmless {
		return ""
	}
	for _, f := range report.Findings {
		if f.Severity == "error" && !w.mayFail(x, f) {
			return fmt.Sprintf("a new %s, though nothing breaks", f.Rule)
		}
	}
	// The base's fail-on is the user's policy too, and holds for the warning that a change relaxes it.
	byPolicy := x.head.policy.failsOnWarning && len(warnings) > 0 || x.base.policy.failsOnWarning && slices.Contains(warnings, "loosened-policy")
	if report.Code != 0 && len(errors) == 0 && !byPolicy {
		return fmt.Sprintf("exit %d with no new error, though nothing breaks", report.Code)
	}
	return ""
}

// mayFail reports whether a pull request that breaks nothing may have this new error.
func (w world) mayFail(x expectation, f testkit.Finding) bool {
	// inTouched reports whether the finding concerns a touched root of which has is true.
	inTouched := func(has func(rootState) bool) bool {
		return slices.ContainsFunc(f.Roots, func(dir string) bool {
			s, touched := x.touched[dir]
			return touched && has(s)
		})
	}
	touched, faulty := inTouched(func(rootState) bool { return true }), x.outage.name != ""
	switch f.Rule {
	case "unchecked", "untrusted-package":
		return faulty
	case "unknown-hash":
		return faulty || inTouched(w.hasMadeUpHash)
	case "shadowed-provider":
		return inTouched(func(s rootState) bool { return s.vendored.forged || faulty && s.vendored.address != "" })
	case "missing-platform":
		// A forged package can make a root work whose lock lacks the published ones.
		return inTouched(func(s rootState) bool { return s.vendored.forged })
	case "forbidden-source":
		return x.head.policy.forbids && touched
	case "unknown-provider", "invalid-config":
		// A false 404 or an empty list cannot be told from a true one, and a true one breaks the root. So it must be
		// believed, and may fail a root that the change touched. Any other root meets it at the base too: it is existing.
		return x.outage.denies && touched
	}
	return false
}
