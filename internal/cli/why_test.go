package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestWhyNamesEachConstraintAndItsChain(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4"})
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.2.0", Files: map[string]string{"main.tf": child("acme/widget", "< 2.8")}})
	w.Write(files{
		"a/net.tf": call("net", "../mod"), "b/main.tf": root() + call("net", "../mod"),
		"mod/main.tf": testkit.CallVersion("inner", "acme/net/aws", "~> 1.0"),
	})
	online := w.Run("why", "acme/widget").Stdout
	contains(t, online, "a has acme/widget at 2.4.0\n    a/main.tf:5: asks for \"~> 2.4\"\n    mod/main.tf:2: asks for \"< 2.8.0\" in ",
		"through module.net (../mod) > module.inner (acme/net/aws 1.2.0)", "b has acme/widget at no locked version", "1 root at 2.4.0.")
	w.Requested(0, registrytest.Versions, registrytest.Metadata, registrytest.Package)

	w.Registry.Close()
	if offline := w.Run("why", tfHost+"/Acme/widget", "--offline").Stdout; offline != online {
		t.Errorf("offline:\n%s", offline)
	}
	contains(t, w.Run("why", "acme/net/aws//modules/x", "b", "--offline").Stdout, "b has acme/net/aws at 1.2.0\n    mod/main.tf:2: asks for \"~> 1.0\", through module.net > module.inner")
	contains(t, w.Run("why", "acme/widget", "a", "--offline", "--format", "json").Stdout, `"constraint": "< 2.8.0"`, `"module.inner"`, `"unread": []`)
	if result := w.Run("why", "other/widget", "--offline"); result.Code != 2 || !strings.Contains(result.Stderr, "no root has other/widget; did you mean acme/widget?") {
		t.Errorf("exit %d: %s", result.Code, result.Output)
	}
	w.ForgetCache()
	contains(t, w.Run("why", "acme/widget", "--offline").Stdout, "incomplete: these roots were not read completely", "a, b")
}

func TestStatusShowsWhatIsOutdatedAndNeverFails(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4"})
	if plain := w.Run("status", "--format", "json").Stdout; strings.Contains(plain, "newest") {
		t.Errorf("without --outdated:\n%s", plain)
	}
	contains(t, w.Run("status", "--outdated").Stdout, "VERSION  ALLOWED  NEWEST", "acme/widget  2.4.0    2.9.0    3.0.0")
	contains(t, w.Run("status", "--outdated", "--format", "json").Stdout, `"newest_allowed": "2.9.0"`, `"newest": "3.0.0"`)
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	result := w.Run("status", "--outdated")
	if contains(t, result.Stdout, "2.4.0    ?        ?", "newest versions are unknown"); result.Code != 0 {
		t.Errorf("exit %d", result.Code)
	}
}

func TestEachRuleHasAPage(t *testing.T) {
	w := newWorld(t)
	w.Registry.Close()
	for _, rule := range rules.All() {
		page := w.Run("rules", string(rule.ID)).Stdout
		contains(t, page, rule.Summary, "["+string(rule.ID)+"]")
		if strings.Contains(page, "```") || strings.Contains(page, "](") || strings.Contains(page, "##") {
			t.Errorf("the page has markup:\n%s", page)
		}
	}
	contains(t, w.Run("rules", "dead-pin", "--format", "json").Stdout, `"page": "Providers are pinned`)
	if result := w.Run("rules", "missing-platfrom"); result.Code != 2 || !strings.Contains(result.Stderr, "did you mean missing-platform?") {
		t.Errorf("exit %d: %s", result.Code, result.Output)
	}
}
