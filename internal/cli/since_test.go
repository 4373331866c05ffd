package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const since = "--since=main"

// onBranch commits the working tree to main, and starts a branch.
func (w *world) onBranch() {
	w.Commit("base", nil)
	w.Git("checkout", "-qb", "topic")
}

func TestSinceChecksOnlyWhatAChangeCanAffect(t *testing.T) {
	w := newWorld(t)
	estateOfThree(w)
	w.Write(files{"shared/tags.tf": "locals {}\n", "envs/.gitignore": "*.log\n", "other/far.tf": call("far", "acme/far/aws"), "other/README.md": "a\n"})
	w.registry.PublishModule(registrytest.Module{Source: "acme/far/aws", Version: "1.0.0", Files: files{"main.tf": "\n"}})
	w.Symlink("envs/test/tags.tf", "../../shared/tags.tf")
	w.onBranch()
	all := "envs/prod envs/test other"
	for name, roots := range map[string]string{
		"README.md": "", "other/README.md": "", "modules/net/main.tf": "envs/prod", "modules/net/new.tf": "envs/prod",
		"shared/tags.tf": "envs/test", "envs/test/" + lock: "envs/test", "other/x.auto.tfvars": "other",
		"envs/.gitignore": "envs/prod envs/test", ".lock-guard.hcl": all, ".github/workflows/ci.yml": all,
	} {
		w.Git("reset", "-q", "--hard", "main")
		w.registry.ResetRequests()
		content := "# changed\n"
		if strings.HasSuffix(name, lock) {
			content += w.Read(name)
		}
		w.Commit("change", files{name: content})
		w.json("check", since).is(0).checked(strings.Fields(roots)...)
		if roots == "" {
			w.requested(0)
		}
		w.json("roots", since).checked(strings.Fields(roots)...)
	}
}

func TestSinceFollowsTerragruntIncludes(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	w.Write(files{
		"live/common/net.hcl":    "terraform {\n  source = \"../../modules/net\"\n}\n",
		"live/a/terragrunt.hcl":  "include \"net\" {\n  path = \"../common/net.hcl\"\n}\n",
		"modules/net/outputs.tf": "terraform {\n  required_version = \">= 1\"\n}\n",
	})
	w.onBranch()
	for _, name := range []string{"live/common/net.hcl", "modules/net/outputs.tf"} {
		w.Git("reset", "-q", "--hard", "main")
		w.Write(files{name: w.Read(name) + "# changed\n"})
		w.json("check", since).is(0).checked("live/a")
	}
}

func TestOldDebtIsShownAndDoesNotFail(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.widgetRoot("untouched", release.Hashes("darwin_arm64")...)
	w.onBranch()
	w.Commit("move the entry down", files{"prod/" + lock: "# a\n# b\n" + w.Read("prod/"+lock)})
	w.json("check", since).is(0, strings.Replace(macOnly, ":4", ":6", 1)+" fixable existing").checked("prod")
	contains(t, w.run("check", since).stdout, "existing error:", "No new findings in 1 root.")
	w.json("fix", since).is(0).changed("prod/" + lock)
}

func TestLostPlatformIsNewThoughOthersWereMissing(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64", "linux_amd64")
	w.onBranch()
	w.widgetRoot("prod", release.Hashes("darwin_arm64")...)
	w.json("check", since, "--offline").is(1, "notice unchecked", "error missing-platform prod/LOCK:4")
	w.json("check", since).is(1, macOnly+" fixable")

	w.forgetCache()
	w.widgetRoot("prod", release.Hashes("darwin_arm64", "linux_amd64", "linux_arm64")...)
	w.json("check", since, "--offline").is(0, "notice unchecked", "error missing-platform prod/LOCK:4 existing")
	w.json("check", since).is(0, "error missing-platform prod/LOCK:4 darwin_amd64 fixable existing")
}

func TestChildsNewProviderFailsInEachCaller(t *testing.T) {
	w := newWorld(t)
	estateOfThree(w)
	w.publish("acme/gadget", "1.0.0")
	w.Write(files{"envs/test/net.tf": call("net", "../../modules/net")})
	w.onBranch()
	w.Commit("need a gadget", files{"modules/net/main.tf": child("acme/gadget", "1.0.0")})
	o := w.json("check", since).is(1, "error missing-provider modules/net/main.tf:3 fixable")
	if got := strings.Join(o.Findings[0].Roots, " "); got != "envs/prod envs/test" {
		t.Errorf("it concerns %s", got)
	}
}

func TestSinceIsNotBlamedForWhatMainDidMeanwhile(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.onBranch()
	w.Git("checkout", "-q", "main")
	w.Commit("mend", files{"prod/" + lock: widgetLock(release.Hashes(four...)...)})
	w.Git("checkout", "-q", "topic")
	w.json("check", since).is(0).checked()
}

func TestNewDriftFromAnUntouchedRootIsSeen(t *testing.T) {
	w := newWorld(t)
	estateOfThree(w)
	next := w.publish("acme/widget", "3.0.0")
	w.onBranch()
	bump := files{"other/main.tf": root("acme/widget", "~> 3.0"), "other/" + lock: locked(full(next, "~> 3.0"))}
	w.Commit("bump", bump)
	w.json("check", since).is(0, "notice version-drift other/LOCK:4").checked("other")
	w.Write(files{"other/more.tf": "\n"})
	w.json("check", "--since", "HEAD").is(0, "notice version-drift other/LOCK:4 existing")
}

func TestUnansweredRegistryIsNeverOldDebt(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
	w.onBranch()
	w.Write(files{"prod/more.tf": "\n"})
	w.registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.json("check", since).is(3, "error unchecked")
}

func TestWithoutTheBaseEverythingIsChecked(t *testing.T) {
	w := newWorld(t)
	w.widget("darwin_arm64")
	w.onBranch()
	w.json("check", "--since", "origin/gone").is(1, macOnly+" fixable").says("so everything is checked")
	w.json("check", "--since", "None").is(1, macOnly+" fixable")
}
