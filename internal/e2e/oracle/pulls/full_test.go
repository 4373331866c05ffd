package pulls

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// TestSinceAgreesWithTwoFullChecks needs no engine. What a full check finds at the head and not at the base is new
// under --since, so no folder that a change reaches is missed. What it finds alike on both sides is not.
func TestSinceAgreesWithTwoFullChecks(t *testing.T) {
	outcomes := newTally()
	t.Cleanup(func() { t.Logf("\n%s", outcomes) })
	pullsToCheck.forEach(t, publishRepositories(t), func(t *testing.T, c *checkout, p pull) {
		// The three runs must be able to learn the same.
		p.network.outage = outage{}
		if p.delivery == sparse {
			p.delivery = committed
		}
		// The base is held to the head's settings, so that a stricter policy finds nothing new.
		runs := threeRuns{pull: p, registry: c.hosts.registry, base: c.checkBase(t, policyOf(p.head)).report}
		runs.since = c.checkChange(t, p)
		runs.head = c.check(t, t.TempDir())

		kind, expected := runs.disagreement(), "the head has no further finding"
		if kind == "" {
			kind = passesFalseHash(c, p, runs.head)
		}
		if len(runs.gained()) > 0 {
			expected = "the head has a further finding"
		}
		outcomes.count(p, []string{expected}, kind)
		if kind != "" {
			t.Errorf("%s\n%sthe base: %s\nthe head: %s\nsince: %s", kind, describe(t, p), runs.base, runs.head, runs.since)
		}
	})
}

type threeRuns struct {
	pull
	registry          *registrytest.Server
	base, head, since report
}

// claim is a finding about one folder and one platform, by the folder's path at the base.
// It leaves out the version, since a bump that lacks the same platforms is no worse.
type claim struct{ rule, dir, provider, platform string }

// claims returns a report's errors and warnings. origin gives a path at the base.
func claims(r report, origin func(string) string) map[claim]testkit.Finding {
	found := map[claim]testkit.Finding{}
	for _, f := range only(r.Findings, func(f testkit.Finding) bool { return f.Severity != "notice" }) {
		dirs, platforms := f.Roots, f.Platforms
		if len(dirs) == 0 {
			dirs = []string{path.Dir(f.File)}
		}
		if len(platforms) == 0 {
			platforms = []string{""}
		}
		for _, dir := range dirs {
			for _, platform := range platforms {
				key := claim{f.Rule, origin(dir), f.Provider, platform}
				// Where several findings make one claim, a new one counts.
				if known, isKnown := found[key]; !isKnown || known.Existing {
					found[key] = f
				}
			}
		}
	}
	return found
}

func unmoved(name string) string { return name }

// hidingRules keep a full check from seeing what else is wrong with a folder. What comes to light is as old as they are.
var hidingRules = []string{
	"invalid-config", "invalid-lock", "unread-module", "unchecked", "unknown-provider", "conflicting-constraints", "missing-lock",
}

