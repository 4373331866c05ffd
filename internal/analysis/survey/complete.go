package survey

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/tf/provider"
)

// NotChecked says, in a line for each cause, what the facts lack for a complete check.
// The policy plays no part: a silenced finding is no less unknown.
func (f Facts) NotChecked() (causes []string) {
	var unread, locks, unlisted int
	unverified, signers, undated := map[provider.Address]bool{}, map[provider.ReleaseID]bool{}, map[provider.Address]bool{}
	for _, group := range f.Locks {
		for _, root := range group.Roots {
			if !root.Tree.Complete() {
				unread++
			}
		}
		if !group.Lock.Readable() {
			locks++
		}
		for _, sel := range group.Audited() {
			if len(f.Registry.missingDates(group, sel)) > 0 {
				undated[sel.Address] = true
			}
			failed := slices.ContainsFunc(f.Registry.Errors(group, sel), func(e LookupError) bool { return !e.OfDate })
			if sel.Forbidden || failed {
				unverified[sel.Address] = true
			}
		}
	}
	for id, release := range f.Registry.Previous {
		if !release.Known() {
			signers[id] = true
		}
	}
	for _, list := range f.Registry.Latest {
		if list.Err != nil && list.Err.Kind != provider.NotFound {
			unlisted++
		}
	}
	for _, cause := range []struct {
		count        int
		noun, format string
	}{
		{unread, "root", "%s could not be read completely"},
		{locks, "lock", "%s could not be read"},
		{len(unverified), "provider", "%s could not be verified"},
		{len(signers), "release", "the signer of %s could not be looked up"},
		{len(undated), "provider", "the release dates of %s could not be looked up"},
		{unlisted, "provider", "the newest version of %s could not be looked up"},
	} {
		if cause.count > 0 {
			causes = append(causes, fmt.Sprintf(cause.format, english.Plural(cause.count, cause.noun, "")))
		}
	}
	return causes
}
