package cli_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const (
	tooYoung    = "error young-release prod/LOCK:4"
	ageUnknown  = "notice young-release prod/LOCK:4"
	versionPage = "/v1/providers/acme/widget/"
	day         = 24 * time.Hour
)

func ago(age time.Duration) time.Time { return time.Now().Add(-age) }

// agedWorld asks for an age of a week. Its root "prod" locks acme/widget 2.4.0, which is 90 days old.
type agedWorld struct {
	*world
	host string
}

func newAgedWorld(t *testing.T, host string) agedWorld {
	w := agedWorld{newWorld(t), host}
	maps.Copy(w.Env, w.Registry.DatesEnv(t))
	w.Write(files{".lock-guard.hcl": "minimum-release-age = \"7d\"\n"})
	w.lock(w.publish("2.4.0", registrytest.Release{Date: ago(90 * day)}))
	return w
}

func (w agedWorld) publish(version string, release registrytest.Release) *registrytest.Published {
	release.Source, release.Version = w.host+"/acme/widget", version
	return w.Registry.Publish(release)
}

func (w agedWorld) lock(release *registrytest.Published) {
	source, withHeader := release.Source, locked
	if w.host == tofuHost {
		source, withHeader = "acme/widget", tofuLocked
	}
	w.Write(files{
		"prod/main.tf": root(source, "~> 2.4"),
		"prod/" + lock: withHeader(entry(release.Source, release.Version, "~> 2.4", release.Hashes(four...)...)),
	})
}

// breakDates fails every lookup of a date but the ordinary list of versions.
func (w agedWorld) breakDates() {
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Dates, Status: 503, RetryAfter: "0"})
}

// askedForPages asserts how many versions' own pages were asked for, and resets the count.
func (w agedWorld) askedForPages(want int) {
	w.T.Helper()
	var pages []string
	for _, request := range w.Registry.Requests() {
		if strings.HasPrefix(request.Path, versionPage) {
			pages = append(pages, request.Path)
		}
	}
	if len(pages) != want {
		w.T.Errorf("asked for %q, want %d pages", pages, want)
	}
	w.Registry.ResetRequests()
}

func onBothRegistries(t *testing.T, test func(w agedWorld)) {
	for _, host := range []string{tfHost, tofuHost} {
		t.Run(host, func(t *testing.T) { test(newAgedWorld(t, host)) })
	}
}

func TestAReleaseThatTheListOfDatesLacksIsStillYoung(t *testing.T) {
	onBothRegistries(t, func(w agedWorld) {
		w.JSON("check").Is(0)
		w.StartBranch("topic")
		w.lock(w.publish("2.5.0", registrytest.Release{Date: ago(time.Hour), Unindexed: true}))
		pull(w.world).Is(1, tooYoung).IsComplete(true)
		w.Registry.ResetRequests()
		w.JSON("check").Is(1, tooYoung)
		w.JSON("check", "--offline").Is(1, tooYoung)
		w.Requested(0)
	})
}

func TestAReleaseThatStaysUndatedIsUnchecked(t *testing.T) {
	onBothRegistries(t, func(w agedWorld) {
		w.StartBranch("topic")
		undated := w.publish("2.5.0", registrytest.Release{})
		w.JSON("fix", "--upgrade").Is(0).Changed().HeldBack("prod at 2.4.0 :0: its registry gives no date for 2.5.0")
		w.lock(undated)
		pull(w.world).Is(3, "error unchecked").IsComplete(false).Says("the age of acme/widget 2.5.0 could not be checked")
		w.JSON("check").Is(3, "error unchecked").IsComplete(false)
		w.JSON("check", "--offline").Is(0, ageUnknown).IsComplete(false)

		w.Write(files{".lock-guard.hcl": w.Read(".lock-guard.hcl") + "ignore {\n  rule = \"young-release\"\n  version = \"2.5.0\"\n}\n"})
		w.JSON("check").Is(0).IsComplete(false)
	})
}

