package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const prodFollowsStaging = "path \"prod/**\" {\n  follows = \"staging\"\n}\n"

func TestNearestTakesTheFirstThatFits(t *testing.T) {
	w := newWorld(t)
	w.Registry.PublishAny("2.1.0", "2.2.0", "2.3.0", "2.4.0", "2.9.0", "3.0.0", "3.5.0", "4.0.0")
	for dir, version := range map[string]string{"staging/app": "2.2.0", "prod/db": "2.3.0", "prod/dns": "2.3.0", "prod/vpn": "2.9.0", "far/away": "2.4.0"} {
		addRoot(w, dir, w.Registry.Lookup("acme/widget", version))
	}
	w.Write(files{"prod/app/.terraform/providers/" + tfHost + "/acme/widget/2.1.0/linux_amd64/x": "\n"})
	chooses := func(constraint, want string) {
		t.Helper()
		w.Write(files{"prod/app/main.tf": root("acme/widget", constraint), "prod/app/" + lock: locked()})
		contains(t, w.Run("fix", "--select", "nearest", "prod/app").Stdout, "acme/widget "+want)
	}
	w.Write(files{".lock-guard.hcl": "path \"prod/app\" {\n  follows = \"staging/app\"\n}\n"})
	chooses(">= 2.0", "2.1.0: locked, as installed in prod/app/.terraform")
	chooses(">= 2.2", "2.2.0: locked, as in staging/app, which it follows")
	w.Remove(".lock-guard.hcl")
	chooses(">= 2.2", "2.3.0: locked, as in prod/db nearby")
	chooses("~> 2.4.0", "2.4.0: locked, as in far/away nearby")
	chooses(">= 3.0", `3.5.0: locked, the newest that fits ">= 3.0.0" in the closest major`)
}

func TestWithNearestAnUpgradeStaysWithinTheMajor(t *testing.T) {
	w := fleet(t, map[string]string{"a": "< 4.0.0"})
	w.JSON("fix", "--upgrade", "--select", "nearest").Is(0)
	versions(w, "a", "1.5.0 2.9.0")
	w.JSON("fix", "--upgrade", "--select", "nearest").Changed().HeldBack("a at 2.9.0 :0: select is nearest")
}

func TestARootMayNotPassTheOneThatItFollows(t *testing.T) {
	w := fleet(t, map[string]string{"staging/app": "~> 2.4", "prod/app": "~> 2.4", "prod/solo": "~> 2.4"})
	w.Write(files{".lock-guard.hcl": prodFollowsStaging})
	w.JSON("fix").Is(0).Says("these roots follow nothing", "prod/solo")
	w.JSON("fix", "--upgrade-provider", "acme/widget", "prod/app").Is(0).Changed().HeldBack("prod/app at 2.4.0 .lock-guard.hcl:2: it follows a root that locks 2.4.0")
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.9.0", "prod/app").Is(1, "error untested-version prod/app/LOCK:21")
	w.JSON("fix", "--versions-from", "staging", "prod").Is(0)
	w.JSON("fix", "--upgrade-provider", "acme/widget").Is(0).Changed("prod/app/"+lock, "prod/solo/"+lock, "staging/app/"+lock)

	w.StartBranch("topic")
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.4.0", "staging")
	w.JSON("check", "--since", "main").Checked("staging/app").Is(1, "error untested-version prod/app/LOCK:21", "warning downgraded-provider staging/app/LOCK:21")
	w.StartBranch("later")
	w.Write(files{"prod/app/extra.tf": "\n"})
	w.JSON("check", "--since", "topic").Is(0, "error untested-version prod/app/LOCK:21 existing")
	w.Write(files{".lock-guard.hcl": "\n"})
	w.JSON("check", "--since", "topic").Says("no longer follow the root that they did: prod/app")
}

func TestAFollowerStaysIfTheMoveOfItsLeaderIsRefused(t *testing.T) {
	w := newWorld(t)
	old := w.Publish("acme/widget", "2.4.0")
	w.Publish("acme/widget", "2.9.0")
	w.WidgetRoot("prod/app", old.Hashes(four...)...)
	w.WidgetRoot("staging/app", append(old.Hashes(four...), bogusZH)...)
	w.Write(files{".lock-guard.hcl": prodFollowsStaging})
	w.JSON("fix", "--upgrade").Changed().Is(1, "error unknown-hash staging/app/LOCK:4")
}

func TestAFollowsThatCannotHoldIsRefused(t *testing.T) {
	w := fleet(t, map[string]string{"staging/app": "~> 2.4", "prod/app": "~> 2.4"})
	for config, want := range map[string]string{
		strings.Replace(prodFollowsStaging, "staging", "stagin", 1):        ".lock-guard.hcl:2: follows matches nothing: prod/app would follow stagin/app, which is no root; did you mean staging?",
		prodFollowsStaging + "path \"staging/*\" { follows = \"prod\" }\n": "cycle: prod/app follows staging/app follows prod/app",
		"path \"prod/app\" { follows = \"prod/app\" }\n":                   "cycle: prod/app follows prod/app",
		"path \"prod/app\" { follows = \"../other\" }\n":                   "outside the repository",
		"path \"prod/*\" { follows = \"staging/*\" }\n":                    "follows takes a folder",
	} {
		w.Commit("Configure", files{".lock-guard.hcl": config})
		result := w.Run("fix")
		if contains(t, result.Stderr, want); result.Code != 2 || w.Git("status", "--porcelain") != "" {
			t.Errorf("%s: exit %d", config, result.Code)
		}
	}
	w.Write(files{".lock-guard.hcl": strings.Replace(prodFollowsStaging, "prod", "live", 1)})
	w.JSON("check").Says(".lock-guard.hcl:2: this follows has no effect")
}

