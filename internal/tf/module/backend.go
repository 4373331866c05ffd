package module

import (
	"slices"

	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// hostedBackend is a cloud block or a remote backend, whose host a generic host stands for.
type hostedBackend struct {
	isCloud  bool
	hostname setting
}

func (r reader) readHosted(block syntax.Block) *hostedBackend {
	if block.Type != "cloud" && !slices.Equal(block.Labels, []string{"remote"}) {
		return nil
	}
	return &hostedBackend{isCloud: block.Type == "cloud", hostname: r.setting(block, "hostname")}
}

// alias returns what a generic host means in the root module's tree. It is zero if the hostname cannot be told.
func (in *instance) alias() provider.Alias {
	var backend *hostedBackend
	for _, f := range in.module.files {
		if declared := f.doc.declarations(); declared.backend {
			backend = declared.hosted
		}
	}
	if backend == nil {
		return provider.Alias{}
	}
	alias := provider.Alias{Generic: provider.GenericHost}
	if !backend.isCloud {
		if alias.Host = provider.HCPHost; in.module.engine == provider.OpenTofu {
			alias.Generic = provider.OpenTofuGenericHost
		}
	}
	name, problem := in.text(backend.hostname, "the hostname")
	if name == "" && problem == nil {
		return alias
	}
	var err error
	if alias.Host, err = svchost.ForComparison(name); err != nil {
		return provider.Alias{}
	}
	return alias
}
