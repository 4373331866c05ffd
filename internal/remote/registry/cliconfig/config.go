// Package cliconfig reads Terraform's and OpenTofu's CLI configuration (such as .terraformrc)
// and TF_TOKEN_ variables, to find each registry host's services and token, and where providers come from.
package cliconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Config is one engine's CLI configuration.
type Config struct {
	// Warnings are to be shown to the user, one line each.
	Warnings []string
	// Err says what is wrong with a file, which is then left out. It never quotes the file.
	Err error
	// Installation is nil if there is no provider_installation block.
	Installation *Installation

	services map[svchost.Hostname]map[string]string
	tokens   map[svchost.Hostname]string
	helper   *Helper
}

// Load reads the files and variables that engine would read.
func Load(env map[string]string, engine provider.Engine) *Config {
	c := &Config{services: map[svchost.Hostname]map[string]string{}, tokens: map[svchost.Hostname]string{}}
	places := locate(env, engine)
	for _, name := range places.files {
		file, err := readFile(name)
		if err == nil {
			c.addInstallation(name, readInstallation(file.installations, engine))
			err = c.merge(file, places.pluginDirs, env)
		}
		switch {
		case err == nil, errors.Is(err, fs.ErrNotExist) && places.namedBy == "":
		case errors.Is(err, fs.ErrNotExist):
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s names %s, which does not exist", places.namedBy, name))
		case errors.Is(err, fs.ErrPermission):
			c.Warnings = append(c.Warnings, fmt.Sprintf("the CLI configuration %s is left out, for lack of permission to read it", name))
		case c.Err == nil:
			c.Err = fmt.Errorf("CLI configuration %s: %w", name, err)
		}
	}
	maps.Copy(c.tokens, environmentTokens(env))
	return c
}

func (c *Config) addInstallation(name string, found *Installation) {
	if found == nil {
		return
	}
	if c.Installation != nil {
		found.Err = errOneBlock
	}
	if c.Installation = found; found.Err != nil {
		found.Err = fmt.Errorf("CLI configuration %s: provider_installation: %w", name, found.Err)
	}
}

func (c *Config) merge(f file, pluginDirs []string, env map[string]string) error {
	for name, block := range f.Hosts {
		host, err := svchost.ForComparison(name)
		if err != nil {
			return errors.New("the label of a host block is not a host name")
		}
		c.services[host] = map[string]string{}
		for service, target := range block.Services {
			if text, isText := target.(string); isText {
				c.services[host][service] = text
			}
		}
	}
	for name, block := range f.Credentials {
		host, err := svchost.ForComparison(name)
		if err != nil {
			return errors.New("the label of a credentials block is not a host name")
		}
		c.tokens[host], _ = block["token"].(string)
	}
	for name, block := range f.Helpers {
		if c.helper != nil && c.helper.Name != name {
			return errors.New("there is more than one credentials_helper block; keep one")
		}
		c.helper = &Helper{Name: name, args: block.Args, dirs: pluginDirs, env: env}
	}
	return nil
}

// Services returns the services of host's host block, which replaces discovery wholly.
func (c *Config) Services(host svchost.Hostname) (services map[string]string, found bool) {
	services, found = c.services[host]
	return services, found
}

// Token returns the token of host's TF_TOKEN_ variable, or else of its credentials block, or else "".
func (c *Config) Token(host svchost.Hostname) string { return c.tokens[host] }

// Helper returns the credentials helper, the last resort for a token, or nil.
func (c *Config) Helper() *Helper { return c.helper }
