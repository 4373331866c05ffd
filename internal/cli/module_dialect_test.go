package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestAStackReadsAModulesVersionAsAProviders(t *testing.T) {
	w := newWorld(t)
	for _, version := range []string{"5.1.0", "6.0.0"} {
		w.PublishModule("acme/net/aws", version, testkit.CallVersion("lib", "acme/lib/aws", "~> 1"), "")
	}
	for _, version := range []string{"1.2.0", "2.0.0"} {
		w.PublishModule("acme/lib/aws", version, "\n", "")
	}
	const stack = "s/main.tfcomponent.hcl"
	component := func(version string) string {
		return strings.Replace(testkit.CallVersion("net", "acme/net/aws", version), "module", "component", 1)
	}
	w.Write(files{stack: component("~> 5"), "plain/main.tf": root() + testkit.CallVersion("net", "acme/net/aws", "~> 5")})
	w.Run("fix", "--lock-modules", "s")
	contains(t, w.Read(sums), "net/aws 5.1.0", "lib/aws 1.2.0")
	w.Remove(sums)
	w.Run("fix", "--pin-modules")
	w.Holds(stack, component("5.1.0"))
	contains(t, w.Read("plain/main.tf"), `"6.0.0"`)

	w.Write(files{stack: "component \"net\" {\n  source = \"acme/net/aws\"\n}\n"})
	if report := w.JSON("check", "s").Says("has no version, which a stack needs"); report.Code != 1 {
		t.Errorf("exit %d", report.Code)
	}
	if report := w.JSON("fix", "--pin-modules", "s").Changed(stack); report.Code != 0 {
		t.Errorf("exit %d:\n%s", report.Code, report.Output)
	}
	contains(t, w.Read(stack), `version = "6.0.0"`)
}

func TestTheEnginesReleaseDecidesOnASubdirectoryAfterTheQuery(t *testing.T) {
	w, server, repo := newWorld(t), gittest.NewServer(t), gittest.Init(t)
	repo.Commit("First", files{"x/main.tf": "\n"})
	repo.Git("tag", "v1")
	server.Add("acme/net", repo)
	w.SetFile("GIT_CONFIG_GLOBAL", "[url \""+server.URL+"/\"]\ninsteadOf = https://github.com/\n")
	for constraint, want := range map[string][]string{"~> 1.9.0": nil, ">= 1.5": {"unread-module"}, ">= 1.10": {"invalid-config"}} {
		w.Write(files{"a/main.tf": "terraform {\n  required_version = \"" + constraint + "\"\n  backend \"local\" {}\n}\n" + call("net", "github.com/acme/net?ref=v1//x")})
		report := w.JSON("check")
		if got := slices.Concat(report.Rules("error"), report.Rules("warning")); !slices.Equal(got, want) {
			t.Errorf("under %s: %q, want %q", constraint, got, want)
		}
	}
}
