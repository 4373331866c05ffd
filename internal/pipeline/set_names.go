package pipeline

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// dependencyName is a provider, a module or an engine that the user names. It may be spelt as in a source argument.
type dependencyName struct {
	permit.Name
	module moduleName
	engine provider.Engine
}

func parseDependencyName(name permit.Name) dependencyName {
	parsed := dependencyName{Name: name, module: parseModuleName(strings.TrimLeft(strings.TrimPrefix(name.Text, "tfr:"), "/"))}
	parsed.engine, _ = provider.ParseEngine(name.Text)
	return parsed
}

// names reports whether the name stands for a source. Without a host, it does so on either public registry.
func (n dependencyName) names(source change.Source) bool {
	switch {
	case source.HasName(n.Text):
		return true
	case source.Kind == change.EngineKind:
		return source == change.EngineSource(n.engine)
	case source.Kind == change.ProviderKind:
		return n.engine == "" && path.Base(source.Path) == strings.ToLower(n.Text)
	}
	isPublic := source.IsPublic() && change.ModuleSource(n.module.Origin).Short() == source.Short() && !strings.HasPrefix(n.Text, "registry.")
	return isPublic || n.module.names(source)
}

// covers is names for a call. A name with a subdirectory stands only for the calls of that.
func (n dependencyName) covers(call module.Remote) bool {
	if n.Text == permit.All {
		return true
	}
	own := subdirOf(n.Text)
	return n.names(change.ModuleSource(call.Origin)) && (own == "" || own == subdirOf(call.Source().Text))
}

func subdirOf(source string) string {
	_, subdir := modfetch.SplitSubdir(source)
	return strings.Trim(subdir, "/")
}

// sourcesIn returns all that some roots depend on.
func sourcesIn(groups []survey.LockGroup) change.Sources {
	sources := change.SourcesOf(groups)
	for _, group := range groups {
		sources[change.EngineSource(group.Engine)]++
	}
	return sources
}

// namesToSet fails unless each of set's names stands for one thing that a checked root has.
func (r reading) namesToSet() (names []dependencyName, notes []string, err error) {
	sources, anywhere := sourcesIn(r.facts.Locks), sourcesIn(r.facts.Unaffected)
	known := map[string]bool{}
	for source := range sources {
		known[source.Short()] = true
	}
	for _, given := range r.head.settings.Intent().Names {
		name := parseDependencyName(given)
		if name.Version == "" && name.module.Version != "" {
			name.Version = strings.TrimPrefix(name.module.Version, "v")
		}
		things, shown := name.thingsIn(sources), safetext.Code(safetext.Address(name.Text))
		switch {
		case name.Text == permit.All, len(things) == 1:
			names = append(names, name)
		case len(things) > 1:
			return nil, nil, usagef("set: %s fits %s; name one in full", shown, strings.Join(things, " and "))
		case r.base != nil && len(name.thingsIn(anywhere)) > 0:
			notes = append(notes, "set: no root that the change touches has "+shown)
		default:
			return nil, nil, usagef("set: no root has %s%s", shown, nearestName(name.Text, slices.Sorted(maps.Keys(known))))
		}
	}
	for source := range sources {
		fitting := slices.DeleteFunc(slices.Clone(names), func(name dependencyName) bool { return !name.names(source) || subdirOf(name.Text) != "" })
		if slices.ContainsFunc(fitting, func(name dependencyName) bool { return name.Version != fitting[0].Version }) {
			return nil, nil, usagef("set: %s is named twice, with different versions; name it once", source.Short())
		}
	}
	return names, notes, nil
}

// thingsIn words each of some sources that the name stands for. Those on the two public registries are one thing.
func (n dependencyName) thingsIn(sources change.Sources) []string {
	things := map[string]bool{}
	for source := range sources {
		if n.names(source) {
			things["the "+string(source.Kind)+" "+source.Short()] = true
		}
	}
	return slices.Sorted(maps.Keys(things))
}
