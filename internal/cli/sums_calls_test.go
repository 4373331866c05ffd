package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func (w moduleWorld) asked(name string) bool {
	for _, request := range w.Registry.Requests() {
		if strings.Contains(request.Path, "/"+name+"/") {
			return true
		}
	}
	return false
}

func TestOnlyTheLineOfAModuleThatCallsOthersIsMarked(t *testing.T) {
	w := lockedModules(t)
	for name, want := range map[string]bool{"net": true, "lib": true, "leaf": false, "dns": false} {
		if line := w.line(name); strings.HasSuffix(line, " calls\n") != want {
			t.Errorf("the line is %q", line)
		}
	}
}

func TestADroppedLineCostsOnlyTheModulesThatCallOthers(t *testing.T) {
	w := newModuleWorld(t)
	w.PublishModule("acme/far/aws", "1.0.0", "\n", "")
	w.Write(files{"c/main.tf": root() + testkit.CallVersion("far", "acme/far/aws", "1.0.0")})
	w.JSON("fix", "--lock-modules").Is(0)
	w.StartBranch("topic")
	w.Write(files{"b/main.tf": root() + testkit.CallVersion("dns", "acme/dns/aws", "2.0.0")})
	w.JSON("fix").Is(0).Changed(sums)
	w.ForgetCache()
	w.Registry.ResetRequests()
	pull(w.world).Is(0).Checked("b").IsComplete(true)
	if w.asked("far") || !w.asked("net") {
		t.Errorf("asked for %v", w.Registry.Requests())
	}
}

func TestABumpCannotDropALineThatAnotherRootsModuleNeeds(t *testing.T) {
	for name, others := range map[string]files{
		"a module":          {"c/main.tf": root() + testkit.CallVersion("site", "acme/site/aws", "1.0.0")},
		"a unit's source":   {"c/terragrunt.hcl": unitOf("tfr://" + tfHost + "/acme/site/aws?version=1.0.0")},
		"a call of its own": {"c/main.tf": root() + testkit.CallVersion("dns", "acme/dns/aws", "1.0.0")},
	} {
		t.Run(name, func(t *testing.T) {
			w := newModuleWorld(t)
			w.PublishModule("acme/site/aws", "1.0.0", testkit.CallVersion("dns", "acme/dns/aws", "1.0.0"), "")
			w.Write(others)
			w.Run("fix", "--lock-modules")
			w.StartBranch("topic")
			old := w.line("dns")
			w.Write(files{"b/main.tf": root() + testkit.CallVersion("dns", "acme/dns/aws", "2.0.0")})
			w.JSON("fix", "--since", "main").Changed(sums)
			w.replace(old, "")
			w.ForgetCache()
			pull(w.world).Checked("b", "c").Says("which is still in use")
		})
	}
}

func TestAMarkThatIsMissingIsReportedAndAdded(t *testing.T) {
	w := lockedModules(t)
	whole, net := w.Read(sums), w.line("net")
	w.replace(net, strings.Replace(net, " calls", "", 1))
	pull(w.world).Is(1, "warning loosened-policy .lock-guard.sum:0 fixable", "error unlocked-module a/main.tf:8 fixable").Says("no longer says that")
	w.JSON("check").Is(1, "error unlocked-module a/main.tf:8 fixable").Says("calls other modules")

	// The line keeps its hash, whatever the host serves now.
	w.PublishModule("acme/net/aws", "1.0.0", testkit.CallVersion("lib", "acme/lib/aws", "1.0.0"), "other\n")
	w.JSON("fix").Is(1, "error changed-module a/main.tf:8")
	w.Holds(sums, whole)
	w.JSON("fix", "--accept-module", "acme/net/aws").Is(0)
	contains(t, w.line("net"), " calls\n")
}
