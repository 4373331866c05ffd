package testkit

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// The name of a lock file, and the hosts of the two public registries.
const (
	Lock     = ".terraform.lock.hcl"
	TFHost   = "registry.terraform.io"
	TofuHost = "registry.opentofu.org"
)

// Platforms returns the four platforms that lock-guard wants by default.
func Platforms() []string {
	return []string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"}
}

// LockOf returns the path of a folder's lock file.
func LockOf(dir string) string { return dir + "/" + Lock }

// Locked returns a lock file of Terraform's. Its first entry is on line 4.
func Locked(entries ...string) string {
	return "# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future updates.\n" + strings.Join(entries, "")
}

// TofuLocked is Locked with OpenTofu's header.
func TofuLocked(entries ...string) string {
	return strings.Replace(Locked(entries...), "terraform init", "tofu init", 1)
}

// WidgetLock returns a lock file with only acme/widget 2.4.0, for the constraint "~> 2.4".
func WidgetLock(hashes ...provider.Hash) string {
	return Locked(Entry(TFHost+"/acme/widget", "2.4.0", "~> 2.4", hashes...))
}

// Entry returns an entry as the engines write it, with the hashes sorted.
func Entry(address, version, constraints string, hashes ...provider.Hash) string {
	return LockEntry{address, version, constraints, slices.Sorted(slices.Values(hashes))}.String()
}

// Full returns the entry of a release on Terraform's registry, for all of Platforms.
func Full(release *registrytest.Published, constraints string) string {
	return Entry(TFHost+"/"+release.Source, release.Version, constraints, release.Hashes(Platforms()...)...)
}

// LockEntry is an entry of a lock file. It is read and written without the product's help.
type LockEntry struct {
	Address, Version, Constraints string
	// Hashes are written in this order. If it is nil, the argument is left out.
	Hashes []provider.Hash
}

// String returns the entry's block, after an empty line.
func (e LockEntry) String() string {
	text := fmt.Sprintf("\nprovider %q {\n  version = %q\n", e.Address, e.Version)
	if e.Constraints != "" {
		text = fmt.Sprintf("\nprovider %q {\n  version     = %q\n  constraints = %q\n", e.Address, e.Version, e.Constraints)
	}
	if e.Hashes != nil {
		text += "  hashes = [\n"
		for _, hash := range e.Hashes {
			text += fmt.Sprintf("    %q,\n", hash)
		}
		text += "  ]\n"
	}
	return text + "}\n"
}

var (
	entryPattern = regexp.MustCompile(`(?s)\nprovider "(.*?)" \{\n  version += "(.*?)"\n(?:  constraints = "(.*?)"\n)?(.*?)\}\n`)
	hashPattern  = regexp.MustCompile(`\w+:[^"]+`)
)

// SplitLock reads a lock file that is laid out as the engines write it.
func SplitLock(text string) (header string, entries []LockEntry) {
	header, _, _ = strings.Cut(text, "\nprovider")
	for _, match := range entryPattern.FindAllStringSubmatch(text, -1) {
		entry := LockEntry{Address: match[1], Version: match[2], Constraints: match[3]}
		for _, hash := range hashPattern.FindAllString(match[4], -1) {
			entry.Hashes = append(entry.Hashes, provider.Hash(hash))
		}
		entries = append(entries, entry)
	}
	return header, entries
}
