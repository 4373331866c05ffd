package registry

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

// parseWarnings keeps the start of a registry's warnings. They are optional, so another shape is no error.
// They are shown and cached, so they lose the token that was sent, and the logins and queries of their links.
func parseWarnings(list json.RawMessage, token string) []string {
	const maxWarnings, maxBytes = 5, 500
	var texts []string
	_ = json.Unmarshal(list, &texts)
	warnings := []string{}
	for _, text := range texts {
		text = strings.Join(strings.Fields(safetext.Message(safetext.Hide(text, token))), " ")
		if text != "" && len(warnings) < maxWarnings {
			warnings = append(warnings, safetext.Truncate(text, maxBytes))
		}
	}
	return warnings
}

func (c *catalog) keepWarnings(address provider.Address, warnings []string) {
	c.listedWarnings.Store(address, warnings)
	cache.Put(c.cache, warningsKind, c.cacheKey(address, ""), warnings)
}

// present returns a record's release, with the warnings of its provider's latest list of versions.
func (c *catalog) present(ctx context.Context, id provider.ReleaseID, record *releaseRecord) (provider.Release, error) {
	release, err := c.source.present(ctx, id, record)
	if err != nil || release.Trust == provider.FromMirror {
		return release, err
	}
	listed, found := c.listedWarnings.Load(id.Address)
	if found {
		release.Warnings = listed.([]string)
	} else {
		release.Warnings, _ = cache.Get[[]string](c.cache, warningsKind, c.cacheKey(id.Address, ""))
	}
	return release, nil
}
