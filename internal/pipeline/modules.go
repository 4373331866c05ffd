package pipeline

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// moduleRequests bounds how many hosts are asked about modules at once.
const moduleRequests = 8

// rootCall is one remote call of one root.
type rootCall struct {
	root string
	*module.Remote
}

func callsIn(facts survey.Facts) (calls []rootCall) {
	for _, group := range facts.Locks {
		for _, root := range group.Roots {
			for i := range root.Tree.Remotes {
				if !root.Tree.Remotes[i].Forbidden {
					calls = append(calls, rootCall{root.Path, &root.Tree.Remotes[i]})
				}
			}
		}
	}
	return calls
}

// lookUpClaims asks for the tags that the comments on pinned commits name, where the change edits either.
func (a *Analysis) lookUpClaims(ctx context.Context) map[survey.Claim]survey.ClaimedTag {
	calls := slices.DeleteFunc(callsIn(a.facts), func(call rootCall) bool {
		return call.Claim == "" || slices.ContainsFunc(a.base.Inventory[call.root].Modules, func(was module.Remote) bool {
			return was.Origin == call.Origin && was.Claim == call.Claim
		})
	})
	found := iter.Mapper[rootCall, survey.ClaimedTag]{MaxGoroutines: moduleRequests}.Map(calls, func(call *rootCall) survey.ClaimedTag {
		tag, err := a.head.session.fetcher.ClaimedTag(ctx, *call.Remote)
		return survey.ClaimedTag{Tag: tag, Err: err}
	})
	tags := map[survey.Claim]survey.ClaimedTag{}
	for i, call := range calls {
		tags[survey.Claim{Origin: call.Origin, Tag: call.Claim}] = found[i]
	}
	return tags
}
