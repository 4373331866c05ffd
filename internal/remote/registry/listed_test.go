package registry_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// pass makes every entry of the cache older.
func (f *fixture) pass(elapsed time.Duration) {
	for _, entry := range must(filepath.Glob(filepath.Join(f.cacheDir, "*", "*", "*"))) {
		then := must(os.Stat(entry)).ModTime().Add(-elapsed)
		if err := os.Chtimes(entry, then, then); err != nil {
			f.t.Fatal(err)
		}
	}
}

// warmFixture has two releases of a provider in its cache.
func warmFixture(t *testing.T, source string) *fixture {
	f := newFixture(t)
	for _, version := range []string{"1.0.0", "2.0.0"} {
		f.Publish(registrytest.Release{Source: source, Version: version})
		must(f.run().Release(t.Context(), id(source, version)))
	}
	return f
}

func TestAWithdrawnVersionIsFoundWithinADay(t *testing.T) {
	f := warmFixture(t, widget)
	f.Withdraw(widget, "1.0.0")
	f.pass(23 * time.Hour)
	must(f.run().Release(t.Context(), id(widget, "1.0.0")))
	wantEqual(t, "requests within the day", f.Count(), 0)

	f.pass(2 * time.Hour)
	must(f.run(offline).Release(t.Context(), id(widget, "1.0.0")))
	for _, requests := range []int{1, 0} {
		client := f.run()
		wantFault(t, second(client.Release(t.Context(), id(widget, "1.0.0"))), provider.NotFound, "no version 1.0.0")
		must(client.Release(t.Context(), id(widget, "2.0.0")))
		wantEqual(t, "known versions", len(must(client.KnownVersions(t.Context(), address(widget)))), 1)
		wantEqual(t, "requests", f.Count(), requests)
	}

	f.Publish(registrytest.Release{Source: widget, Version: "1.0.0"})
	f.pass(25 * time.Hour)
	must(f.run().Release(t.Context(), id(widget, "1.0.0")))
}

func TestAWithdrawnProviderIsFoundWithinADay(t *testing.T) {
	f := warmFixture(t, widget)
	f.Inject(registrytest.Fault{Path: "/versions", Status: http.StatusNotFound})
	f.pass(25 * time.Hour)
	for _, requests := range []int{1, 0} {
		wantFault(t, second(f.run().Release(t.Context(), id(widget, "1.0.0"))), provider.NotFound)
		wantEqual(t, "requests", f.Count(), requests)
	}
}

func TestAListFromTheFutureIsAskedForAgain(t *testing.T) {
	f := warmFixture(t, widget)
	f.pass(-48 * time.Hour)
	must(f.run().Release(t.Context(), id(widget, "1.0.0")))
	wantEqual(t, "requests", f.Count(), 1)
}

func TestACachedReleaseStandsWhileItsHostGivesNoAnswer(t *testing.T) {
	for status, source := range map[int]string{
		http.StatusServiceUnavailable: widget,
		http.StatusUnauthorized:       widget,
		http.StatusNotFound:           "private.example.test/acme/widget",
	} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			f := warmFixture(t, source)
			f.Inject(registrytest.Fault{Path: "/versions", Status: status})
			for _, elapsed := range []time.Duration{25 * time.Hour, time.Minute, time.Hour} {
				f.pass(elapsed)
				client := f.run()
				must(client.Release(t.Context(), id(source, "1.0.0")))
				wantEqual(t, "known versions", len(must(client.KnownVersions(t.Context(), address(source)))), 2)
				wantEqual(t, "the host is asked", f.Count() > 0, elapsed != time.Minute)
				wantEqual(t, "the run says so", strings.Contains(strings.Join(client.Warnings(), ""), "acme/widget could not be listed"), true)
			}
		})
	}
}
