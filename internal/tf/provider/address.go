// Package provider is the vocabulary of locks, parsed once: engines, addresses,
// versions, constraints, platforms, hashes and releases. It does no I/O.
package provider

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	svchost "github.com/hashicorp/terraform-svchost"
)

// DefaultNamespace is where a provider lives when its source names no namespace.
const DefaultNamespace = "hashicorp"

// Address names a provider. Its parts are normalised, so == compares addresses.
type Address struct {
	Host      svchost.Hostname
	Namespace string
	Type      string
}

// BuiltIn returns the address of the provider that is compiled into the engines and never locked.
func BuiltIn() Address {
	return Address{Host: tfaddr.BuiltInProviderHost, Namespace: tfaddr.BuiltInProviderNamespace, Type: "terraform"}
}

// ParseAddress reads a source of the form [[HOST/]NAMESPACE/]TYPE. Parts left
// out take the engine's defaults.
func ParseAddress(source string, engine Engine) (Address, error) {
	parsed, err := tfaddr.ParseProviderSource(source)
	if err != nil {
		return Address{}, fmt.Errorf("%q is not a provider source: %s", source, sourceFault(err))
	}
	address := Address{Host: parsed.Hostname, Namespace: parsed.Namespace, Type: parsed.Type}
	if strings.Count(source, "/") < 2 {
		address.Host = engine.DefaultHost()
	}
	if !strings.Contains(source, "/") {
		address.Namespace = DefaultNamespace
	}
	return address, nil
}

// ParseName reads a provider as a user names it. Without a host, the result is that of AnyPublic.
func ParseName(text string) (Address, error) {
	address, err := ParseAddress(text, Terraform)
	if strings.Count(text, "/") < 2 {
		address = address.AnyPublic()
	}
	return address, err
}

// HasName reports whether name, which comes from ParseName, stands for a.
func (a Address) HasName(name Address) bool { return name == a || name == a.AnyPublic() }

func sourceFault(err error) string {
	var detailed *tfaddr.ParserError
	if !errors.As(err, &detailed) {
		return err.Error()
	}
	firstParagraph, _, _ := strings.Cut(detailed.Detail, "\n")
	return strings.TrimSuffix(firstParagraph, ".")
}

// IsZero reports whether a names no provider.
func (a Address) IsZero() bool { return a == Address{} }

// IsBuiltIn reports whether a lies in the engines' built-in namespace.
func (a Address) IsBuiltIn() bool {
	return a.Host == tfaddr.BuiltInProviderHost && a.Namespace == tfaddr.BuiltInProviderNamespace
}

// String returns the full address as a lock spells it, or "" for the zero value.
func (a Address) String() string {
	if a.IsZero() {
		return ""
	}
	return a.Host.ForDisplay() + "/" + a.Namespace + "/" + a.Type
}

// Short returns the address for people: without its host, if that is a public registry.
func (a Address) Short() string {
	if _, public := EngineOfHost(a.Host); public || a.Host == "" {
		return a.Namespace + "/" + a.Type
	}
	return a.String()
}

// AnyPublic returns the address without its host, if that is a public registry. The two
// publish the same providers, so the result stands for the provider on either.
func (a Address) AnyPublic() Address {
	if _, public := EngineOfHost(a.Host); public {
		a.Host = ""
	}
	return a
}

// On returns the same namespace and type on another host.
func (a Address) On(host svchost.Hostname) Address {
	a.Host = host
	return a
}

// Compare orders addresses as a lock does: by host, namespace and type, which
// is not the order of the joined strings.
func (a Address) Compare(b Address) int {
	return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Type, b.Type))
}
