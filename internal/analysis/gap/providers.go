package gap

import (
	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/choose"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

// OfflineHint is the hint for a provider that an offline run could not verify.
const OfflineHint = "hashes were only counted; one run with the network verifies them, and fills the cache"

// InProviders lists what the registries left unknown of the checked locks, and of the releases that fix would move them to.
func InProviders(groups []survey.LockGroup, audits audit.Result, moves choose.Moves) (gaps List) {
	for i := range groups {
		group := &groups[i]
		for _, p := range group.Providers {
			if audits.DepthOf(group, p) != audit.Counted {
				gaps = append(gaps, inEntry(audits.Of(group, p), moves.Of(group, p.Address), audits)...)
			}
		}
	}
	return gaps
}

// InNewest lists the providers whose newest version was asked for, and is unknown.
func InNewest(audits audit.Result) (gaps List) {
	for address, list := range audits.Latest {
		if list.Err != nil && list.Err.Kind != provider.NotFound {
			gaps = append(gaps, Gap{Kind: NewestProvider, Subject: address.String(), Remedy: remedyOf(list.Err)})
		}
	}
	return gaps
}

func inEntry(e audit.Entry, move choose.Move, audits audit.Result) (gaps List) {
	add := func(kind Kind, id provider.ReleaseID, hostErr *provider.Error) {
		g := Gap{Kind: kind, Folders: e.Group.Dirs, Subject: e.Address.String(), Release: id, LeftAlone: e.IsLeftAlone()}
		if hostErr != nil {
			g.Host, g.Cause, g.Hint, g.Remedy = hostErr.Host, hostErr.Cause, hostErr.Hint, remedyOf(hostErr)
			if hostErr.Kind == provider.NotCached {
				g.Hint = OfflineHint
			}
		}
		gaps = append(gaps, g)
	}
	if e.Depth == audit.Forbidden || e.Depth == audit.Denied && e.Group.Keeps(e.Provider) {
		add(RefusedProvider, e.Release(), nil)
	}
	for _, failed := range audit.WithErrors(e.Errors, move.Failed) {
		if failed.IsAnswer() {
			add(RefusedProvider, failed.Release, failed.Err)
		} else {
			add(Provider, failed.Release, failed.Err)
		}
	}
	if hostErr := e.NotMirrored(); hostErr != nil {
		add(Provider, e.Release(), hostErr)
	}
	// A release that cannot be verified has no age to speak of.
	dateKind := func(matters bool, hostErr *provider.Error) Kind {
		if matters && hostErr.Kind != provider.NotCached && !gaps.Has(Provider) && !gaps.Has(RefusedProvider) {
			return Date
		}
		return MootDate
	}
	isCompared := e.Base != nil
	// A change does not depend on the age of a version that the base has too.
	if e.Date.Err != nil && e.HasAge() && (!isCompared || e.IsNew()) {
		add(dateKind(true, e.Date.Err), e.Release(), e.Date.Err)
	}
	// Under a change, a move that nobody asked for has a finding of its own.
	if failed := move.Undated; failed != nil {
		add(dateKind(!isCompared || e.Target != nil, failed.Err), failed.Release, failed.Err)
	}
	for _, id := range e.Previous() {
		before := audits.Releases[id]
		if e.HasSigner() && before.Err != nil {
			gaps = append(gaps, Gap{Kind: Signer, Folders: e.Group.Dirs, Subject: id.String(), Release: id, Remedy: remedyOf(before.Err)})
		}
	}
	return gaps
}

func remedyOf(hostErr *provider.Error) Remedy {
	switch hostErr.Kind {
	case provider.NotCached, provider.NotMirrored:
		return NoHost
	case provider.Unreachable, provider.Undated:
		return Retry
	}
	return ByUser
}
