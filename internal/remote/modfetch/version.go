package modfetch

import (
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/tf/provider"
)

// versionRules says how a tool reads the version of a registry module.
type versionRules int

const (
	// asForModules gives "~> 5" no ceiling, and allows a "v".
	asForModules versionRules = iota
	// asForProviders keeps "~> 5" below 6.
	asForProviders
	// asWritten takes one version, and asks the registry for it in that spelling.
	asWritten
)

// versionRange is a registry module's constraint. The zero value takes every release.
type versionRange struct {
	text  string
	rules versionRules
	// forProviders is set under asForProviders, and constraints otherwise.
	forProviders provider.Constraints
	constraints  version.Constraints
	// exact is the one version that the constraint names, if it names one.
	exact *version.Version
	// prerelease says that exact is spelt in the only way in which the engine selects a prerelease.
	prerelease bool
}

func (rules versionRules) parse(text string, engine provider.Engine) (r versionRange, err error) {
	r = versionRange{text: text, rules: rules}
	if rules == asWritten && !isVersion(text) {
		return versionRange{}, notOneVersion(text)
	}
	switch rules {
	case asForProviders:
		r.forProviders, err = provider.ParseConstraints(text)
	case asForModules, asWritten:
		r.constraints, err = version.NewConstraint(text)
	}
	if err != nil {
		return versionRange{}, invalid(fmt.Sprintf("%q is not a version constraint", text), `write one such as "~> 5.0" or "5.1.2"`)
	}
	bare := strings.TrimPrefix(strings.TrimSpace(text), "=")
	if exact, err := version.NewVersion(strings.TrimSpace(bare)); err == nil {
		r.exact = exact
		r.prerelease = bare == strings.TrimSpace(bare) && (engine == provider.OpenTofu || rules == asWritten || !strings.HasPrefix(bare, "v"))
	}
	return r, nil
}

func isVersion(text string) bool {
	_, err := version.NewVersion(text)
	return err == nil
}

// notOneVersion refuses what Terragrunt would put into the path of its request. A registry may clean that path.
func notOneVersion(text string) error {
	cause := fmt.Sprintf("%q is not a version, and ?version= takes no constraint", text)
	if isVersion(path.Clean(text)) {
		return unread(cause, "put the subdirectory before the query")
	}
	return invalid(cause, `write one such as "5.1.2"`)
}

func (r versionRange) allows(v *version.Version) bool {
	if r.rules == asForProviders {
		parsed, err := provider.ParseVersion(v.String())
		return err == nil && r.forProviders.Allows(parsed)
	}
	return (v.Prerelease() == "" || r.prerelease) && r.constraints.Check(v)
}

// spelling returns the name by which the tool asks for a selected version.
// Asked for "v1.0.0", a registry may know only "1.0.0"; the engines ask for the latter.
func (r versionRange) spelling(selected *version.Version) string {
	if r.rules == asWritten {
		return r.text
	}
	return selected.String()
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
