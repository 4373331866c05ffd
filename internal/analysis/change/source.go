package change

import (
	"cmp"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Kind is the kind of a dependency.
type Kind string

// The kinds. The words are part of the JSON report.
const (
	ProviderKind Kind = "provider"
	ModuleKind   Kind = "module"
	EngineKind   Kind = "engine"
)

// Source names a provider, a remote module or an engine, without a version. An engine has no host.
type Source struct {
	Kind Kind
	Host string
	// Path is NAMESPACE/TYPE for a provider, and a module.Origin's for a module.
	Path string
}

// ProviderSource returns the source of a provider.
func ProviderSource(address provider.Address) Source {
	return Source{ProviderKind, address.Host.ForDisplay(), address.Namespace + "/" + address.Type}
}

// ModuleSource returns the source of a remote module.
func ModuleSource(origin module.Origin) Source { return Source{ModuleKind, origin.Host, origin.Path} }

// EngineSource returns the source of an engine.
func EngineSource(engine provider.Engine) Source {
	return Source{Kind: EngineKind, Path: string(engine)}
}

// String returns the full address.
func (s Source) String() string {
	if s.Kind == EngineKind {
		return s.Path
	}
	return s.Host + "/" + s.Path
}

// Short returns the address for people: without its host, if that is a public registry.
func (s Source) Short() string {
	if s.IsPublic() {
		return s.Path
	}
	return s.String()
}

// IsPublic reports whether the source is on one of the engines' public registries.
func (s Source) IsPublic() bool {
	_, public := provider.EngineOfHost(svchost.Hostname(s.Host))
	return public
}

// Compare orders sources by kind, providers first, and then by address.
func (s Source) Compare(other Source) int {
	return cmp.Or(cmp.Compare(other.Kind, s.Kind), cmp.Compare(s.Host, other.Host), cmp.Compare(s.Path, other.Path))
}

// owner is the namespace, or the owner of a git repository. A file at the top of a host has none.
func (s Source) owner() string {
	if owner, _, found := strings.Cut(s.Path, "/"); found {
		return strings.ToLower(owner)
	}
	return ""
}

// sharedHost is the host, with both public registries counted as one: they share their namespaces.
func (s Source) sharedHost() string {
	if s.IsPublic() {
		return ""
	}
	return s.Host
}

// Publisher names who controls the source: its namespace or git owner, with the host unless that is a public registry.
func (s Source) Publisher() string { return strings.Trim(s.sharedHost()+"/"+s.owner(), "/") }

// Sources counts the uses of each source.
type Sources map[Source]int

// SourcesOf counts the providers that groups lock or need, and the remote modules that they call.
func SourcesOf(groups []survey.LockGroup) Sources {
	providers, sources := map[provider.Address]int{}, Sources{}
	for _, group := range groups {
		for _, entry := range group.Lock.Entries {
			providers[entry.Address]++
		}
		for _, need := range group.Needs {
			if !group.Lock.Has(need.Address) {
				providers[need.Address]++
			}
		}
		for _, root := range group.Roots {
			for _, remote := range root.Tree.Remotes {
				sources[ModuleSource(remote.Origin)]++
			}
		}
	}
	for address, uses := range providers {
		sources[ProviderSource(address)] = uses
	}
	return sources
}

// Within reports whether known has each of the sources.
func (s Sources) Within(known Sources) bool {
	for source := range s {
		if known[source] == 0 {
			return false
		}
	}
	return true
}

// NewAmong returns those of the sources whose publisher none of the known ones has.
// HashiCorp's namespace on the public registries is never new.
func (s Sources) NewAmong(known Sources) map[Source]bool {
	publishers := map[[2]string]bool{{"", provider.DefaultNamespace}: true}
	for source := range known {
		publishers[[2]string{source.sharedHost(), source.owner()}] = true
	}
	found := map[Source]bool{}
	for source := range s {
		if !publishers[[2]string{source.sharedHost(), source.owner()}] {
			found[source] = true
		}
	}
	return found
}
