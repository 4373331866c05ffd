package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// SourcePolicy says which providers and modules may be used.
type SourcePolicy struct {
	// Allowed lacks the key of a kind of which every source is allowed.
	Allowed map[change.Kind][]SourcePattern
	// Pos is where Allowed is set.
	Pos    syntax.Pos
	Denied []Deny
}

// Deny forbids the providers and modules that match a pattern.
type Deny struct {
	Pattern SourcePattern
	// Versions is zero for every version.
	Versions provider.Constraints
	Reason   string
	Pos      syntax.Pos
}

// SourcePattern is a pattern for addresses. One without a host stands for the public registries.
type SourcePattern struct {
	text       string
	host, path string
}

// ParseSourcePattern reads a pattern for a kind of source, or for both kinds if kind is empty.
func ParseSourcePattern(text string, kind change.Kind) (SourcePattern, error) {
	lower := strings.ToLower(strings.TrimSuffix(strings.TrimSpace(text), ".git"))
	parts := strings.Split(lower, "/")
	p, example := SourcePattern{text: text, path: lower}, `"hashicorp/*", "tf.example.com/*/*" or "github.com/acme/**"`
	if len(parts) > 1 && (strings.ContainsAny(parts[0], ".:") || parts[0] == "localhost" || kind == change.ProviderKind && len(parts) == 3) {
		p.host, p.path, _ = strings.Cut(lower, "/")
		parts = parts[1:]
	}
	// A provider has two parts and a registry's module three. A path on another host may have any number.
	fits := slices.Contains(parts, "**") || len(parts) == 2 && kind != change.ModuleKind || kind != change.ProviderKind && (len(parts) == 3 || p.host != "")
	switch {
	case slices.Contains(parts, ""), strings.ContainsAny(lower, "@?! \\"), strings.Contains(lower, "::"):
		return p, fmt.Errorf("%q is not a pattern for addresses; leave out any scheme, user, ref and subdirectory, as in %s", text, example)
	case !fits:
		return p, fmt.Errorf("%q can match no address; a provider is [HOST/]NAMESPACE/TYPE and a registry's module [HOST/]NAMESPACE/NAME/SYSTEM, and ** stands for several parts", text)
	}
	_, err := discover.ParsePattern(lower)
	return p, err
}

func (p SourcePattern) matches(source change.Source) bool {
	onHost := p.host == "" && source.IsPublic() || p.host != "" && doublestar.MatchUnvalidated(p.host, source.Host)
	return onHost && doublestar.MatchUnvalidated(p.path, strings.ToLower(source.Path))
}

// includes reports whether p certainly matches all that other does.
func (p SourcePattern) includes(other SourcePattern) bool {
	within := func(own, theirs string) bool {
		crossesParts := strings.Contains(theirs, "**") || strings.Contains(theirs, "{")
		prefix, takesAll := strings.CutSuffix(own, "**")
		return own == theirs || takesAll && strings.HasPrefix(theirs, prefix) ||
			!crossesParts && !strings.ContainsAny(own, "[") && doublestar.MatchUnvalidated(own, theirs)
	}
	sameHost := p.host == other.host || p.host != "" && other.host != "" && within(p.host, other.host) || p.host == "" && change.Source{Host: other.host}.IsPublic()
	return sameHost && within(p.path, other.path)
}

// IsZero reports whether everything is allowed.
func (p SourcePolicy) IsZero() bool { return len(p.Allowed) == 0 && len(p.Denied) == 0 }

// ban is why a source is forbidden.
type ban struct {
	cause     string
	pos       syntax.Pos
	byVersion bool
}

func (p SourcePolicy) forbids(source change.Source, version provider.Version) (ban, bool) {
	if allowed, limited := p.Allowed[source.Kind]; limited && !slices.ContainsFunc(allowed, func(pattern SourcePattern) bool { return pattern.matches(source) }) {
		return ban{cause: "is not among the allowed sources", pos: p.Pos}, true
	}
	for _, deny := range p.Denied {
		if deny.Pattern.matches(source) && (deny.Versions.IsZero() || !version.IsZero() && deny.Versions.Admits(version)) {
			return ban{strings.TrimSuffix("is denied: "+deny.Reason, ": "), deny.Pos, !deny.Versions.IsZero()}, true
		}
	}
	return ban{}, false
}

// ForbidsProvider reports whether one of the folders may not use a release. With no version, it
// reports whether that holds for every version. A forbidden source whose finding is silenced is used as any other.
func (p Policy) ForbidsProvider(dirs []string, id provider.ReleaseID) bool {
	_, forbidden := p.Sources.forbids(change.ProviderSource(id.Address), id.Version)
	// An ignore block for some versions can be applied only once the version is known.
	undecided := id.Version.IsZero() && slices.ContainsFunc(p.Ignores, func(i Ignore) bool {
		return i.Rule == ForbiddenSource.ID && !i.Versions.IsZero() && i.Provider.On("") == id.Address.On("")
	})
	return forbidden && !undecided && p.Reports(ForbiddenSource, dirs, id)
}

// ForbidsModule is ForbidsProvider for a remote module.
func (p Policy) ForbidsModule(dir string, origin module.Origin) bool {
	_, forbidden := p.Sources.forbids(change.ModuleSource(origin), origin.ParsedVersion())
	return forbidden && p.Reports(ForbiddenSource, []string{dir}, provider.ReleaseID{Version: origin.ParsedVersion()})
}
