package modfetch

import (
	"maps"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// The kinds of cache entry that hold a package.
const (
	// contentsKind holds the skeleton of contents. Its number changes whenever it keeps something new.
	contentsKind cache.Kind = "module-4"
	// sumKind holds the sumfile.Content of a package as last downloaded. Its number changes with the definition of that.
	sumKind cache.Kind = "module-sum-2"
)

// UnsafeKind held whole sources and values of modules, and so perhaps their secrets. A run deletes it.
const UnsafeKind cache.Kind = "module-1"

// skeleton returns the contents without what could be a secret.
func (c contents) skeleton() contents {
	if c.Skeleton {
		return c
	}
	files, withheld := module.Skeleton(c.Files, mayStore)
	c.Skeleton, c.Files, c.Notes = true, files, maps.Clone(c.Notes)
	for dir := range withheld {
		note := c.Notes[dir]
		note.Withheld = true
		c.Notes[dir] = note
	}
	return c
}

// mayStore reports whether a source inside a package has no login, no signature and no path that must be masked.
func mayStore(source string) bool {
	c, err := parseCall(module.RemoteSource{Text: source}, provider.Terraform)
	return err == nil && isOnlyAName(c.origin) && safetext.Source(source) == source
}
