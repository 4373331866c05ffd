package pipeline

import (
	"context"
	"maps"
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

func callsIn(groups ...[]survey.LockGroup) (calls []rootCall) {
	for _, group := range slices.Concat(groups...) {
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

// lookUpClaims asks for the tags that the comments on pinned commits name, on both sides, where the change edits either.
func (s *Session) lookUpClaims(ctx context.Context, head, base survey.Facts) map[survey.Claim]survey.ClaimedTag {
	type claimIn struct {
		root string
		survey.Claim
	}
	claimsOf := func(facts survey.Facts) map[claimIn]*module.Remote {
		claims := map[claimIn]*module.Remote{}
		for _, call := range callsIn(facts.Locks, facts.Libraries) {
			if call.Claim != "" {
				claims[claimIn{call.root, survey.Claim{Origin: call.Origin, Tag: call.Claim}}] = call.Remote
			}
		}
		return claims
	}
	now, was, asked := claimsOf(head), claimsOf(base), map[survey.Claim]*module.Remote{}
	for _, sides := range [][2]map[claimIn]*module.Remote{{now, was}, {was, now}} {
		for key, call := range sides[0] {
			if sides[1][key] == nil {
				asked[key.Claim] = call
			}
		}
	}
	claims := slices.Collect(maps.Keys(asked))
	found := iter.Mapper[survey.Claim, survey.ClaimedTag]{MaxGoroutines: moduleRequests}.Map(claims, func(claim *survey.Claim) survey.ClaimedTag {
		tag, err := s.fetcher.ClaimedTag(ctx, *asked[*claim])
		return survey.ClaimedTag{Tag: tag, Err: err}
	})
	tags := map[survey.Claim]survey.ClaimedTag{}
	for i, claim := range claims {
		tags[claim] = found[i]
	}
	return tags
}
