package action_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// meeting returns two functions for two requests. Neither returns until the other has been called, so the requests must overlap.
func meeting(t *testing.T) (one, other func()) {
	side := func(arrived, awaited chan struct{}) func() {
		return sync.OnceFunc(func() {
			close(arrived)
			select {
			case <-awaited:
			case <-time.After(20 * time.Second):
				t.Error("one request waited for the answer to the other")
			}
		})
	}
	first, second := make(chan struct{}), make(chan struct{})
	t.Cleanup(func() {
		for _, arrived := range []chan struct{}{first, second} {
			select {
			case <-arrived:
			default:
				t.Error("a request was never made")
			}
		}
	})
	return side(first, second), side(second, first)
}

// wantOverlap makes the test fail unless the registry has a request for each of the two at once.
func (w *world) wantOverlap(one, other registrytest.Fault) {
	one.Before, other.Before = meeting(w.T)
	w.Registry.Inject(one)
	w.Registry.Inject(other)
}

// bumpNull returns the lock of prod at a newer version.
func (w *world) bumpNull() files {
	newer := w.Publish("hashicorp/null", "3.3.0")
	return files{lockOf("prod"): testkit.Locked(testkit.Entry(testkit.TFHost+"/hashicorp/null", "3.3.0", "~> 3.2", newer.Hashes(four...)...))}
}

func callsNet(version string) files {
	return files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", version)}
}

func withNet(w *world) files {
	w.PublishModule("acme/net/aws", "1.0.0", "# One.\n", "")
	w.PublishModule("acme/net/aws", "1.1.0", "# Two.\n", "")
	return callsNet("1.0.0")
}

func (w *world) requestsFor(text string) (count int) {
	for _, request := range w.Registry.Requests() {
		if strings.Contains(request.Path, text) {
			count++
		}
	}
	return count
}

func TestAReleaseIsAskedForBesideTheListOfVersions(t *testing.T) {
	w := newWorld(t, nil)
	w.push("topic", w.bumpNull())
	w.wantOverlap(registrytest.Fault{Kind: registrytest.Versions}, registrytest.Fault{Kind: registrytest.Metadata, Path: "3.3.0"})
	w.pullRequest("topic").run(nil).exits(0).sets("safe-to-merge", "true")
}

func TestLinksAreAskedForBesideTheChecksums(t *testing.T) {
	w := newWorld(t, nil)
	w.push("topic", w.bumpNull())
	w.wantOverlap(registrytest.Fault{Kind: registrytest.Checksums, Path: "3.3.0"}, registrytest.Fault{Kind: registrytest.Metadata, Path: "darwin/arm64"})
	w.pullRequest("topic").run(nil).exits(0)
	// One is the base's.
	w.Requested(len(four)+1, registrytest.Metadata)
}

func TestCommentsAreListedBesideTheCheck(t *testing.T) {
	w := newWorld(t, nil)
	w.push("topic", w.bumpNull())
	listed, downloaded := meeting(t)
	w.github.Inject(githubtest.Fault{Operation: githubtest.ListComments, Before: listed})
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Before: downloaded})
	w.pullRequest("topic").run(inputs{"comment": "true"}).exits(0)
	contains(t, w.onlyComment(), "3.3.0")
}

func TestABumpedProviderIsVerifiedBesideTheModules(t *testing.T) {
	w := newWorld(t, withNet)
	w.push("topic", w.bumpNull())
	w.wantOverlap(registrytest.Fault{Kind: registrytest.ModuleVersions}, registrytest.Fault{Kind: registrytest.Package})
	w.pullRequest("topic").run(nil).exits(0).sets("safe-to-merge", "true")
	w.Requested(len(four), registrytest.Package)
}

func TestNothingIsAskedAheadOfItsNeed(t *testing.T) {
	lockWith := func(w *world, nullVersion string) files {
		null, random := w.Publish("hashicorp/null", nullVersion), w.Publish("hashicorp/random", "3.2.0")
		return files{lockOf("prod"): testkit.Locked(
			testkit.Entry(testkit.TFHost+"/hashicorp/null", nullVersion, "~> 3.2", null.Hashes(four...)...),
			testkit.Entry(testkit.TFHost+"/hashicorp/random", "3.2.0", "~> 3.2", random.Hashes(four...)...),
		)}
	}
	for name, c := range map[string]struct {
		config, unasked string
		with            inputs
	}{
		"an entry that is left alone": {unasked: "/random/"},
		"a forbidden provider":        {config: `sources { providers = ["acme/*"] }`, unasked: "/hashicorp/"},
		"a denied version":            {config: "deny \"hashicorp/null\" {\n  versions = \"3.3.0\"\n  reason = \"broken\"\n}\n", unasked: "/null/3.3.0"},
		"offline":                     {with: inputs{"offline": "true"}, unasked: "/"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, func(w *world) files {
				w.Write(withNet(w))
				w.Write(lockWith(w, "3.2.0"))
				return files{"prod/random.tf": testkit.Call("random", "./random"), "prod/random/main.tf": needsRandom, ".lock-guard.hcl": c.config}
			})
			w.push("topic", lockWith(w, "3.3.0"))
			w.pullRequest("topic").run(c.with).says("3.3.0")
			wantEqual(t, "requests for "+c.unasked, w.requestsFor(c.unasked), 0)
		})
	}
}

func TestTheBaseIsFetchedBesideTheHead(t *testing.T) {
	w := newWorld(t, withNet)
	w.push("topic", callsNet("1.1.0"))
	w.wantOverlap(registrytest.Fault{Kind: registrytest.File, Path: "1.0.0"}, registrytest.Fault{Kind: registrytest.File, Path: "1.1.0"})
	w.pullRequest("topic").run(nil).exits(0).sets("max-bump", "minor")
	w.Requested(2, registrytest.File)
}

func TestACommitIsFetchedWhileItsHostIsTried(t *testing.T) {
	w := newWorld(t, nil)
	module, host := gittest.Init(t), gittest.NewHost(t)
	commit := module.Commit("Start", files{"main.tf": "# A network.\n"})
	host.Add("acme/net", module)
	listing, fetch := meeting(t)
	sides := make(chan func(), 2)
	sides <- listing
	sides <- fetch
	url, _ := gittest.Serve(t, http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			(<-sides)()
		}
		host.ServeHTTP(reply, r)
	}))
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Location: "git::" + url + "/acme/net?ref=" + commit})
	w.push("topic", callsNet("1.0.0"))
	w.pullRequest("topic").run(nil).exits(0).sets("complete", "true")
}