func TestAFailedLookupOfADateIsUnchecked(t *testing.T) {
	for name, fault := range map[string]registrytest.Fault{
		"an outage":       {Status: 503, RetryAfter: "0"},
		"a refusal":       {Status: 403},
		"no such address": {Status: 404},
		"a login page":    {Body: "<html>Sign in</html>"},
		"an empty object": {Body: "{}"},
		"no real date":    {Body: `{"published_at": "0001-01-01T00:00:00Z", "versions": [{"id": "v2.4.0", "published": "soon"}]}`},
		"another version": {Body: `{"version": "1.0.0", "published_at": "2020-01-01T00:00:00Z"}`},
	} {
		t.Run(name, func(t *testing.T) {
			onBothRegistries(t, func(w agedWorld) {
				w.publish("2.4.0", registrytest.Release{Date: ago(90 * day), NoDiscovered: true})
				broken := fault
				broken.Kind = registrytest.Dates
				w.Registry.Inject(broken)
				w.JSON("check").Is(3, "error unchecked").IsComplete(false)
				w.Registry.Heal()
				w.JSON("check").Is(0).IsComplete(true)
			})
		})
	}
}

func TestAnUpgradeThatCannotLearnADateIsUnchecked(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	w.JSON("check").Is(0)
	w.publish("2.5.0", registrytest.Release{Date: ago(30 * day)})
	w.breakDates()
	w.JSON("fix", "--upgrade").Is(3, "error unchecked").Changed().IsComplete(false).HeldBack("prod at 2.4.0 :0: the date of 2.5.0 could not be looked up")
}

func TestAnOutageOfDatesLiftsNoOtherLimit(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	w.publish("2.5.0", registrytest.Release{Date: ago(60 * day), Unindexed: true})
	w.publish("2.6.0", registrytest.Release{Date: ago(30 * day), Platforms: []string{"linux_amd64"}})
	w.Registry.Inject(registrytest.Fault{Path: versionPage + "2.5.0", Kind: registrytest.Dates, Status: 503, RetryAfter: "0"})
	w.Write(files{"new/main.tf": root("acme/widget", "~> 2.4")})
	w.JSON("fix", "new").Changed().IsComplete(false)
}

func TestAnEntryThatAChangeLeavesAloneNeedsNoDate(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	w.StartBranch("topic")
	w.Write(files{"prod/extra.tf": "\n"})
	w.breakDates()
	pull(w.world).Is(0).IsComplete(true)

	w.lock(w.publish("2.5.0", registrytest.Release{Date: ago(30 * day)}))
	pull(w.world).Is(3, "error unchecked").IsComplete(false)
}

func TestAnOldMismatchFailsNoChangeForWantOfADate(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	w.publish("2.5.0", registrytest.Release{Date: ago(30 * day)})
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.5")})
	w.StartBranch("topic")
	w.Write(files{"prod/extra.tf": "\n"})
	w.breakDates()
	pull(w.world).Is(0, "error version-mismatch prod/main.tf:5 existing").IsComplete(true)
}

func TestFixAsksForFewPagesBeyondTheListOfDates(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	const newest = 560
	for minor := 5; minor <= newest; minor++ {
		age := 2*time.Duration(newest-minor)*day + time.Hour
		w.publish(fmt.Sprintf("2.%d.0", minor), registrytest.Release{Date: ago(age), Platforms: four})
	}
	w.Write(files{"new/main.tf": root("acme/widget", "~> 2.4"), "old/main.tf": root("acme/widget", "2.99.0")})
	w.JSON("fix", "old").Is(0)
	w.askedForPages(0)

	w.JSON("fix", "new").Is(0)
	versions(w.world, "new", "2.556.0")
	w.askedForPages(5)

	w.ForgetCache()
	w.Write(files{"slow/main.tf": root("acme/widget", "~> 2.4")})
	w.JSON("fix", "slow", "--minimum-release-age", "80d").Changed().IsComplete(false).Says("run again")
	w.askedForPages(30)
	w.JSON("fix", "slow", "--minimum-release-age", "80d").Is(0)
	versions(w.world, "slow", "2.520.0")
	w.askedForPages(11)
}

