package action_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// withUnreadModule has debt, and a root that no run can read to the end.
func withUnreadModule(w *world) files {
	seed := withDebt(w)
	maps.Copy(seed, w.root("bucket", four...))
	seed["bucket/net.tf"] = testkit.Call("net", "s3::https://bucket.example.test/net.zip")
	return seed
}

func TestAKeptPullRequestNamesTheCauseAndTheNextStep(t *testing.T) {
	noVersions := registrytest.Fault{Kind: registrytest.Versions, Body: `{"versions": []}`}
	for name, c := range map[string]struct {
		proposal string
		fault    registrytest.Fault
		says     []string
	}{
		"a short zip":           {"Terraform", registrytest.Fault{Kind: registrytest.Package, Path: "null", Short: true}, []string{lockOf("legacy"), "1 provider could not be verified"}},
		"a page for a module":   {"Terraform", registrytest.Fault{Path: "dns/aws/1.0.0.zip", Body: proxyPage}, []string{".lock-guard.sum", "could not be read completely"}},
		"no version to move to": {"an upgrade", noVersions, []string{lockOf("app"), "1 provider could not be verified"}},
		"no version that fits": {
			"Terraform", registrytest.Fault{Kind: registrytest.Versions, Path: "stale", Body: `{"versions": [{"version": "1.0.0"}]}`},
			[]string{lockOf("stale"), "still has the finding"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			j, with, _ := proposals[c.proposal].open(t)
			// A cached release must not hide that the list is empty.
			with["cache-dir"] = t.TempDir()
			j.run(with).exits(0)
			tip := j.github.Head(fixBranch)
			j.push("main", files{"README.md": "Newer\n"})
			j.Registry.Inject(c.fault)
			j.onBranch("schedule", "main").run(with).sets("commit-sha", "").says(c.says...).says("was left as it is", "Run the job again", "delete the branch")
			wantEqual(t, "the branch", j.github.Head(fixBranch), tip)
			j.onlyPull(true)
		})
	}
}

func TestAnIncompleteRunRefreshesThePullRequestButNeverShrinksIt(t *testing.T) {
	w := newWorld(t, withUnreadModule)
	proposed := func() string { return w.github.Repo.Git("diff", "--name-only", fixBranch+"^", fixBranch) }
	w.scheduled().exits(0).sets("complete", "false")

	next := w.Publish("hashicorp/null", "3.3.0")
	w.push("main", lockedRoot("legacy", testkit.TFHost, "~> 3.2", next, "darwin_arm64"))
	w.push("main", w.root("later", "darwin_arm64"))
	w.scheduled().exits(0)
	contains(t, w.github.Repo.Git("show", fixBranch+":"+lockOf("legacy")), `"3.3.0"`)

	w.push("main", lockedRoot("legacy", testkit.TFHost, "~> 3.2", next, four...))
	w.scheduled().exits(0)
	wantEqual(t, "the files once the base has one repair", proposed(), lockOf("later"))

	w.push("main", lockedRoot("later", testkit.TFHost, "~> 3.2", next, four...))
	w.scheduled().says("was left as it is", "1 root could not be read completely")
	w.onlyPull(true)

	w.push("main", files{"bucket/net.tf": "\n"})
	w.scheduled().exits(0).sets("complete", "true")
	w.onlyPull(false)
}

func TestAnIncompleteRunClosesAPullRequestThatTheBaseHasTaken(t *testing.T) {
	w := newWorld(t, withUnreadModule)
	w.scheduled().exits(0)
	w.push("main", w.root("legacy", four...))
	w.scheduled().exits(0).sets("complete", "false")
	w.onlyPull(false)
}

