package cli_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

const allFourMissing = "error missing-platform prod/LOCK:4 darwin_amd64 darwin_arm64 linux_amd64 linux_arm64 fixable"

func tofuWidgetLock(hashes ...[]provider.Hash) string {
	return tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", lockfile.SortedHashes(hashes...)...))
}

// publishWithFolder returns a release whose zips list a folder, and the h1 values that OpenTofu's registry reports of it.
func publishWithFolder(w *world) (release *registrytest.Published, reported []provider.Hash) {
	release = w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Files: map[string][]byte{"docs/": nil, "docs/a": nil}})
	for _, platform := range release.Platforms {
		reported = append(reported, release.ArchiveH1(platform))
	}
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuWidgetLock(reported, release.Checksums())})
	return release, reported
}

// forgetKinds removes some kinds of cache entry.
func forgetKinds(w *world, kinds ...string) {
	for _, kind := range kinds {
		dir := filepath.Join(w.Env["XDG_CACHE_HOME"], "lock-guard", "v1", kind)
		if err := os.Rename(dir, filepath.Join(w.T.TempDir(), kind)); err != nil {
			w.T.Fatal(err)
		}
	}
}

func TestAZipThatListsAFolderHasTwoH1(t *testing.T) {
	w := newWorld(t)
	release, reported := publishWithFolder(w)
	w.JSON("check", "--offline").Is(0, "notice unchecked")
	w.JSON("check").Is(1, allFourMissing)
	w.Fixes("prod/"+lock, tofuWidgetLock(reported, release.Hashes(four...)))
	w.Requested(4, registrytest.Package)

	forgetKinds(w, "archive-1", "layout-1")
	if notes := w.JSON("check").Is(0).Notes; len(notes) != 1 || !strings.Contains(notes[0], "as OpenTofu's registry reported them") {
		t.Errorf("the report is taken for false: %q", notes)
	}
	w.Requested(0, registrytest.Package)

	for _, level := range []string{"download", "all"} {
		w.ForgetCache()
		w.JSON("check", "--verify", level).Is(0)
	}
}

func TestAnEntryWithoutChecksumsNeedsBothH1(t *testing.T) {
	w := newWorld(t)
	release, reported := publishWithFolder(w)
	unpacked := slices.DeleteFunc(release.Hashes(four...), provider.Hash.IsZH)
	w.Write(files{"prod/" + lock: tofuWidgetLock(unpacked)})
	w.JSON("check", "--mirror", w.Registry.MirrorURL()).Is(1, allFourMissing)
	w.Fixes("prod/"+lock, tofuWidgetLock(unpacked, reported[:4]), "--mirror", w.Registry.MirrorURL())
}

func TestAReportCountsOnlyOnceItsZipsDirectoryIsSeen(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuWidgetLock(release.Hashes(four...))})
	w.JSON("check").Is(0)
	if parts, packages := w.Registry.Count(registrytest.Part), w.Registry.Count(registrytest.Package); parts != 4 || packages != 0 {
		t.Errorf("%d parts and %d packages were fetched", parts, packages)
	}
	w.Registry.ResetRequests()
	w.JSON("check").Is(0)
	w.Requested(0)

	w.ForgetCache()
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Part, Status: 501})
	w.JSON("check").Is(0).IsComplete(true)
	w.Requested(4, registrytest.Package)
}

func TestOneFalseReportDiscreditsTheRelease(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Flaw: registrytest.FalseH1})
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuWidgetLock(release.Hashes("linux_amd64"))})
	w.JSON("check", "--verify", "download", "--platforms", "linux_amd64").Is(0).Says("reports a false h1 of acme/widget 2.4.0 for linux_amd64;")
	w.Fixes("prod/"+lock, tofuWidgetLock(release.Hashes(four...)))
}
