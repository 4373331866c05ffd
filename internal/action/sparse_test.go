package action_test

import (
	"crypto/rand"
	"fmt"
	"maps"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

// checkOutSparsely does what actions/checkout does with sparse-checkout: it leaves out the other folders' files.
func (j *job) checkOutSparsely(dirs ...string) {
	j.workspace = gittest.Init(j.T)
	j.workspace.Git("remote", "add", "origin", j.github.Repo.URL())
	j.workspace.Git("fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", j.sha)
	j.workspace.Git(append([]string{"sparse-checkout", "set"}, dirs...)...)
	j.workspace.Git("checkout", "--quiet", "--detach", j.sha)
}

func TestASparseCheckoutFetchesLittleOfItsBase(t *testing.T) {
	const roots, bulkySize = 30, 1 << 20
	w := newWorld(t, func(w *world) files {
		bulky := make([]byte, bulkySize)
		_, _ = rand.Read(bulky)
		seed := withDebt(w)
		seed["assets/film.mp4"] = string(bulky)
		for i := range roots {
			dir := fmt.Sprint("teams/", i)
			maps.Copy(seed, w.root(dir, four...))
			seed[dir+"/name.tf"] = "# " + dir + "\n"
		}
		return seed
	})
	w.push("topic", files{lockOf("legacy"): "# The entry moves down a line.\n" + w.lock("darwin_arm64")})
	j := w.pullRequest("topic")
	j.checkOutSparsely("legacy")
	j.run(nil).exits(0).sets("roots", `["legacy"]`).sets("complete", "true").says("### Existing findings")
	if fetches, sent := w.github.Git.Fetches(), w.github.Git.BytesSent(); fetches > roots/4 || sent > bulkySize/10 {
		t.Errorf("%d fetches brought %d bytes", fetches, sent)
	}
}

func TestALockOfTheBaseThatCannotBeFetchedHidesNothing(t *testing.T) {
	w := newWorld(t, nil)
	w.push("topic", files{lockOf("prod"): w.lock("darwin_arm64")})
	j := w.pullRequest("topic")
	j.checkOutSparsely("prod")
	w.github.Git.RefuseFetchesAfter(1)
	j.run(nil).exits(1).sets("complete", "false").says("every finding counts as new", "cannot fetch the files")
}
