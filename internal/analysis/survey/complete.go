package survey

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/tf/provider"
)

// NotChecked says, in a line for each cause, what the facts lack for a complete check.
// The policy plays no part: a silenced finding is no less unknown.
func (f Facts) NotChecked() (causes []string) {
	var unread, locks int
	unverified := map[provider.Address]bool{}
	for _, group := range f.Locks {
		for _, root := range group.Roots {
			if !root.Tree.Complete() {
				unread++
			}
		}
		if !group.Lock.Readable() {
			locks++
		}
		for _, sel := range group.Selections {
			if sel.Forbidden || len(f.Registry.Errors(group, sel)) > 0 {
				unverified[sel.Address] = true
			}
		}
	}
	var signers int
	for _, release := range f.Registry.Previous {
		if !release.Known() {
			signers++
		}
	}
	for _, cause := range []struct {
		count        int
		noun, format string
	}{
		{unread, "root", "%s could not be read completely"},
		{locks, "lock", "%s could not be read"},
		{len(unverified), "provider", "%s could not be verified"},
		{signers, "replaced release", "the signer of %s could not be looked up"},
	} {
		if cause.count > 0 {
			causes = append(causes, fmt.Sprintf(cause.format, english.Plural(cause.count, cause.noun, "")))
		}
	}
	return causes
}
