package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestVerboseLogsStagesRequestsAndGitButNoSecret(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", RelativeLinks: true})
	w.WidgetRoot("prod", release.Hashes(four...)...)
	w.Registry.RequireToken(tfHost, "t0ps3cret")
	w.Env["TF_TOKEN_registry_terraform_io"] = "t0ps3cret"
	log := w.JSON("check", "--verbose").Is(0).Stderr
	contains(t, log, "msg=discover", `msg="ask the registries" releases=1`, "msg=git args=", "linux_amd64.zip status=200", "took=")
	if strings.Contains(log, "t0ps3cret") || strings.Contains(log, "X-Signature") {
		t.Errorf("a secret is in:\n%s", log)
	}
	contains(t, w.Run("check", "--verbose").Stderr, `msg="found in the cache" release="acme/widget 2.4.0"`)
	if quiet := w.Run("check").Stderr; quiet != "" {
		t.Errorf("without the flag, the run logs:\n%s", quiet)
	}
}
