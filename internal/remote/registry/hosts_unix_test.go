//go:build unix

package registry_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/tf/provider"
)

// moveConfig puts the server's host blocks, and more, into a file of a new home folder.
func (f *fixture) moveConfig(name, more string) (home string) {
	home = f.t.TempDir()
	writeFile(f.t, filepath.Join(home, name), append(must(os.ReadFile(f.ConfigFile())), more...))
	f.env["HOME"], f.env["TF_CLI_CONFIG_FILE"] = home, ""
	return home
}

func TestEitherEnginesConfigurationServesAPrivateHost(t *testing.T) {
	f := newFixture(t)
	f.PublishAny("1.0.0")
	f.RequireToken(privateHost, "right")
	f.moveConfig(".tofurc", `credentials "`+privateHost+`" { token = "right" }`)
	f.wantPackage(f.run(), inner, f.Lookup(inner, "1.0.0"), linux)
}

// This test is not parallel: a script cannot be started while a fork elsewhere holds it open.
func TestAHelperRunsOnceAndOnlyIfAllowed(t *testing.T) {
	f := newSerialFixture(t)
	f.PublishAny("1.0.0")
	f.RequireToken(privateHost, "right")
	home := f.moveConfig(".terraformrc", `credentials_helper "test" {}`)
	calls := filepath.Join(home, "calls")
	writeFile(t, filepath.Join(home, ".terraform.d", "plugins", "terraform-credentials-test"),
		[]byte("#!/bin/sh\necho \"$@\" >>\"$HOME/calls\"\necho '{\"token\": \"right\"}'\n"))

	wantFault(t, second(f.run().Release(t.Context(), id(inner, "1.0.0"))), provider.Refused, "helpers are not run here", "TF_TOKEN_")
	allow := func(config *registry.Config) { config.AllowHelper = true }
	f.wantPackage(f.run(allow), inner, f.Lookup(inner, "1.0.0"), linux)
	f.wantPackage(f.run(allow), inner, f.Lookup(inner, "1.0.0"), linux)
	wantEqual(t, "calls", string(must(os.ReadFile(calls))), "get "+privateHost+"\n")
}
