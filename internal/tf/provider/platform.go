package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// Platform is an operating system and a processor architecture, in Go's names.
type Platform struct {
	OS   string
	Arch string
}

var platformForm = regexp.MustCompile(`^([a-z0-9]+)_([a-z0-9]+)$`)

// Windows is the platform that an entry keeps without being asked, if it has had it.
var Windows = Platform{OS: "windows", Arch: "amd64"}

// ParsePlatform reads the form OS_ARCH. It does not judge whether such a platform exists.
func ParsePlatform(text string) (Platform, error) {
	parts := platformForm.FindStringSubmatch(text)
	if parts == nil {
		return Platform{}, fmt.Errorf("%q is not a platform such as linux_amd64", text)
	}
	return Platform{OS: parts[1], Arch: parts[2]}, nil
}

func (p Platform) String() string { return p.OS + "_" + p.Arch }

// Compare orders platforms by name.
func (p Platform) Compare(other Platform) int {
	return cmp.Or(cmp.Compare(p.OS, other.OS), cmp.Compare(p.Arch, other.Arch))
}

// PlatformNames returns the name of each platform, in the order given.
func PlatformNames(platforms []Platform) []string {
	names := make([]string, len(platforms))
	for i, p := range platforms {
		names[i] = p.String()
	}
	return names
}

// JoinPlatforms lists platforms for people.
func JoinPlatforms(platforms []Platform) string {
	return strings.Join(PlatformNames(platforms), ", ")
}
