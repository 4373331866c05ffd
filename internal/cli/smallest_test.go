package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// ladder has a root "prod" that locks one of many versions of the widget.
func ladder(t *testing.T, version string) *world {
	w := newWorld(t)
	for _, v := range strings.Fields("0.3.0 0.4.0 0.4.2 0.5.0 2.4.0 2.5.0 2.5.1 2.8.0 2.8.3 2.9.0 3.0.0 3.1.0 7.42.0") {
		w.Publish("acme/widget", v)
	}
	addRoot(w, "prod", w.Registry.Lookup("acme/widget", version))
	return w
}

func ask(w *world, constraint string) {
	w.Write(files{"prod/main.tf": root("acme/widget", constraint)})
}

func TestAnEntryThatNoLongerFitsTakesTheSmallestStep(t *testing.T) {
	for _, c := range [][3]string{
		{"2.5.0", "!= 2.5.0", "2.5.1"},
		{"2.5.0", ">= 2.6", "2.8.3"},
		{"2.5.0", ">= 3.0", "3.1.0"},
		{"2.5.0", "> 3.1.0", "7.42.0"},
		{"2.9.0", "!= 2.9.0", "3.1.0"},
		{"2.9.0", "< 2.9.0", "2.8.3"},
		{"7.42.0", "< 7.0", "3.1.0"},
		{"0.3.0", ">= 0.4", "0.4.2"},
		{"0.5.0", "> 0.5.0", "2.9.0"},
	} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			w := ladder(t, c[0])
			ask(w, c[1])
			w.JSON("fix").Changed("prod/" + lock)
			versions(w, "prod", c[2])
		})
	}
}

func TestTheOtherWaysToSelectStay(t *testing.T) {
	for flags, want := range map[string]string{"--select newest": "7.42.0", "--select nearest": "2.9.0", "--upgrade": "7.42.0", "--upgrade-provider acme/widget": "7.42.0"} {
		t.Run(flags, func(t *testing.T) {
			w := ladder(t, "2.5.0")
			ask(w, ">= 2.6")
			w.Run(append([]string{"fix"}, strings.Fields(flags)...)...)
			versions(w, "prod", want)
		})
	}
}

func TestTheStepCountsFromTheBase(t *testing.T) {
	for constraint, want := range map[string]string{"~> 2.4": "2.5.0", "~> 2.6": "2.8.3"} {
		t.Run(constraint, func(t *testing.T) {
			w := ladder(t, "2.5.0")
			w.StartBranch("topic")
			addRoot(w, "prod", w.Registry.Lookup("acme/widget", "7.42.0"))
			ask(w, constraint)
			w.JSON("fix", "--since", "main")
			versions(w, "prod", want)
		})
	}
}

func TestAMissingEntryTakesTheFirstThatFits(t *testing.T) {
	w := ladder(t, "2.5.0")
	addRoot(w, "staging", w.Registry.Lookup("acme/widget", "3.0.0"))
	w.Commit("Start", nil)
	w.Write(files{"prod/.terraform/providers/" + tfHost + "/acme/widget/2.8.0/linux_amd64/x": "\n", ".lock-guard.hcl": "path \"prod\" {\n  follows = \"staging\"\n}\n"})
	chooses := func(constraint, want string, flags ...string) {
		t.Helper()
		w.Remove("prod/" + lock)
		ask(w, constraint)
		contains(t, w.Run(append([]string{"fix", "prod"}, flags...)...).Stdout, "acme/widget "+want)
	}
	chooses(">= 2.0", "2.5.0: locked, as it was committed")
	chooses(">= 2.6", "2.8.0: locked, as installed in prod/.terraform")
	chooses(">= 2.9", "3.0.0: locked, as in staging, which it follows")
	w.Remove(".lock-guard.hcl")
	chooses(">= 2.9", "2.9.0: locked, the closest that fits")
	chooses(">= 2.0", "7.42.0: locked, the newest", "--select", "newest")
	w.Remove("prod/" + lock)
	w.Commit("Forget", nil)
	chooses(">= 2.9", "7.42.0: locked, the newest")
}

func TestAYoungReleaseIsNoReasonForAMajorStep(t *testing.T) {
	w := newWorld(t)
	addRoot(w, "prod", w.PublishAged("acme/widget", "2.5.0", 90))
	w.PublishAged("acme/widget", "2.6.0", 1)
	w.PublishAged("acme/widget", "3.0.0", 60)
	ask(w, ">= 2.6")
	w.JSON("fix", "--minimum-release-age", "7d").Changed().HeldBack("prod at 2.5.0 :0: 2.6.0 is younger than minimum-release-age")
}

