package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

func (w moduleWorld) bumpDNS() {
	w.Write(files{"b/main.tf": root() + testkit.CallVersion("dns", "acme/dns/aws", "2.0.0")})
	w.JSON("fix", "--since", "main").Changed(sums)
}

func TestABumpThatKeepsItsOldLineAsksForNoOtherModule(t *testing.T) {
	w := lockedModules(t)
	w.bumpDNS()
	w.ForgetCache()
	w.Registry.ResetRequests()
	pull(w.world).Checked("b").IsComplete(true)
	for _, request := range w.Registry.Requests() {
		if !strings.Contains(request.Path, "/dns/") {
			t.Errorf("%s was asked for", request.Path)
		}
	}
}

// Only the other roots' packages show this use, which is why a dropped line has them all fetched.
func TestABumpMayNotDropALineThatAnotherRootsModuleNeeds(t *testing.T) {
	w := newModuleWorld(t)
	w.PublishModule("acme/net/aws", "1.0.0", testkit.CallVersion("dns", "acme/dns/aws", "1.0.0"), "")
	w.JSON("fix", "--lock-modules").Changed(sums)
	w.StartBranch("topic")
	old := w.line("dns")
	w.bumpDNS()
	w.replace(old, "")
	w.ForgetCache()
	pull(w.world).Checked("a", "b").Says("which is still in use")
}
