package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry/cliconfig"
	"github.com/org/lock-guard/internal/tf/provider"
)

// service is one API of one host. The host's token goes to the URLs below its
// base, and never to a link that a reply gives.
type service struct {
	web   *httpclient.Client
	host  svchost.Hostname
	base  *url.URL
	token string
	// noToken says why a helper gave none.
	noToken string
	// tokenNotForwarded says that there is a token, but a redirect led to the service.
	tokenNotForwarded bool
}

func (s *service) name() string { return s.host.ForDisplay() }

func (s *service) get(ctx context.Context, path ...string) (httpclient.Reply, error) {
	escaped := make([]string, len(path))
	for i, element := range path {
		escaped[i] = url.PathEscape(element)
	}
	reply, err := s.web.Get(ctx, httpclient.Request{URL: s.base.JoinPath(escaped...), Token: s.token})
	return reply, amend(err, func(hostErr *provider.Error) {
		if hostErr.Host != s.base.Host {
			return
		}
		hostErr.Host = s.name()
		switch _, public := provider.EngineOfHost(s.host); {
		case hostErr.Kind != provider.Refused:
		case public && s.token == "" && hostErr.Status == http.StatusForbidden:
			hostErr.Hint = blockedHint
		default:
			hostErr.Hint = s.tokenHint()
		}
	})
}

const blockedHint = "a public registry wants no token, so a proxy, a firewall or the registry itself blocks this network; have it allowed, or use a mirror"

func (s *service) tokenHint() string {
	hint := "set " + cliconfig.TokenVariable(s.host) + " to a token that may read it"
	switch {
	case s.tokenNotForwarded:
		return "its token does not follow the redirect to " + s.base.Host + ": name that service in a host block of the CLI configuration"
	case s.token != "":
		return "the token was not accepted: " + hint
	case s.noToken != "":
		return s.noToken + ": " + hint
	}
	return hint
}

// getJSON decodes a reply into document, and returns the URL that its links are relative to.
func (s *service) getJSON(ctx context.Context, document any, path ...string) (*url.URL, error) {
	reply, err := s.get(ctx, path...)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(bytes.TrimPrefix(reply.Body, []byte("\xef\xbb\xbf")), document) != nil {
		return nil, s.malformed()
	}
	return reply.URL, nil
}

const impostorHint = "check whether a proxy or a login page answers in its place"

func (s *service) malformed() error {
	hostErr := errorf(provider.Unreachable, s.name(), "its reply is not what the protocol prescribes")
	hostErr.Hint = impostorHint
	return hostErr
}

// link resolves a link of the reply that came from base.
func (s *service) link(base *url.URL, text string) (*url.URL, error) {
	target, err := base.Parse(text)
	if err != nil || text == "" {
		return nil, s.malformed()
	}
	return target, nil
}

const goneHint = "the release is listed but its file is gone, so init fails too; tell its publisher, or move to another version"

// linkError words the failure to follow a link. A file that the registry
// promised and does not deliver says nothing about what is published.
func (s *service) linkError(err error, file string) error {
	return amend(err, func(hostErr *provider.Error) {
		if hostErr.Host == s.base.Host {
			hostErr.Host = s.name()
		}
		if hostErr.Kind == provider.NotFound || hostErr.Kind == provider.Refused {
			hostErr.Cause += " for " + file
		}
		switch hostErr.Kind {
		case provider.NotFound:
			hostErr.Kind, hostErr.FileGone, hostErr.Hint = provider.Unreachable, true, goneHint
		case provider.Refused:
			hostErr.Hint = cmp.Or(hostErr.Hint, "the engine sends no token or login for that file, so its link must work without; tell whoever runs "+s.name()+", or check the proxy")
		}
	})
}