// gained returns the claims of the head that the base neither has nor hides.
func (r threeRuns) gained() []claim {
	base := claims(r.base, unmoved)
	hidden := map[string]bool{}
	for c := range base {
		hidden[c.dir] = hidden[c.dir] || slices.Contains(hidingRules, c.rule)
	}
	var gained []claim
	for c, f := range claims(r.head, r.origin) {
		_, isOld := base[c]
		// A module that becomes a root has had its broken file all along, and a lock that stops serving a unit its faults.
		mayPassOn := c.rule == "invalid-config" || c.rule == "missing-checksums" || isLock(f.File) && len(f.Roots) == 0
		isOld = isOld || mayPassOn && r.baseHasInOtherFolder(f)
		// A false hash hides what else its entry lacks, and so does a version that must be replaced.
		hadFalseHash := r.hadFalseHash(f)
		_, hadToMove := base[claim{"version-mismatch", c.dir, c.provider, ""}]
		isOld = isOld || (hadFalseHash || hadToMove) && (c.rule == "missing-platform" || c.rule == "missing-checksums")
		// A host that refuses is a notice under --since, unless the change needs it. The engines' test holds that.
		if !isOld && !hidden[c.dir] && c.rule != "unchecked" {
			gained = append(gained, c)
		}
	}
	slices.SortFunc(gained, func(a, b claim) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return gained
}

func (r threeRuns) baseHasInOtherFolder(f testkit.Finding) bool {
	return slices.ContainsFunc(r.base.Findings, func(old testkit.Finding) bool {
		old.Roots = f.Roots
		return r.isUnchanged(old, f)
	})
}

// hadFalseHash looks at the lock itself, since the head's settings may silence the base's finding.
func (r threeRuns) hadFalseHash(f testkit.Finding) bool {
	lock, _ := r.pull.base.read(r.origin(f.File))
	return isLock(f.File) && slices.ContainsFunc(entriesOf(lock), func(e testkit.LockEntry) bool {
		return e.Address == f.Provider && len(falseHashes(r.registry, e)) > 0
	})
}

// neverExisting are the rules that may be new though both sides have the same finding.
var neverExisting = []string{"changed-module", "unchecked", "unread-module"}

func (r threeRuns) disagreement() string {
	isRefused := func(full report, side tree) bool { return !full.printed && r.hasFolderToCheck(side) }
	if isRefused(r.base, r.pull.base) || isRefused(r.head, r.pull.head) || !r.since.printed {
		return "a run has no report"
	}
	base, head, since := claims(r.base, unmoved), claims(r.head, r.origin), claims(r.since, r.origin)
	for _, c := range r.gained() {
		f, isReported := since[c]
		if !isReported && c.rule == "unread-module" {
			// What a change itself brings in unread is reported as unchecked.
			f, isReported = since[claim{rule: "unchecked", dir: c.dir}]
		}
		switch {
		case r.mayPairOtherwise(c.dir), c.rule == "dead-pin" && r.staysRoot(c.dir):
		case !isReported:
			return "since misses a new " + c.rule
		case f.Existing:
			return "since takes a new " + c.rule + " for existing"
		}
	}
	var renewed []string
	for c, f := range since {
		mustBeOld := !slices.Contains(neverExisting, c.rule) && !r.mayPairOtherwise(c.dir) && r.isUnchanged(base[c], head[c])
		if mustBeOld && !f.Existing && r.isUnchanged(base[c], f) {
			renewed = append(renewed, c.rule)
		}
	}
	if len(renewed) > 0 {
		return "since takes an unchanged " + slices.Min(renewed) + " for new"
	}
	return ""
}

// hasFolderToCheck is false where a full check rightly refuses to run.
func (r threeRuns) hasFolderToCheck(side tree) bool {
	return slices.ContainsFunc(side.dirs(), func(dir string) bool {
		return side.isConfigured(dir) && (!policyOf(r.pull.head).selects || areaOf(dir) != "alpha")
	})
}

// staysRoot reports whether since checks a folder as a root, which a full check cannot know it to have been.
func (r threeRuns) staysRoot(dir string) bool {
	for _, root := range r.since.Roots {
		if r.origin(root.Path) == dir {
			return true
		}
	}
	return false
}

// mayPairOtherwise reports whether lock-guard may see a move where the generator made none, or the reverse.
func (r threeRuns) mayPairOtherwise(dir string) bool {
	isMoved := slices.ContainsFunc(r.moves, func(m move) bool { return isWithin(dir, m.from) })
	// A new folder may be like one that vanishes.
	isAdded := len(r.pull.base.below(dir)) == 0 && len(r.pull.head.below(dir)) > 0
	replaces := isAdded && slices.ContainsFunc(r.pull.base.dirs(), func(old string) bool {
		return r.pull.base.isConfigured(old) && len(r.pull.head.below(old)) == 0 && len(r.moves) == 0
	})
	return isMoved && len(r.edits) > 1 || replaces || liesUnder(dir, "attic")
}

var placePattern = regexp.MustCompile(`-eu\b|:\d+`)

// isUnchanged reports whether two findings say the same of a file with the same content, wherever it lies.
func (r threeRuns) isUnchanged(before, after testkit.Finding) bool {
	words := func(f testkit.Finding) string {
		return placePattern.ReplaceAllString(fmt.Sprint(f.Rule, f.File, f.Message, f.Details, f.Version, f.Roots), "")
	}
	content := func(side tree, f testkit.Finding) string {
		text, _ := side.read(f.File)
		return commentPattern.ReplaceAllString(text, "")
	}
	return before.Rule != "" && words(before) == words(after) && content(r.pull.base, before) == content(r.pull.head, after)
}

// passesFalseHash holds a full check to matching every hash that a root's own lock has.
func passesFalseHash(c *checkout, p pull, full report) string {
	if policyOf(p.head).silencesAlarms {
		return ""
	}
	for _, root := range full.Roots {
		lock, _ := p.head.read(testkit.LockOf(root.Path))
		for _, e := range entriesOf(lock) {
			isFalse := len(falseHashes(c.hosts.registry, e)) > 0
			if isFalse && len(full.Rules("error")) == 0 {
				return "a full check has no error, though a hash is false"
			}
		}
	}
	return ""
}
