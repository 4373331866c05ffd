package provider

import svchost "github.com/hashicorp/terraform-svchost"

// The generic hosts, which stand for that of a root's cloud or remote backend.
const (
	GenericHost         svchost.Hostname = "localterraform.com"
	OpenTofuGenericHost svchost.Hostname = "localtofu.com"
)

// HCPHost is the host of a cloud or remote backend that names none.
const HCPHost svchost.Hostname = "app.terraform.io"

// IsGeneric reports whether host is one of the generic hosts.
func IsGeneric(host svchost.Hostname) bool { return host == GenericHost || host == OpenTofuGenericHost }

// Alias says what a generic host stands for in one root. It is zero for a root that has no cloud or remote backend.
type Alias struct {
	Generic svchost.Hostname
	// Host is empty for a cloud block that leaves it to the environment.
	Host svchost.Hostname
}

// User describes a root that needs a provider, as far as that decides where the provider comes from.
type User struct {
	Engine Engine
	Alias  Alias
}
