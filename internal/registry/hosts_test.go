package registry_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/provider"
	"github.com/org/lock-guard/internal/registry"
	"github.com/org/lock-guard/internal/registrytest"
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
	if err := os.WriteFile(name, content, 0o755); err != nil {
		t.Fatal(err)
	}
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

func TestUnusableServices(t *testing.T) {
	f := newFixture(t)
	for document, want := range map[string]provider.Fault{
		`{"providers.v1": "http://` + f.Host() + `/p/"}`:       {Kind: provider.Unreachable, Cause: "not at a plain https URL"},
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
	if _, err := registry.New(registry.Config{Env: f.env}); err == nil {
		t.Error("a broken file was accepted")
	}
	os.Remove(f.ConfigFile())
	wantEqual(t, "warnings", f.run().Warnings(), []string{"TF_CLI_CONFIG_FILE names " + f.ConfigFile() + ", which does not exist"})
}
