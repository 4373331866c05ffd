package module

import (
	"regexp"

	"github.com/org/lock-guard/internal/tf/sumfile"
)

// RefKind says how a call names the version of its package. It is empty for
// a source that is malformed, forbidden, or of a kind that is never downloaded.
type RefKind string

// The kinds of ref.
const (
	// RefNone is a git source without a ref, which follows the default branch.
	RefNone   RefKind = "none"
	RefBranch RefKind = "branch"
	RefTag    RefKind = "tag"
	RefCommit RefKind = "commit"
	// RefUnknown is a git ref about which the repository could not be asked, or which it does not have.
	RefUnknown RefKind = "unknown"
	// RefExact is one version of a registry module, and RefRange any other constraint, or none.
	RefExact RefKind = "exact"
	RefRange RefKind = "range"
	// RefArchive is an archive's URL, or that of a page which names another source.
	RefArchive RefKind = "archive"
)

// Floats reports whether a call of this kind is meant to take new content with no commit.
func (k RefKind) Floats() bool { return k == RefNone || k == RefBranch || k == RefRange }

// Lock is what is known for holding a package against the sum file. It holds no credentials.
type Lock struct {
	Ref RefKind
	// Key is zero for a package that cannot be locked, and for a range whose version is not known.
	Key sumfile.Key
	// TagKey is set for a branch: it is the Key that a tag of that name would have.
	// A line for it means that a locked tag has been replaced by a branch.
	TagKey sumfile.Key
	// Content is set only if sums were asked for and there is a Key.
	sumfile.Content
	// DotFile is configuration that the root loads from a dot folder or dot file of the package, if there is any.
	DotFile string
	// Calls says that the root comes to another remote package through a call in this one.
	Calls bool
	// Stale says that the run is offline, so that Sum is what the host served to an earlier one.
	Stale bool
	// NoSum says why there is no Sum, though one was asked for and the package can be locked.
	NoSum string
	// Outage says that the package or its sum is missing because a host did not answer, or failed.
	Outage bool
}

// versionComment matches a comment that opens with a version or a tag's name, after words that only label it.
var versionComment = regexp.MustCompile(`^(?i:(?:tag|ref|version|release|frozen|pin|pinned|commit|hash|of|to|at|for)[\s:=@]+)*` +
	`((?:[\w./-]*[/_-])?(?:v\d+(?:\.\d+)*|\d+(?:\.\d+)+)(?:[-+][\w.+-]*\w)?)\.?(?:$|[\s,;])`)

// claimedVersion returns the version that the comment after a source gives, if it gives one.
func claimedVersion(comment string) string {
	if match := versionComment.FindStringSubmatch(comment); match != nil {
		return match[1]
	}
	return ""
}
