package options

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
)

func parseReleases(text string) (releases []provider.ReleaseID, err error) {
	for _, item := range splitList(text) {
		name, version, hasVersion := strings.Cut(item, "@")
		var id provider.ReleaseID
		if id.Address, err = provider.ParseName(strings.TrimSpace(name)); err != nil {
			return nil, fmt.Errorf("%w; write ADDRESS or ADDRESS@VERSION, as in hashicorp/aws@6.50.0", err)
		}
		if hasVersion {
			if id.Version, err = provider.ParseVersion(strings.TrimPrefix(strings.TrimSpace(version), "v")); err != nil {
				return nil, fmt.Errorf("%q is not a version such as 6.50.0; leave out the @ for the newest that the constraints allow", version)
			}
		}
		for _, other := range releases {
			if (id.Address.HasName(other.Address) || other.Address.HasName(id.Address)) && id.Version != other.Version {
				return nil, fmt.Errorf("%s is named twice, with different versions; name it once", id.Address.Short())
			}
		}
		releases = append(releases, id)
	}
	if len(releases) == 0 {
		return nil, errors.New("the list is empty; name a provider, such as hashicorp/aws")
	}
	return releases, nil
}

var agePattern = regexp.MustCompile(`^(\d{1,4}) *(h|hours?|d|days?|w|weeks?)$`)

func parseAge(text string) (time.Duration, error) {
	match := agePattern.FindStringSubmatch(strings.ToLower(unquote(text)))
	switch {
	case unquote(text) == "0":
		return 0, nil
	case match == nil:
		return 0, fmt.Errorf("%q is not an age in hours, days or weeks, such as 36h, 7d or 2w", text)
	}
	count, err := strconv.Atoi(match[1])
	return time.Duration(count) * time.Hour * map[byte]time.Duration{'h': 1, 'd': 24, 'w': 7 * 24}[match[2][0]], err
}

func parseFollows(text string) (string, error) {
	dir := path.Clean(strings.ReplaceAll(strings.TrimSpace(text), `\`, "/"))
	switch {
	case strings.TrimSpace(text) == "":
		return "", nil
	case strings.ContainsAny(dir, "*?{"):
		return "", fmt.Errorf("follows takes a folder, not the pattern %q; what lies below it is paired by its path", text)
	case path.IsAbs(dir) || dir == ".." || strings.HasPrefix(dir, "../"):
		return "", fmt.Errorf("%q lies outside the repository; write the folder's path from the top", text)
	}
	return dir, nil
}

// followedBy pairs a folder that a block matches with the one at the same path below the block's follows.
func (o Options) followedBy(block pathBlock, dir string) survey.Follows {
	if block.follows.Dir == "" {
		return survey.Follows{}
	}
	if o.alias != nil {
		dir = o.alias(dir)
	}
	below := dir
	if fixed := block.pattern.FixedPart(); fixed != "." {
		below = strings.TrimPrefix(dir, fixed)
	}
	return survey.Follows{Dir: path.Join(block.follows.Dir, below), Pos: block.follows.Pos}
}

// Follows lists what each path block says that its roots follow.
func (o Options) Follows() (all []survey.Follows) {
	for _, block := range o.paths {
		if block.follows != nil && block.follows.Dir != "" {
			all = append(all, *block.follows)
		}
	}
	return all
}
