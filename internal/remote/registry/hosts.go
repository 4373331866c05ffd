package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry/cliconfig"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	providersService = "providers.v1"
	modulesService   = "modules.v1"
)

// hosts finds registries' services and tokens.
type hosts struct {
	web                  *httpclient.Client
	configs              map[provider.Engine]*cliconfig.Config
	allowHelper, offline bool

	discovered   memo.Calls[svchost.Hostname, discovery]
	helperTokens memo.Calls[helperKey, string]
}

type helperKey struct {
	helper string
	host   svchost.Hostname
}

// discovery is a host's services, and the URL that they are relative to.
type discovery struct {
	base     *url.URL
	services map[string]string
}

func newHosts(config Config) *hosts {
	h := &hosts{web: config.Web, configs: map[provider.Engine]*cliconfig.Config{}, allowHelper: config.AllowHelper, offline: config.Offline}
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
		h.configs[engine] = cliconfig.Load(config.Env, engine)
	}
	return h
}

func (h *hosts) warnings() []string {
	var warnings []string
	for _, config := range h.configs {
		if warnings = append(warnings, config.Warnings...); config.Err != nil {
			warnings = append(warnings, config.Err.Error()+"; it was left out")
		}
	}
	slices.Sort(warnings)
	return slices.Compact(warnings)
}

// configFor returns engine's CLI configuration, unless only the other's speaks of host.
// A zero engine goes by the host.
func (h *hosts) configFor(engine provider.Engine, host svchost.Hostname) *cliconfig.Config {
	if engine == "" {
		engine, _ = provider.EngineOfHost(host)
	}
	own, other := h.configs[engine.Other().Other()], h.configs[engine.Other()]
	mentions := func(config *cliconfig.Config) bool {
		_, found := config.Services(host)
		return found || config.Token(host) != ""
	}
	if !mentions(own) && (mentions(other) || own.Helper() == nil) {
		return other
	}
	return own
}

// Resolve returns the host that answers for host in a root with the given alias. A host block for a generic host comes first.
func (c *Client) Resolve(engine provider.Engine, host svchost.Hostname, alias provider.Alias) svchost.Hostname {
	if host != alias.Generic {
		return host
	}
	if _, overridden := c.hosts.configFor(engine, host).Services(host); overridden {
		return host
	}
	fromEnvironment, _ := svchost.ForComparison(c.config.Env["TF_CLOUD_HOSTNAME"])
	return cmp.Or(alias.Host, fromEnvironment, provider.HCPHost)
}

// service finds one of host's services, by its host block or else by discovery.
func (h *hosts) service(ctx context.Context, engine provider.Engine, host svchost.Hostname, id string) (*service, error) {
	s, err := h.serviceAt(ctx, engine, host, &url.URL{Scheme: "https", Host: host.String(), Path: "/.well-known/"})
	if err != nil {
		return nil, err
	}
	found := discovery{base: s.base}
	var overridden bool
	if found.services, overridden = h.configFor(engine, host).Services(host); !overridden {
		if provider.IsGeneric(host) {
			hostErr := errorf(provider.Unreachable, s.name(), "it stands for the host of a cloud or remote backend, and the root shows none that gives it a meaning")
			hostErr.Hint = "write the backend's hostname in the root, or add a host block for " + s.name() + " to the CLI configuration"
			return nil, hostErr
		}
		if found, err = h.discovered.Do(ctx, host, func() (discovery, error) { return s.discover(ctx) }); err != nil {
			return nil, err
		}
	}
	target, offered := found.services[id]
	if !offered {
		hostErr := errorf(provider.NotFound, s.name(), "it offers no %s service", id)
		if overridden {
			hostErr.Kind, hostErr.Hint = provider.Unreachable, "add one to its host block in the CLI configuration"
		}
		return nil, hostErr
	}
	home := s.base
	if s.base, err = found.base.Parse(target); err != nil || !httpclient.IsPrivate(s.base) || s.base.User != nil {
		hostErr := errorf(provider.Unreachable, s.name(), "its %s service is not at a plain https URL", id)
		hostErr.Hint = "give it one, with no user in it; plain http is only for a service on this machine"
		return nil, hostErr
	}
	// A host may name another as its service, but whoever it redirects to has no say over its token.
	if s.token != "" && !httpclient.SameHost(found.base, home) && !httpclient.SameHost(s.base, home) {
		s.token, s.tokenNotForwarded = "", true
	}
	return s, nil
}

// serviceAt returns the service at base, to be asked with host's token.
func (h *hosts) serviceAt(ctx context.Context, engine provider.Engine, host svchost.Hostname, base *url.URL) (*service, error) {
	if h.offline {
		return nil, notCached(host.ForDisplay())
	}
	config := h.configFor(engine, host)
	s := &service{web: h.web, host: host, base: base, token: config.Token(host)}
	helper := config.Helper()
	switch {
	case s.token != "" || helper == nil:
	case !h.allowHelper:
		s.noToken = "credentials helpers are not run here"
	default:
		var err error
		s.token, err = h.helperTokens.Do(ctx, helperKey{helper.Name, host}, func() (string, error) { return helper.Token(ctx, host) })
		// As in the engines, a host that needs no token works without its helper.
		if err != nil {
			s.noToken = err.Error()
		}
	}
	return s, nil
}

func (s *service) discover(ctx context.Context) (discovery, error) {
	var document map[string]json.RawMessage
	base, err := s.getJSON(ctx, &document, "terraform.json")
	if err != nil {
		return discovery{}, ifNotFound(err, errorf(provider.Unreachable, s.name(), "it has no /.well-known/terraform.json, so it is no registry"))
	}
	found := discovery{base: base, services: map[string]string{}}
	for id, value := range document {
		var target string
		if json.Unmarshal(value, &target) == nil {
			found.services[id] = target
		}
	}
	return found, nil
}
