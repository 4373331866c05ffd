package registry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	privateHost = "my-registry.example.test"
	inner       = privateHost + "/acme/inner"
)

func writeFile(t *testing.T, name string, content []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	enginetest.WriteProgram(t, name, content)
}

func TestARefusalNamesTheVariable(t *testing.T) {
	f := newFixture(t)
	f.PublishAny("1.0.0")
	f.RequireToken(privateHost, "right")
	client := f.run()
	wantFault(t, second(client.Release(t.Context(), id(inner, "1.0.0"))), provider.Refused, privateHost+": it answered 401", "set TF_TOKEN_my__registry_example_test")
	f.wantPackage(client, widget, f.Lookup(widget, "1.0.0"), linux)

	f.env["TF_TOKEN_my__registry_example_test"] = "wrong"
	wantFault(t, second(f.run().Release(t.Context(), id(inner, "1.0.0"))), provider.Refused, "was not accepted")
}

func TestATokenGoesToItsRegistryAndNoLink(t *testing.T) {
	f := newFixture(t)
	f.PublishAny("1.0.0")
	f.RequireToken(privateHost, "private")
	f.RequireToken(f.Host(), "own")
	f.env["TF_TOKEN_my__registry_example_test"], f.env["TF_TOKEN_"+f.Host()] = "private", "own"
	for source, token := range map[string]string{inner: "Bearer private", f.Host() + "/acme/own": "Bearer own", widget: ""} {
		f.wantPackage(f.run(), source, f.Lookup(source, "1.0.0"), linux)
		for _, request := range f.Requests() {
			want := token
			if request.Kind == registrytest.Checksums || request.Kind == registrytest.Signature || request.Kind == registrytest.Package {
				want = ""
			}
			wantEqual(t, request.Path, request.Authorization, want)
		}
	}
}

func TestATokenFollowsDiscoveryButNotItsRedirect(t *testing.T) {
	f, vendor := newFixture(t), registrytest.New(t)
	published := vendor.Publish(registrytest.Release{Source: vendor.Host() + "/acme/widget", Version: "1.0.0", RelativeLinks: true})
	vendor.RequireToken(vendor.Host(), "right")
	source := f.Host() + "/acme/widget"
	f.env["TF_TOKEN_"+f.Host()] = "right"
	document := `{"providers.v1": "` + vendor.RegistryURL(vendor.Host()) + `v1/providers"}`

	f.Inject(registrytest.Fault{Kind: registrytest.Discovery, Redirect: vendor.ServeFile("terraform.json", []byte(document))})
	wantFault(t, second(f.run().Versions(t.Context(), address(source))), provider.Refused, f.Host()+": ", "does not follow the redirect")
	for _, request := range vendor.Requests() {
		wantEqual(t, request.Path, request.Authorization, "")
	}

	f.Heal()
	f.Inject(registrytest.Fault{Kind: registrytest.Discovery, Body: document})
	f.wantPackage(f.run(), source, published, linux)
}

func TestLinksCountFromWhereRedirectsEnd(t *testing.T) {
	f := newFixture(t)
	published := f.Publish(registrytest.Release{Source: widget, Version: "1.0.0", RelativeLinks: true})
	f.Inject(registrytest.Fault{Path: "/registry.terraform.io/v1/providers/acme/widget/1.0.0/",
		Redirect: f.RegistryURL("registry.opentofu.org") + "v1/providers/acme/widget/1.0.0/download/linux/amd64"})
	f.wantPackage(f.run(), widget, published, linux)
}

func TestUnusableServices(t *testing.T) {
	f := newFixture(t)
	for document, want := range map[string]provider.Error{
		`{"providers.v1": "http://registry.example.test/p/"}`:  {Kind: provider.Unreachable, Cause: "not at a plain https URL"},
		`{"providers.v1": "https://user@` + f.Host() + `/p/"}`: {Kind: provider.Unreachable, Cause: "not at a plain https URL"},
		`{"modules.v1": "/m/", "login.v1": {}}`:                {Kind: provider.NotFound, Cause: "offers no providers.v1"},
	} {
		f.Heal()
		f.Inject(registrytest.Fault{Kind: registrytest.Discovery, Body: document})
		wantFault(t, second(f.run().Versions(t.Context(), address(f.Host()+"/acme/widget"))), want.Kind, want.Cause)
		wantEqual(t, "requests", f.Count(), 1)
	}
}

func TestAHostBlockReplacesDiscoveryWholly(t *testing.T) {
	f := newFixture(t)
	writeFile(t, f.ConfigFile(), fmt.Appendf(nil, `host %q { services = { "modules.v1" = "/m/" } }`, f.Host()))
	wantFault(t, second(f.run().Versions(t.Context(), address(f.Host()+"/acme/widget"))), provider.Unreachable, "its host block")
	wantEqual(t, "requests", f.Count(), 0)
}

func TestTheCLIConfigurationMustParseButNeedNotExist(t *testing.T) {
	f := newFixture(t)
	writeFile(t, f.ConfigFile(), []byte("host {"))
	if f.run().CheckConfig(provider.Terraform) == nil {
		t.Error("a broken file was accepted")
	}
	os.Remove(f.ConfigFile())
	wantEqual(t, "warnings", f.run().Warnings(), []string{"TF_CLI_CONFIG_FILE names " + f.ConfigFile() + ", which does not exist"})
}
