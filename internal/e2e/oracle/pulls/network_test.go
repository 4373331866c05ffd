package pulls

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// cacheState is what the cache knows when a pull request is checked.
type cacheState string

const (
	coldCache cacheState = "a cold cache"
	baseCache cacheState = "the cache of a check of the base"
	headCache cacheState = "the cache of a check of the head"
)

// outage is a failure of some hosts, or with the zero value none.
type outage struct {
	registrytest.Fault
	name string
	// providers, modules and git say what it concerns.
	providers, modules, git bool
	// total says that nothing which it concerns can be read.
	total bool
	// denies says that the reply is a well-formed "there is no such thing", which cannot be told from a true one.
	denies bool
}

// network is what lock-guard can reach. The engines always reach everything.
type network struct {
	hasToken bool
	outage   outage
	cache    cacheState
}

func (n network) String() string {
	text := fmt.Sprintf("%s; token: %t", n.cache, n.hasToken)
	if n.outage.name != "" {
		text += fmt.Sprintf("; %s (kind %q, path %q)", n.outage.name, n.outage.Kind, n.outage.Path)
	}
	return text
}

// reach says whether lock-guard can learn about a dependency.
type reach int

const (
	reachable reach = iota
	// perhapsReachable depends on the cache, or on which requests are made.
	perhapsReachable
	unreachable
)

func (n network) reachOf(private, inOutage bool) reach {
	switch {
	case private && !n.hasToken:
		return unreachable
	case !inOutage:
		return reachable
	case n.outage.total && n.cache == coldCache:
		return unreachable
	}
	return perhapsReachable
}

func (n network) reachOfProvider(address string) reach {
	return n.reachOf(strings.HasPrefix(address, privateHost), n.outage.providers)
}

func (n network) reachOfModule(r remote) reach {
	if r.git {
		return n.reachOf(r.private, n.outage.git)
	}
	return n.reachOf(r.private, n.outage.modules)
}

func (d dice) outage() outage {
	down := registrytest.Fault{Status: http.StatusServiceUnavailable, RetryAfter: "0"}
	everything := outage{Fault: down, name: "503 from every host", providers: true, modules: true, git: true, total: true}
	down.Kind = registrytest.ModuleLocation
	modules := outage{Fault: down, name: "503 for modules", modules: true, git: true, total: true}
	notFound := registrytest.Fault{Status: http.StatusNotFound, Kind: registrytest.ModuleVersions}
	denied := outage{Fault: notFound, name: "404 for registry modules", modules: true, denies: true}
	return pick(d, everything, everything, everything, modules, modules, denied, d.providerOutage(), d.providerOutage(), d.providerOutage())
}

func (d dice) providerOutage() outage {
	o := pick(d,
		outage{Fault: registrytest.Fault{Status: http.StatusNotFound}, name: "404", denies: true},
		outage{Fault: registrytest.Fault{Body: "{}"}, name: "an empty document", denies: true},
		outage{Fault: registrytest.Fault{Status: http.StatusServiceUnavailable, RetryAfter: "0"}, name: "503"},
		outage{Fault: registrytest.Fault{Body: "<html><body>Blocked by the proxy</body></html>"}, name: "a proxy's page"},
		outage{Fault: registrytest.Fault{Status: http.StatusNoContent}, name: "an empty reply"},
	)
	o.providers = true
	o.Kind = pick(d, registrytest.Versions, registrytest.Metadata, registrytest.Checksums, registrytest.Package)
	platform := pick(d, platforms...)
	switch {
	case o.Kind == registrytest.Metadata && d.chance(50):
		o.Path = strings.Replace(platform, "_", "/", 1)
	case o.Kind == registrytest.Package && d.chance(30):
		o.Path = platform
	}
	return o
}
