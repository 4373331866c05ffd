package git

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/safetext"
)

// Auth is a token for one host. The zero value is no token.
type Auth struct {
	// Host is the server's URL, such as https://github.com. Only an https URL is given the token.
	Host  string
	Token string
}

// String keeps the token out of anything that prints an Auth.
func (a Auth) String() string { return "token for " + a.Host }

// GoString does the same for the %#v verb.
func (a Auth) GoString() string { return a.String() }

// Server returns the parsed Host, or nil if there is no token that may be sent.
func (a Auth) Server() *url.URL {
	server, err := url.Parse(a.Host)
	if err != nil || a.Token == "" || server.Scheme != "https" || server.Host == "" {
		return nil
	}
	return &url.URL{Scheme: "https", Host: server.Host}
}

// Covers reports whether a request to address carries the token.
// An address with credentials of its own keeps them instead.
func (a Auth) Covers(address string) bool {
	server := a.Server()
	target, err := url.Parse(address)
	if server == nil || err != nil || target.Scheme != "https" || target.User != nil {
		return false
	}
	return strings.EqualFold(strings.TrimSuffix(target.Host, ":443"), strings.TrimSuffix(server.Host, ":443"))
}

// shortestToken is the length from which a URL's user is taken for a token. A shorter one is
// a name, whose password a credential helper may have.
const shortestToken = 20

// authorize gives a command the credentials for remote. Those that its URL holds are taken
// out of it, since a URL is an argument of git and of git's transport.
func authorize(c *command, remote Remote) {
	if remote.Auth.Covers(remote.URL) {
		sendBasic(c, remote.Auth.Server(), "x-access-token", remote.Auth.Token)
		return
	}
	address, err := url.Parse(remote.URL)
	if err != nil || address.User == nil || (address.Scheme != "https" && address.Scheme != "http") {
		return
	}
	user := address.User.Username()
	password, hasPassword := address.User.Password()
	// A host may repeat what it was sent, and even a short name may be a token.
	if !safetext.IsPlain(user) {
		c.secrets = append(c.secrets, user, base64.StdEncoding.EncodeToString([]byte(user+":")))
	}
	if hasPassword || len(user) >= shortestToken {
		address.User = nil
		c.args = slices.Clone(c.args)
		c.args[slices.Index(c.args, remote.URL)] = address.String()
		sendBasic(c, address, user, password)
	}
}

// sendBasic scopes the header to the server, so that an insteadOf rule cannot carry it elsewhere.
func sendBasic(c *command, server *url.URL, user, password string) {
	scope := "http." + server.Scheme + "://" + server.Host + "/."
	encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
	c.settings = append(c.settings,
		setting{scope + "extraHeader", ""}, // Drops the user's headers: GitHub refuses two of them.
		setting{scope + "extraHeader", "Authorization: Basic " + encoded},
		// After a redirect, git would send the header to the new address.
		setting{scope + "followRedirects", "false"})
	c.secrets = append(c.secrets, encoded, password)
	if len(user) >= shortestToken {
		c.secrets = append(c.secrets, user)
	}
}
