package provider

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"github.com/apparentlymart/go-versions/versions"
)

// Version is a provider's version. The zero value is no version; == compares versions.
type Version struct {
	parsed versions.Version
	valid  bool
}

// ParseVersion reads a version as the engines do: one to three numbers, then
// an optional prerelease and build metadata, with no "v".
func ParseVersion(text string) (Version, error) {
	if text == "" || hasOversizedNumber(text) {
		return Version{}, fmt.Errorf("%q is not a version such as 1.2.3", text)
	}
	parsed, err := versions.ParseVersion(text)
	if err != nil {
		return Version{}, fmt.Errorf("%q is not a version such as 1.2.3: %w", text, err)
	}
	return Version{parsed: parsed, valid: true}, nil
}

var versionNumbers = regexp.MustCompile(`[0-9]+|[-+][0-9A-Za-z.+-]*`)

// hasOversizedNumber finds the numbers of 2^64 and more on which go-versions panics.
func hasOversizedNumber(text string) bool {
	const digitsThatAlwaysFit = 19
	if len(text) <= digitsThatAlwaysFit {
		return false
	}
	for _, part := range versionNumbers.FindAllString(text, -1) {
		if part[0] == '-' || part[0] == '+' {
			continue
		}
		if _, err := strconv.ParseUint(part, 10, 64); err != nil {
			return true
		}
	}
	return false
}

// IsZero reports whether v is no version.
func (v Version) IsZero() bool { return !v.valid }

// Major returns the first number.
func (v Version) Major() uint64 { return v.parsed.Major }

// Minor returns the second number.
func (v Version) Minor() uint64 { return v.parsed.Minor }

// Step is how far apart two versions are.
type Step string

// The steps, from the smallest.
const (
	PatchStep Step = "patch"
	MinorStep Step = "minor"
	MajorStep Step = "major"
)

// StepTo returns how far other is from v, in either direction. Below 1.0, a new minor counts as a major.
func (v Version) StepTo(other Version) Step {
	switch {
	case v.Major() != other.Major(), v.Major() == 0 && v.Minor() != other.Minor():
		return MajorStep
	case v.Minor() != other.Minor():
		return MinorStep
	}
	return PatchStep
}

// IsPrerelease reports whether v has a prerelease part.
func (v Version) IsPrerelease() bool { return v.parsed.Prerelease != "" }

// String returns the version as a lock spells it, or "" for the zero value.
func (v Version) String() string {
	if !v.valid {
		return ""
	}
	return v.parsed.String()
}

// Compare orders versions by precedence, and equal ones by their metadata.
func (v Version) Compare(other Version) int {
	switch {
	case v.parsed.LessThan(other.parsed):
		return -1
	case other.parsed.LessThan(v.parsed):
		return 1
	}
	return cmp.Compare(v.parsed.Metadata, other.parsed.Metadata)
}
