package pipeline

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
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

// outdatedModules gives the newest versions of each module that the repository itself calls.
func (a *Analysis) outdatedModules(ctx context.Context) []report.ModuleStatus {
	calls := slices.DeleteFunc(callsIn(a.facts), func(call rootCall) bool { return !call.InRepository })
	rows := iter.Mapper[rootCall, report.ModuleStatus]{MaxGoroutines: moduleRequests}.Map(calls, func(call *rootCall) report.ModuleStatus {
		versions, err := a.head.session.fetcher.Versions(ctx, *call.Remote)
		return report.ModuleStatus{
			Root: call.root, Source: change.ModuleSource(call.Origin), Version: call.Version, Allowed: versions.Allowed, Newest: versions.Newest, Unknown: err != nil,
		}
	})
	slices.SortFunc(rows, func(a, b report.ModuleStatus) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), a.Source.Compare(b.Source), change.CompareVersions(a.Version, b.Version), cmp.Compare(a.Allowed, b.Allowed))
	})
	return slices.Compact(rows)
}

// readInstalled gives each checked root the packages that init has installed in it.
func (a *Analysis) readInstalled(ctx context.Context) error {
	switch {
	case a.repair:
		return usagef("installed only checks; what init has installed is never locked, so leave it out to repair")
	case !a.facts.Sums.Exists:
		return usagef("installed: there is no %s to hold the modules against; write it with `lock-guard fix --lock-modules`, and commit it", sumfile.Name)
	}
	iter.ForEach(a.facts.Locks, func(group *survey.LockGroup) {
		for i, root := range group.Roots {
			group.Roots[i].Installed = a.head.session.installation(ctx, root)
		}
	})
	return nil
}

func (s *Session) installation(ctx context.Context, root survey.Root) *survey.Installation {
	found := &survey.Installation{}
	if len(root.Tree.Remotes) == 0 && root.Tree.Complete() {
		return found
	}
	installed, err := modfetch.ReadInstalled(ctx, modfetch.InstalledRoot{
		Dir: filepath.Join(s.repo.Top(), filepath.FromSlash(root.Path)), Engine: root.Engine, Terragrunt: root.Kind == discover.Terragrunt, Env: s.config.Env,
	})
	hasRemoteSource := root.Module.Source != nil && root.Module.Source.Dir == ""
	switch absent := errors.Is(err, modfetch.ErrNoManifest); {
	case hasRemoteSource && (absent || err == nil):
		found.NotInitialised = absent
		found.Gap = "a unit's own source is not checked, because Terragrunt writes into its copy; `lock-guard check` without --installed verifies it"
	case absent:
		found.Gap, found.NotInitialised = "no installed modules were found; run init first, with the same TF_DATA_DIR", true
	case err != nil:
		found.Packages = []survey.Package{{Lock: module.Lock{NoSum: err.Error()}, Origin: module.Origin{Host: root.Path}, InstalledIn: root.Path}}
	}
	for _, call := range root.Tree.Remotes {
		isCall := func(pkg modfetch.InstalledPackage) bool { return leadsTo(call, pkg.Call) }
		if err == nil && call.InRepository && len(call.Names) > 0 && !slices.ContainsFunc(installed, isCall) {
			found.Gap = "some of the called modules are not installed; run init again"
		}
	}
	for _, pkg := range installed {
		names := strings.Split(pkg.Call, ".")
		// The manifest keeps the modules of calls that are gone. The engine loads only those below a call that is still there.
		i := slices.IndexFunc(root.Tree.Remotes, func(call module.Remote) bool { return leadsTo(call, pkg.Call) })
		if i < 0 && root.Tree.Complete() {
			continue
		}
		own := survey.Package{Lock: pkg.Lock, Origin: pkg.Origin, Pos: root.Tree.Anchor, Names: names, InstalledIn: pkg.Dir}
		if i >= 0 {
			own.Pos = root.Tree.Remotes[i].Pos
		}
		if !filepath.IsAbs(pkg.Dir) {
			own.InstalledIn = path.Join(root.Path, pkg.Dir)
		}
		found.Packages = append(found.Packages, own)
	}
	return found
}

// leadsTo reports whether a manifest's key is that of a call, or of one below it. The key of a test's module starts with the test's file.
func leadsTo(call module.Remote, key string) bool {
	names := strings.Join(call.Names, ".") + "."
	return len(call.Names) == 0 || strings.HasPrefix(key+".", names) || strings.HasPrefix(key, "test.") && strings.Contains(key+".", "."+names)
}
