package action_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// withOldDebt has a root that lacks platforms, one whose version does not fit, and one with no lock.
func withOldDebt(w *world) files {
	w.Publish("hashicorp/null", "4.0.0")
	debt := withDebt(w)
	debt["stale/main.tf"], debt[lockOf("stale")] = testkit.Root("hashicorp/null", "~> 4.0"), w.lock(four...)
	debt["lockless/main.tf"] = testkit.Root("hashicorp/null", "~> 3.2")
	return debt
}

func TestAnUnrelatedBotsPullRequestGetsNoCommit(t *testing.T) {
	w := newWorld(t, withOldDebt)
	const branch = "dependabot/github_actions/checkout-7"
	head := w.push(branch, files{".github/workflows/ci.yml": "on: push\n"})
	w.pullRequest(branch).run(committing()).exits(0).sets("commit-sha", "").sets("roots", `["legacy","lockless","prod","stale"]`)
	wantEqual(t, "the branch", w.github.Head(branch), head)
}

func TestCommitCompletesJustTheTouchedRootsAndMovesOnlyForANewFinding(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		debt := withOldDebt(w)
		debt["other/main.tf"], debt[lockOf("other")] = debt["legacy/main.tf"], debt[lockOf("legacy")]
		return debt
	})
	w.push(botBranch, files{
		".github/workflows/ci.yml": "on: push\n", "legacy/x.tf": "\n", "stale/x.tf": "\n", "lockless/x.tf": "\n",
		"prod/main.tf": testkit.Root("hashicorp/null", "~> 4.0"),
	})
	w.pullRequest(botBranch).run(committing()).exits(0).sets("changed-files", fmt.Sprintf("[%q,%q]", lockOf("legacy"), lockOf("prod")))
	contains(t, w.github.Repo.Git("log", "-1", "--format=%B", botBranch),
		"chore: move hashicorp/null to 4.0.0 (major) in prod\n\nhashicorp/null 3.2.0 → 4.0.0 (major) in prod\n\n- "+lockOf("legacy"))
	wantEqual(t, "commits on the branch", w.github.Repo.Git("rev-list", "--count", "main.."+botBranch), "2")
}

func TestASharedFindingMovesOnlyTheRootsWhereItIsNew(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		w.Publish("hashicorp/null", "4.0.0")
		return files{"mod/main.tf": testkit.Child("hashicorp/null", "~> 4.0"), "stale/main.tf": testkit.Root() + testkit.Call("m", "../mod"), lockOf("stale"): w.lock(four...)}
	})
	w.push(botBranch, files{"stale/x.tf": "\n", "prod/main.tf": testkit.Root() + testkit.Call("m", "../mod")})
	w.pullRequest(botBranch).run(committing()).exits(0).sets("changed-files", fmt.Sprintf("[%q]", lockOf("prod")))
}

func TestCommitPushesNothingWithoutTheBase(t *testing.T) {
	w := newWorld(t, withDebt)
	w.bump(botBranch).run(inputs{"mode": "commit", "since": "no-such-branch"}).exits(1).sets("commit-sha", "").says("unknown which roots the branch changes")
}

func TestTheAdviceNamesTheBase(t *testing.T) {
	w := newWorld(t, withDebt)
	w.bump("topic").run(nil).exits(1).says("lock-guard fix --since " + w.github.Head("main")[:12] + "\n")
}

func TestCommitGoesByTheSettingsOfTheTestMerge(t *testing.T) {
	for name, with := range map[string]inputs{"found": committing(), "named": {"mode": "commit", "config": ".lock-guard.hcl"}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			head := w.push(botBranch, files{lockOf("prod"): w.lock("darwin_arm64")})
			w.push("main", files{".lock-guard.hcl": `platforms = ["linux_amd64"]`})
			j := w.pullRequest(botBranch)
			if name == "named" {
				j.checkOut(head)
			}
			j.run(with).exits(0)
			wantEqual(t, "the lock", w.github.Repo.Git("show", botBranch+":"+lockOf("prod"))+"\n", w.lock("darwin_arm64", "linux_amd64"))
		})
	}
}

