package pipeline

import (
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/set"
	"github.com/org/lock-guard/internal/tf/provider"
)

// checkPublished fails if none of a named provider's lists has a version, or one that starts so, unless one of them is unknown.
func checkPublished(option string, isNamed func(provider.Address) bool, version string, audits audit.Result, settings settings) error {
	var name string
	var published []string
	areKnown := true
	for address, list := range audits.Lists {
		if !isNamed(address) {
			continue
		}
		name, areKnown = address.Short(), areKnown && list.Err == nil
		for _, v := range list.Versions() {
			published = append(published, v.String())
		}
	}
	isMoot := version == "" || !areKnown || len(published) == 0
	if isMoot || len(set.Fitting(published, version, "")) > 0 {
		return nil
	}
	list := "its registry"
	if settings.Offline {
		list = "the cached list"
	} else if settings.Mirror != "" {
		list = "the mirror"
	}
	return usagef("%s: %s has no version %s of %s%s", option, list, version, name, nearestVersions(version, published))
}

// nearestVersions ends a message on a version that is not published with its neighbours that are.
func nearestVersions(version string, published []string) string {
	if len(published) == 0 {
		return ""
	}
	byVersion := func(a, b string) int { return change.CompareVersions("v"+set.Bare(a), "v"+set.Bare(b)) }
	published = slices.Compact(slices.SortedFunc(slices.Values(published), byVersion))
	i, _ := slices.BinarySearchFunc(published, version, byVersion)
	return "; did you mean " + strings.Join(published[max(0, i-1):min(len(published), i+1)], " or ") + "?"
}
