package modfetch

import (
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestAWarmCacheDoesNotHideThatACommitsBranchIsGone(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	merged := source.Commit("first", files{"main.tf": marked("merged")})
	source.Commit("second", nil)
	source.Git("checkout", "--quiet", "-b", "topic")
	proposed := source.Commit("third", files{"main.tf": marked("proposed")})
	source.Commit("fourth", nil)
	source.Git("update-ref", "refs/pull/7/head", "HEAD")
	source.Git("checkout", "--quiet", "main")
	server := gittest.NewServer(t)
	served := server.Add("acme/net", source)
	config, address := newConfig(t, server.CertFile), "git::"+server.URL+"/acme/net?ref="
	wantMark(t, New(config), request(address+merged, ""), "merged")
	wantMark(t, New(config), request(address+proposed, ""), "proposed")

	served.Git("branch", "--delete", "--force", "topic")
	before := gitContacts(server)
	wantMark(t, New(config), request(address+merged, ""), "merged")
	if more := gitContacts(server) - before; more > 0 {
		t.Errorf("%d contacts for a cached commit of the default branch", more)
	}
	wantInvalid(t, New(config), address+proposed, "on any branch or tag")
	wantMark(t, New(offline(config)), request(address+proposed, ""), "proposed")
}