func TestFixChoosesNoYoungReleaseUnlessItIsNamed(t *testing.T) {
	for _, engine := range []string{"terraform", "opentofu"} {
		t.Run(engine, func(t *testing.T) {
			w := newWorld(t)
			w.PublishAged("acme/widget", "2.4.0", 90)
			w.PublishAged("acme/widget", "2.5.0", 8)
			w.PublishAged("acme/widget", "2.6.0", 6)
			w.Publish("acme/widget", "2.7.0")
			w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), ".lock-guard.hcl": "minimum-release-age = \"1w\"\nengine = \"" + engine + "\"\n"})
			w.JSON("fix").Is(0)
			versions(w, "prod", "2.5.0")
			// Terraform's list of dates lacks 2.7.0, so that version's page is asked too. OpenTofu's list of versions has the dates.
			w.Requested(map[string]int{"terraform": 2, "opentofu": 0}[engine], registrytest.Dates)
			w.JSON("check").Is(0)
			w.Requested(0)
			w.JSON("fix", "--upgrade").Is(0).Changed().HeldBack("prod at 2.5.0 :0: its registry gives no date for 2.7.0")
			w.JSON("fix", "--upgrade-provider", "acme/widget@2.6.0").Is(1, "error young-release prod/LOCK:4").Says("clears on " + time.Now().AddDate(0, 0, 1).UTC().Format("2006-01"))
			w.JSON("fix", "--upgrade-provider", "acme/widget@2.7.0").Is(3, "error unchecked").IsComplete(false)

			w.Write(files{"prod/main.tf": root("acme/widget", "2.6.0")})
			w.JSON("fix").Changed().HeldBack("prod at 2.7.0 :0: 2.6.0 is younger than minimum-release-age until")
			w.Write(files{".lock-guard.hcl": w.Read(".lock-guard.hcl") + "ignore {\n  rule = \"young-release\"\n  version = \"2.6.0\"\n}\n"})
			w.JSON("fix").Is(0).Changed("prod/" + lock)
		})
	}
}

func TestAnUnknownDateIsNoGuess(t *testing.T) {
	w := newWorld(t)
	w.WidgetRoot("prod", w.PublishAged("acme/widget", "2.4.0", 90).Hashes(four...)...)
	w.PublishAged("acme/widget", "2.5.0", 30)
	w.JSON("check").Is(0)
	w.Requested(0, registrytest.Dates)

	w.Registry.Inject(registrytest.Fault{Kind: registrytest.Dates, Status: 503, RetryAfter: "0"})
	w.JSON("fix", "--upgrade", "--minimum-release-age", "7d").Is(3, "error unchecked").Changed().IsComplete(false).
		HeldBack("prod at 2.4.0 :0: the date of 2.5.0 could not be looked up")
	w.Registry.Heal()
	w.Registry.ResetRequests()

	// A mirror and a private registry give no dates, and Terraform's registry is not asked for an OpenTofu root.
	w.JSON("check", "--minimum-release-age", "7d", "--mirror", w.Registry.MirrorURL()).Is(0, "notice young-release prod/LOCK:4")
	w.Publish("tf.corp.example/acme/gizmo", "1.0.0")
	w.Write(files{"own/main.tf": root("tf.corp.example/acme/gizmo", "1.0.0", tfHost+"/acme/widget", "2.5.0")})
	w.JSON("fix", "--minimum-release-age", "7d", "--engine", "opentofu", "own").Is(0, "notice young-release own/LOCK:4", "notice young-release own/LOCK:21")
	w.Requested(0, registrytest.Dates)
}

func TestABackdatedTagIsAsYoungAsItsDiscovery(t *testing.T) {
	w := newWorld(t)
	w.PublishAged("acme/widget", "2.4.0", 90)
	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.5.0", Date: time.Now().AddDate(-1, 0, 0), Discovered: time.Now()})
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4")})
	w.JSON("fix", "--engine", "opentofu", "--minimum-release-age", "7d").Is(0)
	versions(w, "prod", "2.4.0")
}

func TestAYoungReleaseIsExistingOnlyAtTheSameVersion(t *testing.T) {
	w := newWorld(t)
	addRoot(w, "prod", w.PublishAged("acme/widget", "2.4.0", 3))
	w.Write(files{".lock-guard.hcl": `minimum-release-age = "7d"`})
	w.StartBranch("topic")
	w.Write(files{"prod/extra.tf": "\n"})
	w.JSON("check", "--since", "main", "--verify", "all").Is(0, "error young-release prod/LOCK:4 existing")
	addRoot(w, "prod", w.PublishAged("acme/widget", "2.5.0", 1))
	w.JSON("check", "--since", "main").Is(1, "error young-release prod/LOCK:4")
	w.Write(files{".lock-guard.hcl": `minimum-release-age = "12h"`})
	w.JSON("check", "--since", "main").Is(0, "warning loosened-policy .lock-guard.hcl:0").Says("minimum-release-age goes from 7d to 12h")
}
