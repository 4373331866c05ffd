package cli_test

import (
	"fmt"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestAModuleThatNoRootIsSeenToCallMustNotBringInWhatCannotBeRead(t *testing.T) {
	calling := func(version string) files {
		return files{"modules/app/net.tf": testkit.CallVersion("net", "acme/net/aws", version)}
	}
	const conflict = ">>>>>>> main\n"
	for name, callers := range map[string]files{
		"no caller":                  {},
		"a root that does not parse": {"prod/app.tf": testkit.Call("app", "../modules/app") + conflict},
		"a unit that does not parse": {"live/terragrunt.hcl": "terraform {\n  source = \"../modules/app\"\n}\n" + conflict},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.PublishModule("acme/net/aws", "1.0.1", "", "")
			w.Write(callers)
			w.Write(calling("1.0.0"))
			w.StartBranch("topic")
			w.Registry.Inject(registrytest.Fault{Kind: registrytest.ModuleVersions, Status: 503, RetryAfter: "0"})
			passes := func(flags ...string) {
				t.Helper()
				if got := pull(w, flags...); got.Code != 0 {
					t.Errorf("with %v: exit %d for %v", flags, got.Code, got.Findings)
				}
			}

			w.Write(files{"modules/app/more.tf": "locals {}\n"})
			passes()

			w.Write(calling("1.0.1"))
			if got := pull(w).IsComplete(false); got.Code != 3 || fmt.Sprint(got.Rules("error")) != "[unchecked]" {
				t.Errorf("exit %d for an unread version, with %v", got.Code, got.Findings)
			}
			passes("--assume-complete")
			passes("--offline")
			w.Registry.Heal()
			passes()
		})
	}
}

func TestAnUnreadModuleDoesNotComeInByLosingItsCaller(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{
		"prod/app.tf":        testkit.Call("app", "../modules/app"),
		"modules/app/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0"),
	})
	w.StartBranch("topic")
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.ModuleVersions, Status: 503, RetryAfter: "0"})
	w.Remove("prod/app.tf")
	w.Write(files{"modules/app/more.tf": "locals {}\n"})
	pull(w).Is(0)
}
