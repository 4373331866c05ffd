package registry

import (
	"context"
	"encoding/json"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/org/lock-guard/internal/remote/httpclient"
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
			return nil, ifNotFound(err, s.notFound("module "+module.ForRegistryProtocol()))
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

// ModuleLocation returns the source address of one version of a registry module.
// It may hold a subdirectory, and credentials or a signed query: never show it as it is.
func (c *Client) ModuleLocation(ctx context.Context, engine provider.Engine, module tfaddr.ModulePackage, version string) (string, error) {
	return c.moduleLocations.Do(ctx, moduleKey{engine, module, version}, func() (string, error) {
		s, err := c.hosts.service(ctx, engine, module.Host, modulesService)
		if err != nil {
			return "", err
		}
		reply, err := s.get(ctx, module.Namespace, module.Name, module.TargetSystem, version, "download")
		if err != nil {
			return "", ifNotFound(err, s.notFound("version "+version+" of the module "+module.ForRegistryProtocol()))
		}
		location := locationIn(reply, engine)
		if location == "" {
			return "", s.malformed()
		}
		if !strings.HasPrefix(location, "/") && !strings.HasPrefix(location, "./") && !strings.HasPrefix(location, "../") {
			return location, nil
		}
		resolved, err := s.link(reply.URL, location)
		if err != nil {
			return "", err
		}
		return resolved.String(), nil
	})
}

// locationIn takes either form of reply. Given both, Terraform goes by the header and OpenTofu by the body.
func locationIn(reply httpclient.Reply, engine provider.Engine) string {
	var body struct{ Location string }
	_ = json.Unmarshal(reply.Body, &body)
	header := reply.Header.Get("X-Terraform-Get")
	if header == "" || engine == provider.OpenTofu && body.Location != "" {
		return body.Location
	}
	return header
}
