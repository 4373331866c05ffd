package provider

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// Hash is one line of a lock's hashes: a scheme, a colon and a value.
type Hash string

// ParseHash accepts what the engines accept: anything after a scheme and a colon.
func ParseHash(text string) (Hash, error) {
	if strings.Index(text, ":") < 1 {
		return "", fmt.Errorf("%q is not a hash: it lacks a scheme and a colon at its start", text)
	}
	return Hash(text), nil
}

// ZipHash returns the zh hash of a file with the given SHA-256.
func ZipHash(sum [sha256.Size]byte) Hash { return Hash("zh:" + hex.EncodeToString(sum[:])) }

// IsH1 reports whether h is a hash of a package's unpacked files.
func (h Hash) IsH1() bool { return strings.HasPrefix(string(h), "h1:") }

// IsZH reports whether h is the SHA-256 of a release file as it is published.
func (h Hash) IsZH() bool { return strings.HasPrefix(string(h), "zh:") }
