package ziphash

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// maxNameBytes is Linux's limit on a path.
const maxNameBytes = 4096

// entry is a file or directory that the central directory lists.
type entry struct {
	name  string
	isDir bool
	sum   [sha256.Size]byte
}

// hashEntries returns the h1 of the tree that the entries unpack to, and that of the entries as they are.
func hashEntries(entries []entry) (unpacked, archive provider.Hash, err error) {
	files, listed, folders := map[string][sha256.Size]byte{}, map[string][sha256.Size]byte{}, map[string]bool{".": true}
	for _, e := range entries {
		if isUnsafe(e.name) {
			return "", "", malformed("its entry %.100q has an unsafe path", e.name)
		}
		listed[e.name] = e.sum
		name := path.Clean(e.name)
		if !e.isDir {
			if _, repeated := files[name]; repeated {
				return "", "", malformed("it holds %.100q twice", name)
			}
			files[name], name = e.sum, path.Dir(name)
		}
		for ; !folders[name] && len(folders) <= maxEntries; name = path.Dir(name) {
			folders[name] = true
		}
	}
	switch {
	case len(folders) > maxEntries:
		return "", "", tooManyEntries()
	case len(files) == 0:
		return "", "", malformed("it holds no file")
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if folders[name] {
			return "", "", malformed("it holds %.100q as both a file and a folder", name)
		}
	}
	return h1(files), h1(listed), nil
}

// isUnsafe finds names that leave the package, unpack differently on Windows, or could forge a line of the h1.
func isUnsafe(name string) bool {
	hasDrive := len(name) > 1 && name[1] == ':'
	return name == "" || len(name) > maxNameBytes || name[0] == '/' || hasDrive ||
		strings.ContainsAny(name, "\\\n\x00") || slices.Contains(strings.Split(name, "/"), "..")
}

// h1 is dirhash.Hash1, for files whose sums are known already.
func h1(files map[string][sha256.Size]byte) provider.Hash {
	summary := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(summary, "%x  %s\n", files[name], name)
	}
	return provider.Hash("h1:" + base64.StdEncoding.EncodeToString(summary.Sum(nil)))
}