func TestACommittedHashNeverComesFromARestoredCache(t *testing.T) {
	w := newWorld(t, nil)
	dir := t.TempDir()
	w.bump(botBranch).run(inputs{"cache-dir": dir}).exits(1)
	// This is what a job of the pull request could leave in the cache: a well-formed entry with another hash.
	key, forged := string(w.null.ZH("linux_arm64")), w.null.FalseH1For("linux_arm64")
	payload, _ := json.Marshal(forged)
	entry := fmt.Sprintf("lock-guard cache v1 %x\n%s", sha256.Sum256(fmt.Appendf(nil, "%q %q\n%s", "package-1", key, payload)), payload)
	if err := os.WriteFile(filepath.Join(dir, "v1", "package-1", fmt.Sprintf("%x", sha256.Sum256([]byte(key)))), []byte(entry), 0o644); err != nil {
		t.Fatal(err)
	}
	w.Git("checkout", "--quiet", "--detach", w.github.Head(botBranch))
	contains(t, w.Run("fix", "--dry-run", "--cache-dir", dir).Stdout, string(forged))

	w.pullRequest(botBranch).run(inputs{"mode": "commit", "cache-dir": dir}).exits(0)
	wantEqual(t, "the lock", w.github.Repo.Git("show", botBranch+":"+lockOf("prod"))+"\n", w.lock(four...))

	w.Registry.ResetRequests()
	w.onBranch("schedule", "main").run(inputs{"mode": "pull-request", "cache-dir": dir}).exits(0)
	w.Requested(0, registrytest.Package)
	w.bump("renovate/cold").run(committing()).exits(0)
	// The bump leaves fewer h1 lines, so one package of the old version tells whether Windows is lost.
	w.Requested(5, registrytest.Package)
}

func TestThePullRequestNamesItsMovesFirst(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		debt := withOldDebt(w)
		debt["broken/main.tf"] = testkit.Root() + testkit.Call("m", "../gone")
		return debt
	})
	w.scheduled().exits(1)
	pull := w.onlyPull(true)
	wantEqual(t, "the title", pull.Title, "chore: move hashicorp/null to 4.0.0 (major) and 1 more")
	contains(t, pull.Body, "**Changes 3 files.** Left for a person to repair: 1 error, 1 notice. Not everything was checked.\n\n| Dependency |", "### What is left")
	if before, _, _ := strings.Cut(pull.Body, "### What is left"); strings.Contains(before, "❌") || !strings.Contains(before, "### Changes") {
		t.Errorf("the changes do not come first:\n%s", pull.Body)
	}
	w.push("main", files{"stale/main.tf": testkit.Root("hashicorp/null", "~> 3.2"), "broken/main.tf": testkit.Root()})
	w.scheduled()
	wantEqual(t, "the later title", w.onlyPull(true).Title, "chore: lock hashicorp/null 3.2.0 in lockless")
}

func TestANamedMoveHasAPullRequestOfItsOwn(t *testing.T) {
	w := newWorld(t, withDebt)
	w.Publish("hashicorp/null", "3.3.0")
	w.Publish("hashicorp/null", "3.4.0")
	for _, version := range []string{"3.3.0", "3.4.0"} {
		w.onBranch("workflow_dispatch", "main").run(inputs{"mode": "pull-request", "upgrade-provider": "hashicorp/null@" + version}).exits(0)
		w.scheduled().exits(0)
	}
	pulls := w.github.Pulls()
	if len(pulls) != 2 || !pulls[0].Open || pulls[0].Title != "chore: move hashicorp/null to 3.4.0 in 2 roots" || pulls[1].Head != fixBranch {
		t.Errorf("the pull requests are %+v", pulls)
	}
}

func TestVersionsFromLiesInTheWorkspace(t *testing.T) {
	w := newWorld(t, withDebt)
	outside := w.InFolder(t, files{testkit.Lock: w.lock(four...)})
	j := w.onBranch("push", "main")
	j.workspace.Symlink("link", outside.Dir)
	j.workspace.Symlink("collected/prod/"+testkit.Lock, outside.Path(testkit.Lock))
	for _, source := range []string{outside.Dir, "link", "collected", "../nowhere"} {
		j.run(inputs{"mode": "fix", "versions-from": source}).exits(2).says("leads out of the workspace")
	}
	j.run(inputs{"mode": "fix", "working-directory": "legacy", "versions-from": "prod"}).exits(2).says("did you mean ../prod?")
	j.run(inputs{"mode": "fix", "working-directory": "legacy", "versions-from": "../prod"}).exits(0)
}

