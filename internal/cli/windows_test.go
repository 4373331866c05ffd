package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const windows = "windows_amd64"

var (
	fourAndWindows = append(slices.Clone(four), windows)
	// manyPlatforms are as many as a real provider has.
	manyPlatforms = append(slices.Clone(fourAndWindows), "freebsd_386", "freebsd_amd64", "freebsd_arm", "linux_386", "linux_arm", "windows_386")
)

// twoReleases has the widget's 2.4.0 and 2.5.0, and a root "prod" that locks the first for some platforms.
func twoReleases(t *testing.T, platforms ...string) (w *world, old, next *registrytest.Published) {
	w = newWorld(t)
	old = w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Platforms: manyPlatforms})
	next = w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.5.0", Platforms: manyPlatforms})
	w.WidgetRoot("prod", old.Hashes(platforms...)...)
	return w, old, next
}

func lockedFor(release *registrytest.Published, platforms ...string) string {
	return locked(entry(tfHost+"/acme/widget", release.Version, "~> 2.4", release.Hashes(platforms...)...))
}

func TestAMoveKeepsWindowsForOneMorePackageOfEachVersion(t *testing.T) {
	for _, had := range [][]string{fourAndWindows, {"darwin_arm64", windows}, {windows}} {
		for _, roots := range []int{1, 12} {
			t.Run(fmt.Sprint(had, roots), func(t *testing.T) {
				w, old, next := twoReleases(t, had...)
				for i := 1; i < roots; i++ {
					w.WidgetRoot(fmt.Sprint("env", i), old.Hashes(had...)...)
				}
				w.JSON("fix", "--upgrade").Is(0)
				w.Holds("prod/"+lock, lockedFor(next, fourAndWindows...))
				w.Requested(len(four)+2, registrytest.Package)
			})
		}
	}
}

func TestAMoveAddsWindowsOnlyWhereItWas(t *testing.T) {
	w, old, next := twoReleases(t, four...)
	w.WidgetRoot("win", old.Hashes(fourAndWindows...)...)
	w.JSON("fix", "--upgrade").Is(0)
	w.Holds("prod/"+lock, lockedFor(next, four...))
	w.Holds("win/"+lock, lockedFor(next, fourAndWindows...))
}

func TestWindowsIsKeptWhereverTheEntryComesFrom(t *testing.T) {
	had := []string{"darwin_arm64", windows}
	for name, edit := range map[string]func(w *world, old, next *registrytest.Published){
		"a deleted lock": func(w *world, _, _ *registrytest.Published) { w.Remove("prod/" + lock) },
		"a mismatch":     func(w *world, _, _ *registrytest.Published) { ask(w, "~> 2.5") },
		"the losing side of a conflict": func(w *world, old, next *registrytest.Published) {
			w.Write(files{"prod/" + lock: "<<<<<<< ours\n" + lockedFor(old, had...) + "=======\n" + lockedFor(next, four...) + ">>>>>>> theirs\n"})
		},
		"the other engine's lock": func(w *world, old, _ *registrytest.Published) {
			w.Write(files{"prod/" + lock: strings.ReplaceAll(lockedFor(old, had...), tfHost, tofuHost)})
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, old, next := twoReleases(t, had...)
			w.Commit("Start", nil)
			edit(w, old, next)
			w.JSON("fix", "--engine", "terraform").Is(0)
			if text := w.Read("prod/" + lock); !strings.Contains(text, string(old.H1(windows))) && !strings.Contains(text, string(next.H1(windows))) {
				t.Errorf("Windows is lost:\n%s", text)
			}
			w.JSON("fix").Is(0).Changed()
		})
	}
}

func TestAChangeMayNotDropWindows(t *testing.T) {
	w, old, next := twoReleases(t, fourAndWindows...)
	w.StartBranch("topic")
	for _, release := range []*registrytest.Published{old, next} {
		w.Write(files{"prod/" + lock: lockedFor(release, four...)})
		pull(w).Is(1, "error missing-platform prod/LOCK:4 windows_amd64 fixable").Says("to do without it, set platforms")
		pull(w, "--platforms", strings.Join(four, ",")).Is(0)
		w.Fixes("prod/"+lock, lockedFor(release, fourAndWindows...), "--since", "main")
	}
	w.Write(files{"prod/" + lock: lockedFor(next, four...)})
	for _, settings := range []string{"platforms = [%q]\n", "path \"prod\" {\n  platforms = [%q]\n}\n"} {
		w.Write(files{".lock-guard.hcl": fmt.Sprintf(settings, "linux_amd64")})
		if errors := pull(w).Rules("error"); len(errors) > 0 {
			t.Errorf("with %q: %v", settings, errors)
		}
	}
}

func TestACheckLooksForWindowsOnlyWhereLinesAreGone(t *testing.T) {
	w, _, next := twoReleases(t, four...)
	w.StartBranch("topic")
	w.Write(files{"prod/" + lock: lockedFor(next, four...)})
	pull(w).Is(0)
	w.Requested(len(four), registrytest.Package)
}

func TestAnEntryWithEveryPlatformShowsNoWishForWindows(t *testing.T) {
	w, _, next := twoReleases(t, manyPlatforms...)
	w.StartBranch("topic")
	w.Write(files{"prod/" + lock: lockedFor(next, four...)})
	pull(w).Is(0, "notice missing-platform prod/LOCK:4 windows_amd64 fixable")
	w.Fixes("prod/"+lock, lockedFor(next, fourAndWindows...), "--since", "main")
}

func TestAVersionWithoutWindowsIsPassedOver(t *testing.T) {
	w, _, next := twoReleases(t, fourAndWindows...)
	without := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.6.0", Platforms: four})
	w.StartBranch("topic")
	w.Fixes("prod/"+lock, lockedFor(next, fourAndWindows...), "--upgrade")
	w.JSON("fix", "--upgrade").Is(0).Changed().HeldBack("prod at 2.5.0 :0: 2.6.0 has no package for windows_amd64, which the entry had")
	w.Write(files{"prod/" + lock: lockedFor(without, four...)})
	pull(w).Is(1, "error unavailable-platform prod/LOCK:4 windows_amd64")
}

func TestWindowsIsNotGivenUpInAnOutage(t *testing.T) {
	w, _, next := twoReleases(t, fourAndWindows...)
	w.StartBranch("topic")
	w.Registry.Inject(registrytest.Fault{Path: "2.4.0_" + windows, Status: http.StatusServiceUnavailable, RetryAfter: "0"})
	w.JSON("fix", "--upgrade").Is(3, "error unchecked").Changed()
	w.Write(files{"prod/" + lock: lockedFor(next, four...)})
	pull(w).Is(3, "error unchecked").IsComplete(false)
}
