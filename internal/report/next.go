package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/rules"
)

// nextSteps says, in sentences, what to run about the new findings, and what that will leave.
// The first is proved by the plan. The others are what an option, or the network, should add.
func (r Report) nextSteps() (proved string, further []string) {
	var commands []string
	var left Tally
	repairs, fixable := map[string]int{}, 0
	var awaitsHosts, ignoresLocks bool
	for _, f := range r.Findings {
		switch g := f.Effect.Gap; {
		case f.Existing, r.hides(f) && !f.Fixable:
		case f.Fixable:
			fixable++
		case f.Advised != "":
			commands, repairs[f.Advised] = append(commands, f.Advised), repairs[f.Advised]+1
		case g != nil && g.AwaitsNetwork() && r.OnlineCheck != "":
			awaitsHosts = true
		case f.Rule == rules.Unchecked.ID:
			// Its own text says whether to try again or to give a token.
		case f.Severity > rules.Notice:
			ignoresLocks = ignoresLocks || f.Rule == rules.IgnoredLock.ID
			left.add(f.Severity)
		}
	}
	if fixable > 0 {
		proved = fmt.Sprintf("`%s` repairs %s.", r.FixCommand, thousands(fixable))
	}
	// A plain fix is shorter than one with an option, and comes first.
	slices.SortFunc(commands, func(a, b string) int { return len(a) - len(b) })
	for _, command := range commands {
		if count := repairs[command]; count > 0 {
			further, repairs[command] = append(further, fmt.Sprintf("`%s` should repair %s.", command, thousands(count))), 0
		}
	}
	if r.OnlineCheck != "" && len(further) > 0 {
		further[0] = "With the network, " + further[0]
	}
	counts, _ := left.counts()
	switch byHand := strings.Join(counts, " and "); {
	case byHand != "" && fixable+len(commands) > 0:
		further = append(further, "That leaves "+byHand+" to repair by hand.")
	case byHand != "" && awaitsHosts && !ignoresLocks:
		further = append(further, "Repair "+byHand+" by hand.")
	}
	switch {
	case ignoresLocks:
		further = append(further, "Remove the rule that makes git ignore the locks, and `"+r.OnlineFix+"` can make them.")
	case awaitsHosts && len(commands) == 0:
		further = append(further, "With the network, `"+r.OnlineCheck+"` checks the rest.")
	}
	return proved, further
}

// platformsHint tells a new user, whose locks lack platforms all over, that the wanted platforms are only a default.
func (r Report) platformsHint() string {
	const leastLocks = 3
	lacking := map[string]bool{}
	for _, f := range r.Findings {
		if f.Rule == rules.MissingPlatform.ID {
			lacking[f.Pos.File] = true
		}
	}
	if r.DefaultPlatforms == "" || r.Compared() || len(lacking) < leastLocks {
		return ""
	}
	return "The wanted platforms are " + r.DefaultPlatforms + ". If you use others, set `platforms` in .lock-guard.hcl first."
}
