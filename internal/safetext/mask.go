package safetext

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// Some hosts take a token as a part of a URL's path. So a path that the repository does not spell out is
// masked: a digest stands for it. The sum file stores masked paths, so the digest may never change.

const (
	maskPrefix = "sha256:"
	maskBytes  = 8
)

// MaskPath returns the digest that stands for a path. One that is empty or masked stays as it is.
func MaskPath(path string) string {
	if path == "" || strings.HasPrefix(path, maskPrefix) && len(path) == len(maskPrefix)+hex.EncodedLen(maskBytes) {
		return path
	}
	digest := sha256.Sum256([]byte(path))
	return maskPrefix + hex.EncodeToString(digest[:maskBytes])
}

// Masked is like Address, but also masks the path.
func Masked(address string) string {
	prefix, _, place, _ := split(address)
	host, path, hasPath := strings.Cut(place, "/")
	if !hasPath {
		return prefix + host
	}
	path, _, _ = strings.Cut(path, "//")
	return prefix + host + "/" + MaskPath(strings.TrimSuffix(strings.Trim(path, "/"), ".git"))
}

// plainWord matches a word as people write one in a name, such as vpc, k8s or route53, and no generated token.
var plainWord = regexp.MustCompile(`^([a-z]{1,20}[0-9]{0,2}|[a-z0-9]{0,4})$`)

// IsPlain reports whether a path is made of plain words.
func IsPlain(path string) bool {
	words := strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune("/.-_~:", r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !plainWord.MatchString(word) })
}

// forges take no credential in a repository's path.
var forges = []string{"github.com", "gitlab.com", "bitbucket.org"}

// IsRepositoryName reports whether the path of a git repository only names it. A reviewer needs
// that name, and git has other places for credentials, so it is masked only if it could be one.
func IsRepositoryName(address string) bool { return len(RepositorySecrets(address)) == 0 }

// Repository returns the Address of a git repository, which is Masked unless its path only names it.
func Repository(address string) string {
	if IsRepositoryName(address) {
		return Address(address)
	}
	return Masked(address)
}

// RepositorySecrets returns the parts of a git repository's path that could be credentials.
func RepositorySecrets(address string) []string {
	_, _, place, _ := split(address)
	host, path, _ := strings.Cut(place, "/")
	if slices.Contains(forges, strings.ToLower(host)) {
		return nil
	}
	return slices.DeleteFunc(strings.Split(strings.TrimSuffix(path, ".git"), "/"), IsPlain)
}

var urlInText = regexp.MustCompile(`[\w+.-]+://[^\s"']+`)

// GitMessage is Message for git's words, in which each URL is that of a repository.
func GitMessage(text string) string { return urlInText.ReplaceAllStringFunc(Message(text), Repository) }

// ShortestSecret is the length from which a text is hidden. Hiding a shorter one would garble the rest.
const ShortestSecret = 8

// Hide replaces each of the secrets in text.
func Hide(text string, secrets ...string) string {
	for _, secret := range secrets {
		if len(secret) >= ShortestSecret {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