func TestAnOutageNeitherClosesNorShrinksThePullRequest(t *testing.T) {
	needsModule := files{"net/main.tf": testkit.Root() + testkit.Call("net", "acme/net/aws")}
	needsOther := files{"net/main.tf": testkit.Root("hashicorp/random", "~> 3.2")}
	for name, c := range map[string]struct {
		root files
		path string
		debt func(*world) files
	}{
		"its only module":      {needsModule, "/modules/", nil},
		"one module of more":   {needsModule, "/modules/", withDebt},
		"one of two providers": {needsOther, "random", withDebt},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.debt)
			w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: files{"main.tf": needsRandom}})
			w.push("main", c.root)
			w.scheduled().exits(0)
			tip, body := w.github.Head(fixBranch), w.onlyPull(true).Body
			w.Registry.Inject(registrytest.Fault{Path: c.path, Status: 503, RetryAfter: "0"})
			w.scheduled().says("was left as it is")
			wantEqual(t, "the branch", w.github.Head(fixBranch), tip)
			wantEqual(t, "the description", w.onlyPull(true).Body, body)
		})
	}
}

func TestAHostThatIsAlwaysDownDoesNotFreezeThePullRequest(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push("main", files{"net/main.tf": testkit.Root("hashicorp/random", "~> 3.2")})
	w.Registry.Inject(registrytest.Fault{Path: "random", Status: 503, RetryAfter: "0"})
	w.scheduled()
	w.push("main", w.root("later", "darwin_arm64"))
	w.scheduled()
	contains(t, w.onlyPull(true).Body, lockOf("later"))
}

func TestAMergedBranchThatWasKeptStartsAfresh(t *testing.T) {
	w := newWorld(t, withDebt)
	w.scheduled().exits(0)
	w.push("main", files{"README.md": "Newer\n"})
	w.github.UpdateBranch(1)
	base := w.push("main", w.root("second", "darwin_arm64"))
	w.scheduled().exits(0)
	wantEqual(t, "the parent after an update", w.github.Repo.Git("rev-parse", fixBranch+"^@"), base)

	w.github.UpdateBranch(1)
	w.push(fixBranch, files{"note": "Mine\n"})
	w.github.Squash(1)
	base = w.push("main", w.root("third", "darwin_arm64"))
	w.scheduled().exits(0).sets("changed-files", fmt.Sprintf("[%q]", lockOf("third")))
	wantEqual(t, "the parent after the merge", w.github.Repo.Git("rev-parse", fixBranch+"^@"), base)
	wantEqual(t, "a second pull request is open", w.github.Pulls()[1].Open, true)
}

func TestCommitFollowsTheRootsOfTheTestMerge(t *testing.T) {
	w := newWorld(t, nil)
	next := w.Publish("hashicorp/null", "3.3.0")
	w.push(botBranch, files{lockOf("prod"): testkit.Locked(testkit.Entry(testkit.TFHost+"/hashicorp/null", "3.3.0", "~> 3.2", next.Hashes("linux_amd64")...))})
	w.push("main", files{
		".lock-guard.hcl": "path \"prod\" {\n  follows = \"staging\"\n}\n",
		"staging/main.tf": testkit.Root("hashicorp/null", "~> 3.2"), lockOf("staging"): testkit.Locked(testkit.Full(next, "~> 3.2")),
	})
	w.pullRequest(botBranch).run(committing()).exits(0).sets("changed-files", fmt.Sprintf("[%q]", lockOf("prod")))
}

func TestCommitKeepsAFollowerBehindALeaderThatItDoesNotMove(t *testing.T) {
	w := newWorld(t, withOldDebt)
	w.push("main", files{".lock-guard.hcl": "path \"new\" {\n  follows = \"stale\"\n}\n"})
	w.push(botBranch, files{"stale/x.tf": "\n", "new/main.tf": testkit.Root("hashicorp/null", "< 5.0")})
	w.pullRequest(botBranch).run(committing()).exits(0).says("hashicorp/null 3.2.0: locked")
}

