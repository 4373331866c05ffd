package httpclient

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"

	"github.com/git-lfs/go-netrc/netrc"
	"golang.org/x/net/http/httpguts"
)

// IsPrivate reports whether nobody on the network can read or change a request to u: it is https, or stays on this machine.
func IsPrivate(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == "localhost")
}

// authorize gives get the request's credentials, or takes them all away where the network could read them.
func (c *Client) authorize(get *http.Request, request Request) error {
	switch {
	case !IsPrivate(get.URL):
		get.URL.User = nil
	case !httpguts.ValidHeaderFieldValue(request.Token):
		return errBadToken
	case request.Token != "":
		get.Header.Set("Authorization", "Bearer "+request.Token)
	case request.Netrc && get.URL.User == nil:
		logins, err := c.netrc()
		if err != nil {
			return err
		}
		// The engines look the host up with its port.
		if machine := logins.FindMachine(get.URL.Host, ""); machine != nil && (c.config.AllowDefaultLogin || !machine.IsDefault()) {
			get.SetBasicAuth(machine.Login, machine.Password)
		}
	}
	return nil
}

// loginHint is the next step when u's host refuses a request that .netrc could have let in.
func loginHint(u *url.URL, sent http.Header) string {
	switch {
	case !IsPrivate(u):
		return "no login is sent over plain http; have the link use https"
	case sent.Get("Authorization") != "":
		return "the login was not accepted: check the entry for machine " + u.Host + " in .netrc"
	}
	return "if it wants a login, add an entry for machine " + u.Host + " to ~/.netrc, or to the file that NETRC names"
}

// readNetrc reads the file that the engines do. Where there is no such file, there are no logins.
func readNetrc(env map[string]string) (*netrc.Netrc, error) {
	home, name := env["HOME"], ".netrc"
	if runtime.GOOS == "windows" {
		home, name = cmp.Or(home, env["USERPROFILE"]), "_netrc"
	}
	name = cmp.Or(env["NETRC"], filepath.Join(home, name))
	// Docker makes a folder when it is told to mount an absent file.
	if info, _ := os.Stat(name); home == "" && env["NETRC"] == "" || info == nil || info.IsDir() {
		return new(netrc.Netrc), nil
	}
	logins, err := netrc.ParseFile(name)
	// The library's words may quote a password.
	if malformed, ok := errors.AsType[*netrc.Error](err); ok {
		return nil, loginError(fmt.Sprintf("its login was sought in %s, which is malformed at line %d", name, malformed.LineNum))
	}
	if err != nil {
		return nil, loginError(fmt.Sprintf("its login could not be read (%v)", err))
	}
	return logins, nil
}
