package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/set"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
)

// namedCall is one call of a module that set names, in one root.
type namedCall struct {
	root *survey.Root
	*module.Remote
	name dependencyName
	// model is the call whose version it is to take, under versions-from.
	model *module.Remote
	// published is what its host lists, unless err says why that is unknown.
	published []string
	err       error
}

// asked is the version that a call is to get, as the user or the model spells it.
func (c namedCall) asked() string {
	if c.model != nil {
		return set.Bare(cmp.Or(c.model.Claim, c.model.Version))
	}
	return c.name.Version
}

func (c namedCall) held(hold survey.Hold) set.Want {
	want := set.CallWant(c.root.Path, c.Remote, cmp.Or(c.asked(), set.Newest))
	hold.Pos = cmp.Or(hold.Pos, c.Pos)
	want.Holds = []survey.Hold{hold}
	return want
}

func (r reading) moduleWants(ctx context.Context, writer set.Writer, names []dependencyName, source sourceOfVersions) (wants []set.Want, notes []string, err error) {
	calls, notes := r.namedCalls(names, source)
	lookups := iter.Iterator[namedCall]{MaxGoroutines: moduleRequests}
	lookups.ForEach(calls, func(call *namedCall) {
		unversioned := call.Unmasked()
		unversioned.Version = ""
		if r.head.settings.forbidsFetch(call.root.Path, unversioned) {
			call.err = errors.New("the policy forbids it")
			return
		}
		versions, err := r.head.session.fetcher.Versions(ctx, *call.Remote)
		call.published, call.err = versions.Published, err
	})
	for _, name := range names {
		if err := checkReleased(name, calls); err != nil {
			return nil, nil, err
		}
	}
	return iter.Mapper[namedCall, set.Want]{MaxGoroutines: moduleRequests}.Map(calls, func(call *namedCall) set.Want { return r.callWant(ctx, writer, *call) }), notes, nil
}

// namedCalls lists the repository's calls of the named modules. A call inside a remote module counts only where the root has no other.
func (r reading) namedCalls(names []dependencyName, source sourceOfVersions) (calls []namedCall, notes []string) {
	var nested, unpaired []string
	for _, group := range r.facts.Locks {
		for i := range group.Roots {
			root := &group.Roots[i]
			for j := range root.Tree.Remotes {
				call := namedCall{root: root, Remote: &root.Tree.Remotes[j]}
				at := slices.IndexFunc(names, func(name dependencyName) bool { return name.covers(*call.Remote) })
				if at < 0 || !call.InRepository && names[at].Text == permit.All {
					continue
				}
				call.name, call.model = names[at], source.modelOf(root.Path, *call.Remote)
				hasOwn := slices.ContainsFunc(root.Tree.Remotes, func(other module.Remote) bool { return other.InRepository && call.name.covers(other) })
				switch {
				case source.isGiven && call.model == nil:
					unpaired = append(unpaired, call.Pos.String())
				case !call.InRepository && hasOwn:
					nested = append(nested, call.Pos.String())
				default:
					calls = append(calls, call)
				}
			}
		}
	}
	for text, places := range map[string][]string{"the remote modules of these lines call it too, at versions of their own": nested, "versions-from has no one version for these calls, which stay": unpaired} {
		if len(places) > 0 {
			notes = append(notes, "set: "+text+": "+safetext.List(slices.Compact(slices.Sorted(slices.Values(places))), 5))
		}
	}
	slices.Sort(notes)
	return calls, notes
}

// checkReleased fails if no call's host lists the version that a name gives, unless one of them could not be asked.
func checkReleased(name dependencyName, calls []namedCall) error {
	var published []string
	var source change.Source
	for _, call := range calls {
		if call.name != name {
			continue
		}
		mayHaveIt := call.err != nil || len(set.Fitting(call.published, name.Version, "")) > 0
		if mayHaveIt {
			return nil
		}
		source, published = change.ModuleSource(call.Origin), append(published, call.published...)
	}
	if source == (change.Source{}) || name.Version == "" {
		return nil
	}
	return usagef("set: %s has no version %s%s", source.Short(), name.Version, nearestVersions(name.Version, published))
}

func (r reading) callWant(ctx context.Context, writer set.Writer, call namedCall) set.Want {
	release, hold := r.releaseFor(ctx, call)
	switch {
	case hold != nil:
		return call.held(*hold)
	case !call.InRepository && call.Version != release.Name:
		return call.held(survey.Hold{Reason: fmt.Sprintf("this line brings in a remote module, which calls it in %s", call.CallPos)})
	}
	return writer.Module(*call.root, call.Remote, release)
}

// releaseFor returns the newest release that a call's name stands for and the policy allows, or what its model has.
func (r reading) releaseFor(ctx context.Context, call namedCall) (set.Release, *survey.Hold) {
	candidates, release := set.Fitting(call.published, call.asked(), cmp.Or(call.Claim, call.Version)), set.Release{Published: call.published}
	model := call.model
	switch {
	case model != nil && model.Version == call.Version:
		return set.Release{Name: call.Version}, nil
	case call.err != nil:
		return release, hostHold(call.err)
	case model != nil && model.Ref == module.RefCommit:
		candidates, release.Commit = []string{cmp.Or(model.Claim, model.Version)}, model.Version
	case model != nil && !model.Registry:
		candidates = []string{model.Version}
	case len(candidates) == 0 && len(call.published) > 0:
		return release, &survey.Hold{Reason: "no such version is published in its series, which ends at " + call.published[len(call.published)-1]}
	case len(candidates) == 0:
		return release, &survey.Hold{Reason: "no such version of it is published"}
	}
	i := slices.IndexFunc(candidates, func(name string) bool {
		origin := call.Unmasked()
		origin.Version = name
		return !r.head.settings.Policy.ForbidsModule(call.root.Path, origin)
	})
	if i < 0 {
		return release, &survey.Hold{Reason: "the policy denies " + candidates[0]}
	}
	release.Name = candidates[i]
	if call.Ref != module.RefCommit || release.Commit != "" {
		return release, nil
	}
	claiming := *call.Remote
	claiming.Claim = release.Name
	tag, err := r.head.session.fetcher.ClaimedTag(ctx, claiming)
	if err != nil {
		return release, hostHold(err)
	}
	release.Commit = tag.Commit
	return release, nil
}

func hostHold(err error) *survey.Hold {
	failure, isOfHost := errors.AsType[*module.FetchError](err)
	return &survey.Hold{Reason: causeOf(err), Unanswered: isOfHost && !failure.Invalid}
}
