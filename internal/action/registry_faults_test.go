package action_test

import (
	"cmp"
	"flag"
	"maps"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

var everyFault = flag.Bool("every-fault", false, "try every fault at every request, not a sample of the pairs")

const proxyPage = "<!DOCTYPE html>\n<html><head><title>Sign in</title></head><body>Sign in to use this network.</body></html>\n"

// registryFaults are the ways in which a request can fail. The one that the client waits longest for is last.
var registryFaults = []struct {
	name string
	registrytest.Fault
}{
	{"404", registrytest.Fault{Status: 404}},
	{"a proxy's page", registrytest.Fault{Body: proxyPage}},
	{"an empty object", registrytest.Fault{Body: "{}"}},
	{"a short body", registrytest.Fault{Short: true}},
	{"empty lists", registrytest.Fault{Body: `{"versions": [], "modules": [{"versions": []}], "data": {}, "included": []}`}},
	{"401", registrytest.Fault{Status: 401}},
	{"403", registrytest.Fault{Status: 403}},
	{"null", registrytest.Fault{Body: "null"}},
	{"a redirect", registrytest.Fault{Redirect: "/files/sign-in"}},
	{"500", registrytest.Fault{Status: 500, RetryAfter: "0"}},
	{"503", registrytest.Fault{Status: 503, RetryAfter: "0"}},
	{"204", registrytest.Fault{Status: 204}},
	{"gzip", registrytest.Fault{Gzip: true}},
	{"429", registrytest.Fault{Status: 429, RetryAfter: "0"}},
	{"a cut connection", registrytest.Fault{Cut: true}},
}

// proposal is a repository whose pull request repairs some files.
type proposal struct {
	seed    func(*world) files
	with    inputs
	repairs string
}

var twoPlatforms = []string{"darwin_arm64", "linux_amd64"}

// lockedRoot is a root that needs a provider, with a lock for one of its releases.
func lockedRoot(dir, host, constraint string, release *registrytest.Published, platforms ...string) files {
	lock := testkit.Locked
	if host == testkit.TofuHost {
		lock = testkit.TofuLocked
	}
	return files{
		dir + "/main.tf": testkit.Root(release.Source, constraint),
		lockOf(dir):      lock(testkit.Entry(host+"/"+release.Source, release.Version, constraint, release.Hashes(platforms...)...)),
	}
}

// Each repair has a provider of its own, so that the doubt about one file never shields another.
func severalRepairs(host string) func(*world) files {
	return func(w *world) files {
		w.Remove("prod")
		w.Publish("acme/stale", "2.0.0")
		w.PublishModule("acme/net/aws", "1.0.0", needsRandom, "net")
		w.PublishModule("acme/dns/aws", "1.0.0", "\n", "dns")
		archive := w.Registry.ServeFile("box.zip", registrytest.Zip(map[string][]byte{"main.tf": []byte(testkit.Child("hashicorp/random", "< 4.0"))}))
		seed := files{
			".lock-guard.sum":  sumHeader(w),
			"lockless/main.tf": testkit.Root() + testkit.CallVersion("net", "acme/net/aws", "1.0.0") + testkit.Call("box", archive),
			"unsummed/main.tf": testkit.Root() + testkit.CallVersion("dns", "acme/dns/aws", "1.0.0"),
		}
		maps.Copy(seed, lockedRoot("legacy", host, "~> 3.2", w.null, "darwin_arm64"))
		maps.Copy(seed, lockedRoot("stale", host, "~> 2.0", w.Publish("acme/stale", "1.0.0"), "darwin_arm64", "windows_amd64"))
		return seed
	}
}

// sumHeader returns a sum file that has no line.
func sumHeader(w *world) string {
	empty := w.InFolder(w.T, files{"main.tf": testkit.Root()})
	empty.Run("fix", "--lock-modules")
	return empty.Read(".lock-guard.sum")
}

// anUpgrade has no finding to repair, and a newer release that is too young to take.
func anUpgrade(w *world) files {
	w.Remove("prod")
	w.Env["NO_PROXY"] = "127.0.0.1"
	w.PublishAged("acme/widget", "1.1.0", 30)
	w.PublishAged("acme/widget", "1.2.0", 1)
	return lockedRoot("app", testkit.TFHost, "~> 1.0", w.PublishAged("acme/widget", "1.0.0", 60), twoPlatforms...)
}

const severalFiles = ".lock-guard.sum\nlegacy/" + testkit.Lock + "\nlockless/" + testkit.Lock + "\nstale/" + testkit.Lock

var proposals = map[string]proposal{
	"Terraform":       {severalRepairs(testkit.TFHost), inputs{"engine": "terraform"}, severalFiles},
	"OpenTofu":        {severalRepairs(testkit.TofuHost), inputs{"engine": "opentofu"}, severalFiles},
	"an upgrade":      {anUpgrade, inputs{"upgrade": "true"}, lockOf("app")},
	"an aged upgrade": {anUpgrade, inputs{"upgrade": "true", "minimum-release-age": "7d"}, lockOf("app")},
}

// open returns the job that has opened the pull request, its inputs, and what it asked of the registry.
func (p proposal) open(t *testing.T) (*job, inputs, []registrytest.Request) {
	w := newWorld(t, p.seed)
	w.Registry.ServeFile("sign-in", []byte(proxyPage))
	w.Registry.ResetRequests()
	j, with := w.onBranch("schedule", "main"), inputs{"mode": "pull-request", "platforms": "darwin_arm64,linux_amd64"}
	maps.Copy(with, p.with)
	j.run(with).exits(0).sets("complete", "true")
	wantEqual(t, "the repairs", w.github.Repo.Git("diff", "--name-only", "main", fixBranch), p.repairs)
	requests := w.Registry.Requests()
	for i := range requests {
		requests[i].Range = ""
	}
	slices.SortFunc(requests, func(a, b registrytest.Request) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind))
	})
	return j, with, slices.Compact(requests)
}

// keepsThrough asserts that a run with a fault leaves the pull request as it is. If not, it opens a new one for the next case.
func (j *job) keepsThrough(fault registrytest.Fault, with inputs) {
	j.T.Helper()
	tip, pulls := j.github.Head(fixBranch), j.github.Pulls()
	j.Registry.Inject(fault)
	s := j.run(with)
	j.Registry.Heal()
	if j.github.Head(fixBranch) != tip || !j.github.Pulls()[len(pulls)-1].Open {
		j.T.Errorf("a fault of %s closed or changed the pull request:\n%s", fault.Path, s.log)
		j.github.Repo.Git("update-ref", "-d", "refs/heads/"+fixBranch)
		j.run(with).exits(0)
	}
}

// The sample meets each request with one fault. -every-fault tries all pairs.
func TestNoFaultOfARegistryClosesOrShrinksThePullRequest(t *testing.T) {
	t.Parallel()
	for name, p := range proposals {
		if !*everyFault {
			t.Run(name, func(t *testing.T) {
				j, with, requests := p.open(t)
				for i, request := range requests {
					j.keepsThrough(at(request, registryFaults[i%(len(registryFaults)-1)].Fault), with)
				}
			})
			continue
		}
		for _, fault := range registryFaults {
			t.Run(name+", "+fault.name, func(t *testing.T) {
				j, with, requests := p.open(t)
				t.Logf("%d cases", len(requests))
				for _, request := range requests {
					j.keepsThrough(at(request, fault.Fault), with)
				}
			})
		}
	}
}

func at(request registrytest.Request, fault registrytest.Fault) registrytest.Fault {
	fault.Kind, fault.Path = request.Kind, request.Path
	return fault
}
