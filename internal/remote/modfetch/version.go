package modfetch

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/tf/provider"
)

// versionRange is a registry module's constraint, whose rules differ from a provider's:
// "~> 5" has no ceiling, and a "v" is allowed. The zero value takes every release.
type versionRange struct {
	text        string
	constraints version.Constraints
	// exact is the one version that the constraint names, if it names one.
	exact *version.Version
	// prerelease says that exact is spelt in the only way in which the engine selects a prerelease.
	prerelease bool
}

func parseVersionRange(text string, engine provider.Engine) (versionRange, error) {
	constraints, err := version.NewConstraint(text)
	if err != nil {
		return versionRange{}, invalid(fmt.Sprintf("%q is not a version constraint", text), `write one such as "~> 5.0" or "5.1.2"`)
	}
	r := versionRange{text: text, constraints: constraints}
	bare := strings.TrimPrefix(strings.TrimSpace(text), "=")
	if exact, err := version.NewVersion(strings.TrimSpace(bare)); err == nil {
		r.exact = exact
		r.prerelease = bare == strings.TrimSpace(bare) && (engine == provider.OpenTofu || !strings.HasPrefix(bare, "v"))
	}
	return r, nil
}

func (r versionRange) allows(v *version.Version) bool {
	return (v.Prerelease() == "" || r.prerelease) && r.constraints.Check(v)
}

// newest returns the highest of the listed versions that fits, or nil.
func (r versionRange) newest(listed []string) *version.Version {
	var best *version.Version
	for _, text := range listed {
		if v, err := version.NewVersion(text); err == nil && r.allows(v) && (best == nil || v.GreaterThan(best)) {
			best = v
		}
	}
	return best
}

// noMatch explains why newest found nothing.
func (r versionRange) noMatch(listed []string) error {
	if r.exact != nil && r.exact.Prerelease() != "" && !r.prerelease {
		return invalid(fmt.Sprintf("%q selects no prerelease", r.text), fmt.Sprintf("write %q", r.exact))
	}
	if release := (versionRange{}).newest(listed); release != nil {
		return invalid(fmt.Sprintf("no published version fits %q", r.text), "the newest is "+release.String())
	}
	return invalid("the registry lists no release of it", "a prerelease must be named exactly")
}