func TestAnOutageKeepsAPullRequestThatOnlyPins(t *testing.T) {
	w := newWorld(t, func(*world) files {
		return files{"prod/main.tf": testkit.Root("hashicorp/null", ">= 3.2") + testkit.Call("net", "acme/net/aws")}
	})
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: files{"main.tf": "\n"}})
	pinning := inputs{"mode": "pull-request", "pin": "true"}
	w.onBranch("schedule", "main").run(pinning).exits(0)
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.File, Status: 503, RetryAfter: "0"})
	w.onBranch("schedule", "main").run(pinning).says("was left as it is")
	w.onlyPull(true)
}

func TestCommitAddsTheLineOfABumpAndReplacesNone(t *testing.T) {
	calling := func(net, dns string) string {
		return testkit.Root() + testkit.CallVersion("net", "acme/net/aws", net) + testkit.CallVersion("dns", "acme/dns/aws", dns)
	}
	w := newWorld(t, func(w *world) files {
		for _, version := range []string{"1.0.0", "2.0.0", "3.0.0"} {
			w.PublishModule("acme/net/aws", version, "\n", "net "+version)
			w.PublishModule("acme/dns/aws", version, "\n", "dns "+version)
		}
		w.Write(files{"app/main.tf": calling("1.0.0", "1.0.0")})
		w.Run("fix", "--lock-modules")
		return files{"app/old.tf": testkit.CallVersion("old", "acme/dns/aws", "3.0.0")}
	})
	w.PublishModule("acme/dns/aws", "1.0.0", "\n", "other content")
	w.push(botBranch, files{"app/main.tf": calling("2.0.0", "1.0.0")})
	w.pullRequest(botBranch).run(committing()).exits(1).sets("changed-files", `[".lock-guard.sum"]`).sets("max-bump", "major").says("changed-module")
	diff := w.github.Repo.Git("diff", "--unified=0", "main", botBranch, "--", ".lock-guard.sum")
	if _, lines, _ := strings.Cut(diff, "\n@@"); strings.Count(lines, "\n") != 1 || !strings.Contains(lines, "\n+registry.terraform.io/acme/net/aws 2.0.0 h1:") {
		t.Errorf("want one added line:\n%s", diff)
	}
}

func TestCommitHoldsModulesAgainstTheSumFileOfTheTestMerge(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		w.PublishModule("acme/net/aws", "1.0.0", "\n", "one")
		return files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")}
	})
	onMain := func(args ...string) {
		w.push("main", files{"README.md": strings.Join(args, " ")})
		w.Run(args...)
		w.Commit("Lock", nil)
		w.Git("push", "--quiet", w.github.Repo.Dir, "HEAD:refs/heads/main")
	}
	w.push(botBranch, w.lockedAt("3.3.0", "linux_amd64"))
	onMain("fix", "--lock-modules")
	w.push("renovate/later", files{"prod/x.tf": "\n"})
	w.PublishModule("acme/net/aws", "1.0.0", "\n", "two")
	w.pullRequest(botBranch).run(committing()).exits(1).says("changed-module")
	onMain("fix", "--accept-module", "acme/net/aws")
	w.pullRequest("renovate/later").run(committing()).exits(0)
}

func TestSetInEachMode(t *testing.T) {
	w := newWorld(t, nil)
	w.Publish("hashicorp/null", "4.0.0")
	moving := func(mode string) inputs { return inputs{"mode": mode, "set": "hashicorp/null@4"} }
	w.onBranch("workflow_dispatch", "main").run(moving("check")).exits(2).says("mode check writes nothing")

	moved := `["` + lockOf("prod") + `","prod/main.tf"]`
	w.onBranch("workflow_dispatch", "main").run(moving("pull-request")).exits(0).sets("changed-files", moved)
	pulls := w.github.Pulls()
	if len(pulls) != 1 || !strings.HasPrefix(pulls[0].Head, "lock-guard/move-set-") || !strings.Contains(pulls[0].Title, "hashicorp/null to 4.0.0 (major)") {
		t.Errorf("pull requests: %+v", pulls)
	}

	w.push(botBranch, files{"prod/notes.tf": "# The change reaches this root.\n"})
	w.push("main", files{"README.md": "The base moves on.\n"})
	w.pullRequest(botBranch).run(moving("commit")).exits(0).sets("changed-files", moved).sets("max-bump", "major")
	testkit.Contains(t, w.github.Repo.Git("show", botBranch+":prod/main.tf"), "~> 4.0")

	w.onBranch("workflow_dispatch", "main").run(moving("fix")).exits(0).sets("changed-files", moved)
}
