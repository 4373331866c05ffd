package options

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// knownPlatforms lists the platforms for which providers are built.
func knownPlatforms() []string {
	return strings.Fields(`
		linux_amd64 linux_arm64 linux_arm linux_386 linux_s390x linux_ppc64le linux_ppc64 linux_riscv64
		linux_loong64 linux_mips linux_mipsle linux_mips64 linux_mips64le
		darwin_amd64 darwin_arm64
		windows_amd64 windows_arm64 windows_arm windows_386
		freebsd_amd64 freebsd_arm64 freebsd_arm freebsd_386
		openbsd_amd64 openbsd_arm64 openbsd_arm openbsd_386
		netbsd_amd64 netbsd_arm64 netbsd_arm netbsd_386
		solaris_amd64 illumos_amd64 dragonfly_amd64 aix_ppc64`)
}

func parsePlatforms(text string) ([]provider.Platform, error) {
	var platforms []provider.Platform
	for _, item := range splitList(text) {
		for word := range strings.FieldsSeq(strings.ReplaceAll(item, ",", " ")) {
			platform, err := parsePlatform(unquote(word))
			if err != nil {
				return nil, err
			}
			platforms = append(platforms, platform)
		}
	}
	if len(platforms) == 0 {
		return nil, errors.New("the list is empty; name at least one platform, such as linux_amd64")
	}
	slices.SortFunc(platforms, provider.Platform.Compare)
	return slices.Compact(platforms), nil
}

func parsePlatform(word string) (provider.Platform, error) {
	name := strings.NewReplacer("/", "_", "-", "_").Replace(strings.ToLower(word))
	if slices.Contains(knownPlatforms(), name) {
		return provider.ParsePlatform(name)
	}
	inGoNames := strings.NewReplacer(
		"macos", "darwin", "osx", "darwin", "mac_", "darwin_", "win_", "windows_", "ubuntu", "linux",
		"x86_64", "amd64", "x64", "amd64", "aarch64", "arm64", "i386", "386", "x86", "386", "m1", "arm64",
	).Replace(name)
	hint := Suggestion(inGoNames, knownPlatforms())
	if hint == "" {
		hint = "; write OS_ARCH, as in linux_amd64, darwin_arm64 or windows_amd64"
	}
	return provider.Platform{}, fmt.Errorf("%q is not a platform%s", word, hint)
}
