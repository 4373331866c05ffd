package registry

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/registry/cliconfig"
	"github.com/org/lock-guard/internal/tf/provider"
)

type moduleKey struct {
	engine  provider.Engine
	module  tfaddr.ModulePackage
	version string
}

// ModuleVersions lists a registry module's versions as the registry spells them, some perhaps with a "v".
func (c *Client) ModuleVersions(ctx context.Context, engine provider.Engine, module tfaddr.ModulePackage) ([]string, error) {
	return c.moduleVersions.Do(ctx, moduleKey{engine: engine, module: module}, func() ([]string, error) {
		s, err := c.hosts.service(ctx, engine, module.Host, modulesService)
		if err != nil {
			return nil, err
		}
		var document struct {
			Modules []struct{ Versions []struct{ Version string } }
		}
		if _, err := s.getJSON(ctx, &document, module.Namespace, module.Name, module.TargetSystem, "versions"); err != nil {
			return nil, ifNotFound(err, s.noModule("module "+module.ForRegistryProtocol()))
		}
		if len(document.Modules) == 0 {
			return nil, s.malformed()
		}
		// Any further modules are the first one's dependencies.
		var versions []string
		for _, version := range document.Modules[0].Versions {
			versions = append(versions, version.Version)
		}
		return versions, nil
	})
}

// noModule keeps the status, which tells it from a host that offers no modules at all.
func (s *service) noModule(what string) error {
	return amend(s.notFound(what), func(hostErr *provider.Error) {
		hostErr.Status = http.StatusNotFound
		if _, public := provider.EngineOfHost(s.host); !public && s.token != "" {
			hostErr.Hint = "if that is private, set " + cliconfig.TokenVariable(s.host) + " to a token that may read it"
		}
	})
}

// Location is where a registry has one version of a module.
type Location struct {
	// Address may hold a subdirectory, and credentials or a signed query: never show it as it is.
	Address string
	// IsArchive says that Address is the plain URL of an archive, whose format its content tells.
	IsArchive bool
	// Token is the registry's, if it asks for that to go with the archive's request.
	Token string
}

// ModuleLocation asks where one version of a registry module is.
func (c *Client) ModuleLocation(ctx context.Context, engine provider.Engine, module tfaddr.ModulePackage, version string) (Location, error) {
	return c.moduleLocations.Do(ctx, moduleKey{engine, module, version}, func() (Location, error) {
		s, err := c.hosts.service(ctx, engine, module.Host, modulesService)
		if err != nil {
			return Location{}, err
		}
		reply, err := s.get(ctx, module.Namespace, module.Name, module.TargetSystem, version, "download")
		if err != nil {
			return Location{}, ifNotFound(err, s.noModule("version "+version+" of the module "+module.ForRegistryProtocol()))
		}
		location := locationIn(reply, engine, s.token)
		if location.Address == "" {
			return Location{}, s.malformed()
		}
		isRelative := slices.ContainsFunc([]string{"/", "./", "../"}, func(prefix string) bool { return strings.HasPrefix(location.Address, prefix) })
		if !isRelative && !location.IsArchive {
			return location, nil
		}
		resolved, err := s.link(reply.URL, location.Address)
		if err != nil {
			return Location{}, err
		}
		location.Address = resolved.String()
		return location, nil
	})
}

// locationIn takes either form of reply. Given both, Terraform goes by the header and OpenTofu by the body.
func locationIn(reply httpclient.Reply, engine provider.Engine, token string) Location {
	var body struct {
		Location       string
		UseCredentials *bool `json:"use_registry_credentials"`
	}
	_ = json.Unmarshal(reply.Body, &body)
	header := reply.Header.Get("X-Terraform-Get")
	switch {
	case engine == provider.OpenTofu && body.UseCredentials != nil && *body.UseCredentials:
		return Location{Address: body.Location, IsArchive: true, Token: token}
	case header == "" || engine == provider.OpenTofu && body.Location != "":
		return Location{Address: body.Location, IsArchive: engine == provider.OpenTofu && body.UseCredentials != nil}
	}
	return Location{Address: header}
}
