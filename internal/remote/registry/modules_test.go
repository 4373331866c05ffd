package registry_test

import (
	"testing"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func module(source string) tfaddr.ModulePackage {
	return must(tfaddr.ParseModuleSource(source)).Package
}

func TestModules(t *testing.T) {
	f := newFixture(t)
	const git = "git::https://git.example.test/net.git//sub?ref=v1"
	source, ctx := f.Host()+"/acme/net/aws", t.Context()
	cases := []struct {
		registrytest.Module
		want string
	}{
		{registrytest.Module{Version: "1.0.0", Location: git}, git},
		{registrytest.Module{Version: "2.0.0", Location: git, Reply: registrytest.BodyReply}, git},
		{registrytest.Module{Version: "3.0.0", Location: "/files/a.zip//sub?sig=a%2Fb", Reply: registrytest.BothReply}, f.URL() + "/files/a.zip//sub?sig=a%2Fb"},
		{registrytest.Module{Version: "4.0.0", Location: "../a.zip"}, f.RegistryURL(f.Host()) + "v1/modules/acme/net/aws/a.zip"},
		{registrytest.Module{Version: "v5.0.0", Location: "github.com/acme/net"}, "github.com/acme/net"},
	}
	var versions []string
	for _, c := range cases {
		c.Source = source
		f.PublishModule(c.Module)
		versions = append(versions, c.Version)
	}
	client := f.run(mirror(f.MirrorURL()))
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu, provider.Terraform} {
		wantEqual(t, "versions", must(client.ModuleVersions(ctx, engine, module(source))), versions)
		for _, c := range cases {
			wantEqual(t, c.Version, must(client.ModuleLocation(ctx, engine, module(source), c.Version)).Address, c.want)
		}
	}
	wantEqual(t, "requests", f.Count(), 1+2*(1+len(cases)))
	wantFault(t, second(client.ModuleLocation(ctx, provider.Terraform, module(source), "9.0.0")), provider.NotFound, "version 9.0.0")
	wantFault(t, second(client.ModuleVersions(ctx, provider.Terraform, module(f.Host()+"/acme/other/aws"))), provider.NotFound, "if that is private")
}
