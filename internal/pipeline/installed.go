package pipeline

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// withInstalled returns the facts with the packages that init has installed in each checked root.
func (r reading) withInstalled(ctx context.Context) (survey.Facts, error) {
	facts := r.facts
	switch {
	case r.repairs():
		return facts, usagef("installed only checks; what init has installed is never locked, so leave it out to repair")
	case !facts.Sums.Exists:
		return facts, usagef("installed: there is no %s to hold the modules against; write it with `lock-guard fix --lock-modules`, and commit it", sumfile.Name)
	}
	facts.Locks = iter.Map(facts.Locks, func(group *survey.LockGroup) survey.LockGroup {
		own := *group
		own.Roots = slices.Clone(group.Roots)
		for i, root := range own.Roots {
			own.Roots[i].Installed = &survey.Installation{}
			if root.Role == discover.IsRoot {
				own.Roots[i].Installed = r.head.session.installation(ctx, root)
			}
		}
		return own
	})
	return facts, nil
}

func (s *Session) installation(ctx context.Context, root survey.Root) *survey.Installation {
	found := &survey.Installation{}
	if len(root.Tree.Remotes) == 0 && root.Tree.Complete() {
		return found
	}
	installed, err := modfetch.ReadInstalled(ctx, modfetch.InstalledRoot{
		Dir: filepath.Join(s.repo.Top(), filepath.FromSlash(root.Path)), Engine: root.Engine, Terragrunt: root.Kind == discover.Terragrunt, Env: s.config.Env,
		Checkout: s.repo.Top(), DownloadDir: root.Module.DownloadDir,
		SpelledOut: func(key string) bool {
			return slices.ContainsFunc(root.Tree.Remotes, func(call module.Remote) bool { return !call.Source().Foreign && isCall(call, key) })
		},
	})
	hasRemoteSource := root.Module.Source != nil && root.Module.Source.Dir == ""
	switch none, absent := errors.AsType[*modfetch.NoManifestError](err); {
	case absent && none.Cause != "":
		found.Gap, found.NotInitialised = none.Cause, true
	case hasRemoteSource && (err == nil || absent && needsNoManifest(root.Tree, none)):
		found.Gap = "a unit's own source is not checked, because Terragrunt writes into its copy; `lock-guard check` without --installed verifies it"
	case absent:
		found.Gap, found.NotInitialised = "no installed modules were found; run init first, with the same TF_DATA_DIR", true
	case err != nil:
		found.Packages = []survey.Package{{Lock: module.Lock{NoSum: err.Error()}, Origin: module.Origin{Host: root.Path}, InstalledIn: root.Path}}
	}
	for _, call := range root.Tree.Remotes {
		isInstalled := func(pkg modfetch.InstalledPackage) bool { return leadsTo(call, pkg.Call) }
		if err == nil && call.InRepository && len(call.Names) > 0 && !slices.ContainsFunc(installed, isInstalled) {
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
		for _, call := range root.Tree.Remotes {
			if call.Key == pkg.Key {
				own.DotFile = call.DotFile
			}
		}
		if !filepath.IsAbs(pkg.Dir) {
			own.InstalledIn = path.Join(root.Path, pkg.Dir)
		}
		found.Packages = append(found.Packages, own)
	}
	return found
}

// needsNoManifest reports whether init has left none because a unit's source calls no module.
// A source that was not read may call some, so only an init that has run tells.
func needsNoManifest(tree module.Tree, none *modfetch.NoManifestError) bool {
	callsModules := slices.ContainsFunc(tree.Remotes, func(call module.Remote) bool { return len(call.Names) > 0 })
	return !callsModules && (none.InitRan || none.HasCopy && tree.Complete())
}

// isCall reports whether a manifest's key is that of a call itself.
func isCall(call module.Remote, key string) bool {
	names := strings.Join(call.Names, ".")
	return key == names || strings.HasPrefix(key, "test.") && strings.HasSuffix(key, "."+names)
}

// leadsTo reports whether a manifest's key is that of a call, or of one below it. The key of a test's module starts with the test's file.
func leadsTo(call module.Remote, key string) bool {
	names := strings.Join(call.Names, ".") + "."
	return len(call.Names) == 0 || strings.HasPrefix(key+".", names) || strings.HasPrefix(key, "test.") && strings.Contains(key+".", "."+names)
}
