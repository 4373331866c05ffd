package options

import (
	"fmt"
	"maps"
	"slices"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// LooserThan lists the ways in which the options check less, or fail on less, than base does in the given folders.
func (o Options) LooserThan(base Options, dirs []string) []string {
	ways := o.Policy.LooserThan(base.Policy, base.alias)
	if base.FailOn != rules.Off && (o.FailOn == rules.Off || o.FailOn > base.FailOn) {
		words := severityWords("never")
		ways = append(ways, fmt.Sprintf("fail-on goes from %s to %s", words[rules.Error-base.FailOn], words[rules.Error-o.FailOn]))
	}
	if slices.Index(verifyLevels, o.Verify) < slices.Index(verifyLevels, base.Verify) {
		ways = append(ways, fmt.Sprintf("verify goes from %s to %s", base.Verify, o.Verify))
	}
	losing := map[string][]string{}
	var unfollowed []string
	for _, dir := range dirs {
		if was := base.RootPolicy(dir).Follows.Dir; was != "" && was != o.RootPolicy(dir).Follows.Dir {
			unfollowed = append(unfollowed, dir)
		}
		wanted := o.PlatformsFor(dir)
		lost := slices.DeleteFunc(slices.Clone(base.PlatformsFor(dir)), func(p provider.Platform) bool { return slices.Contains(wanted, p) })
		if len(lost) > 0 {
			losing[provider.JoinPlatforms(lost)] = append(losing[provider.JoinPlatforms(lost)], dir)
		}
	}
	for _, platforms := range slices.Sorted(maps.Keys(losing)) {
		ways = append(ways, fmt.Sprintf("platforms drops %s in %s", platforms, safetext.List(losing[platforms], 10)))
	}
	if len(unfollowed) > 0 {
		ways = append(ways, "these roots no longer follow the root that they did: "+safetext.List(unfollowed, 10))
	}
	return ways
}
