package provider

import (
	"fmt"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"
)

// Engine is the program that a root is written for. The zero value means undecided.
type Engine string

// The engines.
const (
	Terraform Engine = "terraform"
	OpenTofu  Engine = "opentofu"
)

// The engines' public registries.
const (
	TerraformHost svchost.Hostname = "registry.terraform.io"
	OpenTofuHost  svchost.Hostname = "registry.opentofu.org"
)

// ParseEngine reads an engine's name. "auto" gives the zero Engine.
func ParseEngine(text string) (Engine, error) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "auto":
		return "", nil
	case "terraform":
		return Terraform, nil
	case "opentofu", "tofu":
		return OpenTofu, nil
	}
	return "", fmt.Errorf("%q is not an engine; use auto, terraform or opentofu", text)
}

// EngineOfHost returns the engine whose public registry is host.
func EngineOfHost(host svchost.Hostname) (Engine, bool) {
	switch host {
	case TerraformHost:
		return Terraform, true
	case OpenTofuHost:
		return OpenTofu, true
	}
	return "", false
}

// DefaultHost is the registry that a source without a host refers to.
func (e Engine) DefaultHost() svchost.Hostname {
	if e == OpenTofu {
		return OpenTofuHost
	}
	return TerraformHost
}

// Other returns the engine that e is not.
func (e Engine) Other() Engine {
	if e == OpenTofu {
		return Terraform
	}
	return OpenTofu
}

// Reroutes reports whether the engine invents a second entry for an address, so that its read-only init always fails.
// OpenTofu does so for hashicorp's providers on Terraform's registry.
func (e Engine) Reroutes(address Address) bool {
	return e == OpenTofu && address.Host == TerraformHost && address.Namespace == "hashicorp"
}

// Command is the name of the engine's program.
func (e Engine) Command() string {
	if e == OpenTofu {
		return "tofu"
	}
	return "terraform"
}

// Title is the engine's name in prose.
func (e Engine) Title() string {
	if e == OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}
