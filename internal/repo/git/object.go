package git

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// ObjectID is the full name of a commit, tree or blob: 40 or 64 lower-case hexadecimal digits.
type ObjectID string

// ParseObjectID reads a full id in either case.
func ParseObjectID(text string) (ObjectID, error) {
	id := strings.ToLower(text)
	if (len(id) != 40 && len(id) != 64) || strings.Trim(id, "0123456789abcdef") != "" {
		return "", fmt.Errorf("%q is not a full commit id of 40 or 64 hexadecimal digits", text)
	}
	return ObjectID(id), nil
}

// Short is the id as people quote it.
func (id ObjectID) Short() string { return string(id[:min(len(id), 12)]) }

// Format is the hash function of the repository that the id belongs to.
func (id ObjectID) Format() Format {
	if len(id) == 64 {
		return SHA256
	}
	return SHA1
}

// Format is a repository's hash function.
type Format string

// The formats.
const (
	SHA1   Format = "sha1"
	SHA256 Format = "sha256"
)

// Mode is the kind of a tree or index entry, as git prints it.
type Mode string

// The modes.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Submodule  Mode = "160000"
)

// Entry is a file, link or submodule in a tree or in the index.
type Entry struct {
	Path string
	Mode Mode
	ID   ObjectID
}

// IsBlobOf reports whether id is that of a file with this content.
func (id ObjectID) IsBlobOf(content []byte) bool {
	digest := sha1.New()
	if id.Format() == SHA256 {
		digest = sha256.New()
	}
	fmt.Fprintf(digest, "blob %d\x00", len(content))
	digest.Write(content)
	return string(id) == hex.EncodeToString(digest.Sum(nil))
}