func TestADeletedEntryDoesNotComeBackWithoutAWantedPlatform(t *testing.T) {
	w := ladder(t, "2.5.0")
	addRoot(w, "prod", w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.5.0", Platforms: four[2:]}), four[2:]...)
	ask(w, ">= 2.0")
	w.Commit("Start", nil)
	w.Remove("prod/" + lock)
	w.JSON("fix")
	versions(w, "prod", "2.5.1")
}

func TestALostEntryIsFoundWhereverItWasCommitted(t *testing.T) {
	t.Run("in a unit's source", func(t *testing.T) {
		w := ladder(t, "2.5.0")
		ask(w, ">= 2.0")
		w.Commit("Start", files{"live/terragrunt.hcl": "terraform {\n  source = \"../prod\"\n}\n"})
		w.Remove("prod/" + lock)
		w.JSON("fix", "live")
		versions(w, "live", "2.5.0")
	})
	t.Run("at the base, for the other engine", func(t *testing.T) {
		w := ladder(t, "2.5.0")
		ask(w, ">= 2.0")
		w.StartBranch("topic")
		w.Remove("prod/" + lock)
		w.Commit("Delete", nil)
		w.JSON("fix", "--since", "main", "--engine", "opentofu")
		versions(w, "prod", "2.5.0")
	})
}

func TestANewLockLosesNoPlatformToANamedVersion(t *testing.T) {
	w := ladder(t, "2.5.0")
	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.6.0", Platforms: four[2:]})
	ask(w, ">= 2.0")
	w.Remove("prod/" + lock)
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.6.0").Changed().HeldBack("prod at  :0: 2.6.0 has no package for darwin_amd64, darwin_arm64")
}

func TestCheckNamesAStepToAnotherMajor(t *testing.T) {
	w := ladder(t, "2.5.0")
	w.Commit("Start", nil)
	const said = "fix would take acme/widget from 2.5.0 to 3.1.0, which is another major"
	ask(w, "~> 3.0")
	w.JSON("check").Is(1, "error version-mismatch prod/main.tf:5 fixable").Says(said)
	w.JSON("check", "--hashes-only").Is(1, "error version-mismatch prod/main.tf:5").Says("fix leaves this, since hashes-only is set")
	ask(w, "~> 2.6")
	if output := w.Run("check").Stdout; strings.Contains(output, "would take") {
		t.Errorf("a minor step is announced:\n%s", output)
	}
	ask(w, "~> 3.0")
	w.Remove("prod/" + lock)
	w.JSON("check").Says(said)
}

func TestAFollowerTakesWhatItsLeaderKeeps(t *testing.T) {
	const ignoring = "ignore {\n  rule  = \"version-mismatch\"\n  paths = [\"staging/**\"]\n}\n"
	for settings, want := range map[string]string{"": "2.8.3", ignoring: "2.5.0"} {
		t.Run(want, func(t *testing.T) {
			w := ladder(t, "2.5.0")
			w.Remove("prod")
			addRoot(w, "staging/app", w.Registry.Lookup("acme/widget", "2.5.0"))
			w.Write(files{
				"staging/app/main.tf": root("acme/widget", "~> 2.6"), "prod/app/main.tf": root("acme/widget", "~> 2.4"),
				".lock-guard.hcl": prodFollowsStaging + settings,
			})
			w.JSON("fix").Is(0)
			versions(w, "staging/app", want)
			versions(w, "prod/app", want)
		})
	}
}

func TestEachLineThatHoldsAProviderIsNamed(t *testing.T) {
	w := ladder(t, "2.9.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4") + call("net", "./net"), "prod/net/main.tf": child("acme/widget", "< 3.0")})
	held := []string{`prod at 2.9.0 prod/main.tf:5: this line asks for "~> 2.4"`, `prod at 2.9.0 prod/net/main.tf:3: this line asks for "< 3.0.0"`}
	w.JSON("fix", "--upgrade-provider", "acme/widget").Is(0).HeldBack(held...)
	w.JSON("fix", "--upgrade-provider", "acme/widget@3.0.0").Is(1).HeldBack(held...)
	w.Write(files{"prod/" + lock: locked(full(w.Registry.Lookup("acme/widget", "3.0.0"), ""))})
	contains(t, w.Run("check").Stdout, "prod/main.tf:5: error", `prod/net/main.tf:3: asks for "< 3.0.0"`)
}
