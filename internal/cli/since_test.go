package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const since = "--since=main"

func TestSinceChecksOnlyWhatAChangeCanAffect(t *testing.T) {
	w := newWorld(t)
	threeRoots(w)
	w.Write(files{"shared/tags.tf": "locals {}\n", "envs/.gitignore": "*.log\n", "other/far.tf": testkit.CallVersion("far", "acme/far/aws", "1.0.0"), "other/README.md": "a\n"})
	w.Registry.PublishModule(registrytest.Module{Source: "acme/far/aws", Version: "1.0.0", Files: files{"main.tf": "\n"}})
	w.Symlink("envs/test/tags.tf", "../../shared/tags.tf")
	w.StartBranch("topic")
	all := "envs/prod envs/test other"
	for name, roots := range map[string]string{
		"README.md": "", "other/README.md": "", "modules/net/main.tf": "envs/prod", "modules/net/new.tf": "envs/prod",
		"shared/tags.tf": "envs/test", "envs/test/" + lock: "envs/test", "other/x.auto.tfvars": "other",
		"envs/.gitignore": "", ".lock-guard.hcl": all, ".github/workflows/ci.yml": all,
	} {
		w.Git("reset", "-q", "--hard", "main")
		w.Registry.ResetRequests()
		content := "# changed\n"
		if strings.HasSuffix(name, lock) {
			content += w.Read(name)
		}
		w.Commit("change", files{name: content})
		w.JSON("check", since).Is(0).Checked(strings.Fields(roots)...)
		if roots == "" {
			w.Requested(0)
		}
		w.JSON("roots", since).Checked(strings.Fields(roots)...)
	}
}

func TestSinceFollowsTerragruntIncludes(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{
		"live/common/net.hcl":    "terraform {\n  source = \"../../modules/net\"\n}\n",
		"live/a/terragrunt.hcl":  "include \"net\" {\n  path = \"../common/net.hcl\"\n}\n",
		"modules/net/outputs.tf": "terraform {\n  required_version = \">= 1\"\n}\n",
	})
	w.StartBranch("topic")
	for _, name := range []string{"live/common/net.hcl", "modules/net/outputs.tf"} {
		w.Git("reset", "-q", "--hard", "main")
		w.Write(files{name: w.Read(name) + "# changed\n"})
		w.JSON("check", since).Is(0).Checked("live/a")
	}
}

func TestOldDebtIsCountedAndDoesNotFail(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.WidgetRoot("untouched", release.Hashes("darwin_arm64")...)
	w.StartBranch("topic")
	w.Commit("move the entry down", files{"prod/" + lock: "# a\n# b\n" + w.Read("prod/"+lock)})
	w.JSON("check", since).Is(0, "error missing-platform prod/LOCK:6 existing").Checked("prod")
	contains(t, w.Run("check", since).Stdout, "existing: missing-platform (1 error)", "No new findings in 1 root.")
	w.JSON("fix", since).Is(0).Changed("prod/" + lock)
}

func TestLostPlatformIsNewThoughOthersWereMissing(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64", "linux_amd64")
	w.StartBranch("topic")
	w.WidgetRoot("prod", release.Hashes("darwin_arm64")...)
	w.JSON("check", since, "--offline").Is(1, "notice unchecked", "error missing-platform prod/LOCK:4")
	w.JSON("check", since).Is(1, macOnly+" fixable")

	w.ForgetCache()
	w.WidgetRoot("prod", release.Hashes("darwin_arm64", "linux_amd64", "linux_arm64")...)
	w.JSON("check", since, "--offline").Is(0, "notice unchecked", "error missing-platform prod/LOCK:4 existing")
	w.JSON("check", since).Is(0, "error missing-platform prod/LOCK:4 darwin_amd64 fixable existing")
}

func TestChildsNewProviderFailsInEachCaller(t *testing.T) {
	w := newWorld(t)
	threeRoots(w)
	w.Publish("acme/gadget", "1.0.0")
	w.Write(files{"envs/test/net.tf": call("net", "../../modules/net")})
	w.StartBranch("topic")
	w.Commit("need a gadget", files{"modules/net/main.tf": child("acme/gadget", "1.0.0")})
	o := w.JSON("check", since).Is(1, "error missing-provider modules/net/main.tf:3 fixable")
	if got := strings.Join(o.Findings[0].Roots, " "); got != "envs/prod envs/test" {
		t.Errorf("it concerns %s", got)
	}
}

func TestSinceIsNotBlamedForWhatMainDidMeanwhile(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.StartBranch("topic")
	w.Git("checkout", "-q", "main")
	w.Commit("repair", files{"prod/" + lock: widgetLock(release.Hashes(four...)...)})
	w.Git("checkout", "-q", "topic")
	w.JSON("check", since).Is(0).Checked()
}

func TestNewDriftFromAnUntouchedRootIsSeen(t *testing.T) {
	w := newWorld(t)
	threeRoots(w)
	next := w.Publish("acme/widget", "3.0.0")
	w.StartBranch("topic")
	bump := files{"other/main.tf": root("acme/widget", "~> 3.0"), "other/" + lock: locked(full(next, "~> 3.0"))}
	w.Commit("bump", bump)
	w.JSON("check", since).Is(0, "notice version-drift other/LOCK:4").Checked("other")
	w.Write(files{"other/more.tf": "\n"})
	w.JSON("check", "--since", "HEAD").Is(0, "notice version-drift other/LOCK:4 existing")
}

func TestAnOutageFailsOnlyAChangeThatNeedsTheRegistry(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.StartBranch("topic")
	w.Write(files{"prod/more.tf": "\n"})
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	w.JSON("check", since).Is(0).IsComplete(true)
	w.Requested(0)
	w.JSON("check", since, "--verify", "all").Is(0, "notice unchecked").IsComplete(false)
	addRoot(w, "prod", w.Publish("acme/widget", "2.5.0"))
	w.JSON("check", since).Is(3, "error unchecked")
}

func TestWithoutTheBaseEverythingIsChecked(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	w.StartBranch("topic")
	w.JSON("check", "--since", "origin/gone").Is(1, macOnly+" fixable").Says("so everything is checked")
	w.JSON("check", "--since", "None").Is(1, macOnly+" fixable")
}