func TestTheSumFileGainsLinesInAnIncompleteRunAndChangesNone(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		w.PublishModule("acme/net/aws", "1.0.0", "\n", "net")
		w.PublishModule("acme/dns/aws", "1.0.0", "\n", "dns")
		seed := withUnreadModule(w)
		seed[".lock-guard.sum"], seed["prod/net.tf"] = sumHeader(w), testkit.CallVersion("net", "acme/net/aws", "1.0.0")
		return seed
	})
	w.scheduled()
	w.push("main", files{"prod/dns.tf": testkit.CallVersion("dns", "acme/dns/aws", "1.0.0")})
	w.scheduled()
	contains(t, w.github.Repo.Git("show", fixBranch+":.lock-guard.sum"), "acme/net/aws 1.0.0", "acme/dns/aws 1.0.0")

	tip := w.github.Head(fixBranch)
	w.push("main", files{"bucket/net.tf": "\n"})
	w.PublishModule("acme/net/aws", "1.0.0", "\n", "other content")
	w.scheduled().sets("complete", "true").says("was left as it is", "acme/net/aws 1.0.0 now has other content")
	wantEqual(t, "the branch", w.github.Head(fixBranch), tip)
}

func TestAPlatformThatTheRegistryLosesStaysInThePullRequest(t *testing.T) {
	w := newWorld(t, func(*world) files { return files{"lockless/main.tf": testkit.Root("hashicorp/random", "~> 3.2")} })
	w.scheduled().exits(0)
	w.Registry.Publish(registrytest.Release{Source: "hashicorp/random", Version: "3.2.0", Platforms: twoPlatforms})
	w.onBranch("schedule", "main").pushesNothing(inputs{"mode": "pull-request"}).sets("complete", "true").says("still has the finding `unavailable-platform`")
}

func TestAFaultKeepsThePinsOfAFileThatWouldGetFewer(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		w.PublishModule("acme/net/aws", "1.0.0", "\n", "net")
		w.PublishModule("acme/dns/aws", "1.0.0", "\n", "dns")
		return files{"prod/calls.tf": testkit.CallVersion("net", "acme/net/aws", "~> 1.0") + testkit.CallVersion("dns", "acme/dns/aws", "~> 1.0")}
	})
	j, pinning := w.onBranch("schedule", "main"), inputs{"mode": "pull-request", "pin-modules": "true"}
	j.run(pinning).exits(0).sets("changed-files", `["prod/calls.tf"]`)
	w.Registry.Inject(registrytest.Fault{Path: "dns", Body: proxyPage})
	j.pushesNothing(pinning).says("its repair of prod/calls.tf may still be needed")
}

func TestARootThatIsPartlyUnreadGetsANewRepairOnceTheBaseHasTheLast(t *testing.T) {
	w := newWorld(t, withUnreadModule)
	w.push("main", w.root("bucket", "darwin_arm64"))
	w.scheduled().exits(0)
	w.push("main", w.root("bucket", four...))
	w.push("main", files{".lock-guard.hcl": `platforms = ["darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64", "windows_amd64"]`})
	w.push("main", w.root("legacy", four...))
	w.scheduled().exits(0).sets("complete", "false")
	wantEqual(t, "the lock", w.github.Repo.Git("show", fixBranch+":"+lockOf("bucket"))+"\n", w.lock(append(testkit.Platforms(), "windows_amd64")...))
	wantEqual(t, "the parent", w.github.Repo.Git("rev-parse", fixBranch+"^@"), w.github.Head("main"))
}

func TestAFaultDoesNotTakeTheProposedSumFileBackToFormat1(t *testing.T) {
	w := newWorld(t, func(w *world) files {
		w.PublishModule("acme/net/aws", "1.0.0", "\n", "net")
		w.PublishModule("acme/dns/aws", "1.0.0", "\n", "dns")
		w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
		w.Run("fix", "--lock-modules")
		return files{".lock-guard.sum": strings.Replace(w.Read(".lock-guard.sum"), "sum 2", "sum 1", 1), "prod/dns.tf": testkit.CallVersion("dns", "acme/dns/aws", "1.0.0")}
	})
	w.scheduled().exits(0)
	contains(t, w.github.Repo.Git("show", fixBranch+":.lock-guard.sum"), "lock-guard-sum 2")
	w.Registry.Inject(registrytest.Fault{Path: "/net/", Status: 403})
	w.onBranch("schedule", "main").pushesNothing(inputs{"mode": "pull-request"}).says("its repair of .lock-guard.sum may still be needed")
}