func TestAVersionThatAnotherLimitRulesOutCostsNoPage(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	w.publish("2.5.0", registrytest.Release{Date: ago(30 * day), Unindexed: true})
	w.publish("2.6.0", registrytest.Release{Date: ago(20 * day), Unindexed: true, Platforms: []string{"linux_amd64"}})
	w.JSON("fix", "--upgrade").Is(0)
	versions(w.world, "prod", "2.5.0")
	w.askedForPages(1)
}

func TestATagsDateNeverOutranksTheDiscovery(t *testing.T) {
	w := newAgedWorld(t, tofuHost)
	backdated := registrytest.Release{Date: ago(90 * day), NoDiscovered: true}
	w.publish("2.4.0", backdated)
	w.JSON("check").Is(0).IsComplete(true)
	w.JSON("check", "--offline").Is(0)

	w.publish("2.3.0", registrytest.Release{Date: ago(100 * day)})
	w.JSON("check").Is(3, "error unchecked")

	backdated.NoDiscovered, backdated.Discovered = false, ago(time.Hour)
	w.publish("2.4.0", backdated)
	w.JSON("check").Is(1, tooYoung)
	w.JSON("check", "--offline").Is(1, tooYoung)
}

func TestADiscoveryThatIsNoDateSpoilsOnlyTheAge(t *testing.T) {
	w := newAgedWorld(t, tofuHost)
	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Versions, Body: `{"versions": [{"version": "2.4.0", "discovered": 7}]}`})
	w.JSON("check").Is(3, "error unchecked").Says("the age of")
	w.JSON("check", "--minimum-release-age", "0h").Is(0)
}

func TestAVersionFromBeforeTheFirstDiscoveryIsAsOldAsItsTag(t *testing.T) {
	w := newAgedWorld(t, tofuHost)
	w.publish("2.4.0", registrytest.Release{Date: registrytest.FirstDiscovery().AddDate(-3, 0, 0)})
	w.JSON("check").Is(0)
	w.Requested(0, registrytest.Dates)

	beyond := fmt.Sprintf("%dd", time.Since(registrytest.FirstDiscovery())/day+30)
	w.JSON("check", "--minimum-release-age", beyond).Is(0)
	w.lock(w.publish("2.5.0", registrytest.Release{Date: registrytest.FirstDiscovery().AddDate(-3, 0, 0), Discovered: ago(8 * day)}))
	w.JSON("check", "--minimum-release-age", beyond).Is(1, tooYoung)
}

func TestAPrivateRegistryIsHeldToDatesOnlyIfItGivesAny(t *testing.T) {
	w := newAgedWorld(t, "tf.corp.example")
	w.JSON("check").Is(0, ageUnknown).IsComplete(true)
	w.Requested(0, registrytest.Dates)
	w.JSON("check").Is(0, ageUnknown)
	w.Requested(0)

	w.lock(w.publish("2.5.0", registrytest.Release{Discovered: ago(time.Hour)}))
	w.JSON("check").Is(1, tooYoung)
	w.lock(w.publish("2.6.0", registrytest.Release{}))
	w.JSON("check").Is(3, "error unchecked")
}

func TestAVersionThatOnlyAMirrorHasNeedsNoDate(t *testing.T) {
	w := newAgedWorld(t, tfHost)
	mirror := registrytest.New(t)
	w.lock(mirror.Publish(registrytest.Release{Source: tfHost + "/acme/widget", Version: "2.4.1"}))
	w.Configure(fmt.Sprintf("provider_installation {\n  network_mirror {\n    url = %q\n  }\n  direct {}\n}\n", mirror.MirrorURL()))
	w.JSON("check", "--provider-installation").Is(0, ageUnknown).IsComplete(true)
	w.Requested(0, registrytest.Dates)
}
