package modfetch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// The keys in this file are stored in repositories, so none of them may ever change.

// sumKey names the registry's host, since the two public ones may serve different content for one version.
func (r registryOrigin) sumKey(version string) sumfile.Key {
	if version == "" {
		return sumfile.Key{}
	}
	return sumfile.Key{Source: string(cmp.Or(r.generic, r.Host)) + "/" + r.ForRegistryProtocol(), Version: version}
}

// sumKey gives one source to a repository's HTTPS address and to its SSH address for the user git,
// as forges do. Any other way to reach a host may lead to other repositories, and keeps its scheme.
func (g gitOrigin) sumKey() sumfile.Key {
	address, err := url.Parse(g.url)
	// Such an address is a URL that lacks its scheme, and so may open with credentials.
	if err != nil || strings.Contains(address.Opaque, "@") {
		return sumfile.Key{}
	}
	key := sumfile.Key{Source: "git::" + g.url, Version: g.ref}
	if id, err := git.ParseObjectID(g.ref); err == nil {
		key.Version = string(id)
	}
	if g.local || address.Opaque != "" {
		return key
	}
	host, user := plainHost(address), address.User.Username()
	place := host + strings.TrimSuffix(path.Clean("/"+address.EscapedPath()), ".git")
	switch {
	case address.Scheme == "https", address.Scheme == "ssh" && user == "git" && host == strings.ToLower(address.Hostname()):
		key.Source = "git::" + place
	case address.Scheme == "ssh" && user != "git" && user != "":
		// Each user may have repositories of their own, and some hosts use a key's id as the name.
		key.Source = "git::ssh://" + place + "#user-" + shortDigest(user)
	default:
		key.Source = "git::" + address.Scheme + "://" + place
	}
	return key
}

var (
	// credentialParameter matches the parameters that only prove the right to download.
	credentialParameter = regexp.MustCompile(`(?i)^(x-amz-.*|x-goog-.*|sig|signature|expires|awsaccesskeyid|googleaccessid|key-pair-id|policy|` +
		`password|passwd|secret|api[-_]?key|(access|private|job|auth)[-_]?token)$`)
	// azureParameter matches the rest of a shared access signature, whose names are too short to judge without its sig.
	azureParameter = regexp.MustCompile(`^(s[veptris]|srt|spr|sip|ses|sdd|sk[tesv]|sk[ot]id|s[au]oid|scid)$`)
)

// sumKey gives an archive a version only if its query may select one. Any parameter could be a secret,
// so the version is a digest. Known credentials stay out of it, so that renewing one keeps the line.
func (h httpOrigin) sumKey() sumfile.Key {
	key := sumfile.Key{Source: h.url.Scheme + "://" + plainHost(h.url) + h.url.EscapedPath()}
	// Unescaped, a semicolon would make the parser drop its parameter.
	query, _ := url.ParseQuery(strings.ReplaceAll(h.url.RawQuery, ";", "%3B"))
	azure := query.Has("sig")
	maps.DeleteFunc(query, func(name string, _ []string) bool {
		return credentialParameter.MatchString(name) || azure && azureParameter.MatchString(name)
	})
	if len(query) > 0 {
		key.Version = "query-" + shortDigest(query.Encode())
	}
	return key
}

// plainHost returns a URL's host in lower case, without the default port of its scheme.
func plainHost(address *url.URL) string {
	defaultPort := map[string]string{"https": ":443", "ssh": ":22"}[address.Scheme]
	return strings.TrimSuffix(strings.ToLower(address.Host), defaultPort)
}

func shortDigest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
