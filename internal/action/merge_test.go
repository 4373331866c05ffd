package action_test

import (
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// lockedAt returns the lock of prod at another version of null.
func (w *world) lockedAt(version string, platforms ...string) files {
	hashes := w.Publish("hashicorp/null", version).Hashes(platforms...)
	return files{lockOf("prod"): testkit.Locked(testkit.Entry(testkit.TFHost+"/hashicorp/null", version, "~> 3.2", hashes...))}
}

func TestARepairedBumpIsSafeToMerge(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push(botBranch, w.lockedAt("3.3.0", "linux_amd64"))
	w.push("main", files{"README.md": "The base moves on.\n"})
	w.pullRequest(botBranch).run(nil).exits(1).sets("safe-to-merge", "false")
	s := w.pullRequest(botBranch).run(committing()).exits(0).sets("safe-to-merge", "true")
	contains(t, s.summary, "Safe to merge")
	w.pullRequest(botBranch).run(nil).exits(0).sets("safe-to-merge", "true")

	w.push(botBranch, files{"prod/more.tf": "resource \"null_resource\" \"a\" {\n  provisioner \"local-exec\" {\n    command = \"true\"\n  }\n}\n"})
	s = w.pullRequest(botBranch).run(committing()).exits(0).sets("safe-to-merge", "false").sets("max-bump", "minor")
	contains(t, s.summary, "changes in more than a version")
}

func TestARepairIsJudgedAsItWouldBeMerged(t *testing.T) {
	w := newWorld(t, nil)
	before := w.push(botBranch, w.lockedAt("3.3.0", "linux_amd64"))
	w.push("main", files{"prod/hold.tf": testkit.Call("m", "../m"), "m/main.tf": testkit.Child("hashicorp/null", "< 3.3")})
	w.pullRequest(botBranch).run(committing()).exits(1).sets("safe-to-merge", "false").says("version-mismatch", "arise when it is merged")
	if w.github.Head(botBranch) == before {
		t.Error("the repair was not pushed")
	}
}
