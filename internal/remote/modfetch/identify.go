package modfetch

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Identify returns the package that a source names, or the zero Origin if it names none. It asks no host.
func Identify(remote module.RemoteSource, engine provider.Engine) module.Origin {
	c, err := parseCall(remote, engine)
	if err != nil {
		return module.Origin{}
	}
	origin := c.identify()
	if c.masked {
		origin.Path = safetext.MaskPath(origin.Path)
	}
	return origin
}

func (c call) identify() module.Origin {
	switch o := c.origin.(type) {
	case registryOrigin:
		origin := module.Origin{Host: o.Host.ForDisplay(), Path: o.ForRegistryProtocol(), Registry: true, Version: c.versions.text}
		if c.versions.exact != nil {
			origin.Version = c.versions.exact.String()
		}
		return origin
	case gitOrigin:
		origin := originOfURL(o.url, "file")
		if o.sshHost != "" {
			origin = originOfURL("ssh://"+o.sshHost+"/"+o.sshPath, "ssh")
		}
		origin.Path, origin.Version = strings.TrimSuffix(origin.Path, ".git"), o.ref
		return origin
	case httpOrigin:
		return originOfURL(o.url.String(), "http")
	case unsupportedOrigin:
		return originOfURL(o.address, o.kind)
	}
	return module.Origin{}
}

// originOfURL gives an address that has no host its kind in the host's place.
func originOfURL(address, kind string) module.Origin {
	parsed, err := url.Parse(address)
	if err != nil {
		return module.Origin{Host: kind}
	}
	query := parsed.Query()
	origin := module.Origin{
		Host: cmp.Or(strings.TrimSuffix(strings.ToLower(parsed.Host), ":443"), kind),
		// Clients and servers resolve "..", so a pattern must be matched against the result.
		Path:    strings.TrimPrefix(path.Clean("/"+parsed.Path), "/"),
		Version: cmp.Or(query.Get("ref"), query.Get("version"), query.Get("tag")),
	}
	maps.DeleteFunc(query, func(name string, _ []string) bool { return slices.Contains([]string{"ref", "version", "tag"}, name) })
	if len(query) > 0 {
		origin.Query = fmt.Sprintf("%.3x", sha256.Sum256([]byte(query.Encode())))
	}
	return origin
}

// FixedKey returns the key of a package whose source leaves the host no choice of version. It asks no host, and is zero for any other.
func (f *Fetcher) FixedKey(remote module.RemoteSource, engine provider.Engine) sumfile.Key {
	c, err := f.resolveCall(remote, engine)
	if err != nil {
		return sumfile.Key{}
	}
	version := ""
	if c.versions.exact != nil {
		version = c.versions.exact.String()
	}
	return c.lock(module.RefUnknown, version).Key
}
