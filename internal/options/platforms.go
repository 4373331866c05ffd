package options

import (
	"cmp"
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
	return provider.Platform{}, fmt.Errorf("%q is not a platform%s", word, platformHint(name))
}

// goNames translates what uname, compilers and runners call a system or a processor.
var goNames = map[string]string{
	"mac": "darwin", "macos": "darwin", "macosx": "darwin", "osx": "darwin", "apple": "darwin",
	"win": "windows", "win32": "windows", "win64": "windows", "ubuntu": "linux", "debian": "linux", "alpine": "linux",
	"x64": "amd64", "64": "amd64", "intel": "amd64", "x86": "386", "i386": "386", "i686": "386",
	"aarch64": "arm64", "armv8": "arm64", "silicon": "arm64", "m1": "arm64", "m2": "arm64", "m3": "arm64", "m4": "arm64",
	"armv6": "arm", "armv6l": "arm", "armv7": "arm", "armv7l": "arm", "armhf": "arm",
}

// platformHint never suggests another system than the one that name has.
func platformHint(name string) string {
	words := strings.Split(strings.ReplaceAll(name, "x86_64", "amd64"), "_")
	for i, word := range words {
		words[i] = cmp.Or(goNames[word], word)
	}
	var ofSystem []string
	for _, known := range knownPlatforms() {
		system, processor, _ := strings.Cut(known, "_")
		if !slices.Contains(words, system) {
			continue
		}
		if slices.Contains(words, processor) {
			return "; did you mean " + known + "?"
		}
		ofSystem = append(ofSystem, known)
	}
	inGoNames := strings.Join(words, "_")
	if ofSystem == nil {
		return cmp.Or(Suggestion(inGoNames, knownPlatforms()), "; write OS_ARCH, as in linux_amd64, darwin_arm64 or windows_amd64")
	}
	return cmp.Or(Suggestion(inGoNames, ofSystem), "; write OS_ARCH, as in "+strings.Join(ofSystem[:min(2, len(ofSystem))], " or "))
}
