package modfetch

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/safetext"
)

// gitOrigin is a revision of a repository.
type gitOrigin struct {
	// url is what git is given. It may hold credentials.
	url string
	// server is the scheme, host and port.
	server string
	// sshHost and sshPath are set for a repository reached by SSH.
	sshHost, sshPath string
	local            bool
	// ref is empty for the default branch.
	ref string
	// depth is that of the tool's clone, or zero if it is full or there is no ref.
	depth int
	// mayCloneDefault is the dialect's.
	mayCloneDefault bool
}

// shallow says that the tool clones by the ref's name, and so takes a branch before a tag of that name.
func (g gitOrigin) shallow() bool { return g.depth > 0 }

func (g gitOrigin) key() string { return fmt.Sprintf("git %s %s %t", g.url, g.ref, g.shallow()) }

func (g gitOrigin) String() string {
	if g.ref == "" {
		return "git::" + safetext.Address(g.url)
	}
	if g.shallow() {
		return "git::" + safetext.Address(g.url) + "?ref=" + g.ref + "&depth=1"
	}
	return "git::" + safetext.Address(g.url) + "?ref=" + g.ref
}

var (
	// Neither can start with a dash, which ssh would take for an option.
	hostName = regexp.MustCompile(`^[\p{L}\p{N}_:][\p{L}\p{N}_.:-]*$`)
	sshUser  = regexp.MustCompile(`^(\w[\w.@+-]*)?$`)
	// A name that git allows, with the operators that lead to an ancestor.
	revision = regexp.MustCompile(`^[^-+^~:/\x00-\x20\x7f\\?*\[][^:\x00-\x20\x7f\\?*\[]*$`)
)

func isRevision(ref string) bool {
	return revision.MatchString(ref) && !strings.Contains(ref, "..") && !strings.Contains(ref, "//")
}

// checkGitParameters refuses a parameter that the tools leave in git's URL, where it leads to no repository.
// The message names none, since even a name may be a secret.
func checkGitParameters(query url.Values) error {
	for name := range query {
		if !slices.Contains([]string{"ref", "depth", "sshkey", "archive"}, name) {
			return invalid("a git source takes only the parameters ref, depth and sshkey", "name a tag, branch or commit with ?ref=")
		}
	}
	if _, notBool := strconv.ParseBool(cmp.Or(query.Get("archive"), "false")); notBool != nil {
		return neverFetched("an archive in a git repository is not unpacked", installHint)
	}
	return nil
}

// parseGitOrigin takes the ref and depth from the query. An sshkey is never used.
func (d dialect) parseGitOrigin(address *url.URL) (origin, error) {
	query := address.Query()
	g := gitOrigin{ref: query.Get("ref"), server: address.Scheme + "://" + strings.ToLower(address.Host), mayCloneDefault: d.mayCloneDefault}
	if strings.Contains(g.ref, "/../") {
		return nil, unread(fmt.Sprintf("%q is no revision, and some releases take it for a path", g.ref), subdirHint)
	}
	if g.ref != "" && !isRevision(g.ref) {
		return nil, invalid(fmt.Sprintf("%q is not a tag, branch or commit", g.ref), subdirHint)
	}
	if depth, _ := strconv.Atoi(query.Get("depth")); g.ref != "" {
		g.depth = max(depth, 0)
	}
	bare := *address
	bare.RawQuery, bare.ForceQuery, bare.Fragment = "", false, ""
	g.url = bare.String()
	host := address.Hostname()
	head, _, _ := strings.Cut(g.url, "/")
	switch {
	case address.Opaque != "" && strings.Contains(head, "::"):
		// HELPER::ADDRESS, or something that git could mistake for it.
		return unsupportedOrigin{"git remote helper", address.String()}, nil
	case address.Opaque != "" && !strings.HasPrefix(address.Opaque, "-"):
		// HOST:PATH, which git reaches by SSH.
		host, g.sshHost, g.sshPath, g.server = address.Scheme, address.Scheme, address.Opaque, "ssh://"+address.Scheme
	case address.Scheme == "file":
		g.local, g.url = true, "file://"+(&url.URL{Path: "/" + strings.TrimPrefix(address.Host+address.Path, "/")}).EscapedPath()
		return g, checkGitParameters(query)
	case address.Scheme == "ssh", address.Scheme == "git+ssh", address.Scheme == "ssh+git":
		if !sshUser.MatchString(address.User.Username()) {
			return nil, invalid("its user name is not valid for ssh", "")
		}
		g.sshHost, g.sshPath = host, strings.TrimPrefix(address.EscapedPath(), "/")
		// Git knows no password here and would pass it to ssh as part of the name.
		if bare.User != nil {
			bare.User = url.User(bare.User.Username())
		}
		bare.Scheme = "ssh"
		g.url = bare.String()
	case address.Scheme != "https" && address.Scheme != "http" && address.Scheme != "git":
		return unsupportedOrigin{"git remote helper", address.String()}, nil
	}
	if !hostName.MatchString(host) {
		return nil, invalid("it names no host", sourceHint)
	}
	return g, checkGitParameters(query)
}

// remote returns the URL and credentials to fetch with. The token's host is reached by HTTPS, since the token is no SSH key.
func (g gitOrigin) remote(auth git.Auth) (remote git.Remote, server string) {
	if own := auth.Server(); own != nil && strings.EqualFold(own.Hostname(), g.sshHost) {
		return git.Remote{URL: own.String() + "/" + g.sshPath, Auth: auth}, own.String()
	}
	return git.Remote{URL: g.url, Auth: auth, Local: g.local}, g.server
}

// submoduleOrigin reads a URL from the .gitmodules of parent.
func submoduleOrigin(parent gitOrigin, text string) (gitOrigin, error) {
	if strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") {
		base := parent.url
		if !strings.Contains(base, "://") {
			base = "ssh://" + parent.sshHost + "/" + parent.sshPath
		}
		if address, err := url.Parse(base); err == nil {
			text = address.JoinPath(text).String()
		}
	}
	parsed, err := dialect{}.parseAddress("git::" + text)
	if err != nil {
		return gitOrigin{}, err
	}
	g, ok := parsed.origin.(gitOrigin)
	if !ok || (g.local && !parent.local) {
		return gitOrigin{}, fmt.Errorf("its URL %s is not supported for a submodule", safetext.Masked(text))
	}
	return g, nil
}
