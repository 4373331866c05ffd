package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

var providerRequests = []registrytest.Kind{registrytest.Versions, registrytest.Metadata, registrytest.Checksums, registrytest.Signature, registrytest.Package}

func TestAChangeThatLeavesEntriesAloneAsksNoRegistry(t *testing.T) {
	for name, change := range map[string]files{
		"our own workflow": {".github/workflows/lock-guard.yml": "jobs:\n  locks:\n    steps:\n      - uses: org/lock-guard@v1\n"},
		"a comment":        {"prod/notes.tf": "# A comment.\n", "old/notes.tf": "# A comment.\n", "lockless/notes.tf": "# A comment.\n"},
		"our settings":     {".lock-guard.hcl": "# Nothing yet.\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			private := w.Publish("tf.acme.example/acme/widget", "2.4.0")
			w.Registry.RequireToken("tf.acme.example", "secret")
			w.Configure("")
			w.Write(files{
				"prod/main.tf": root(private.Source, "2.4.0"), "prod/" + lock: locked(entry(private.Source, "2.4.0", "2.4.0", private.Hashes(four...)...)),
				"lockless/main.tf": root("acme/widget", "2.4.0"),
			})
			addRoot(w, "old", w.Publish("acme/widget", "2.4.0"), "darwin_arm64")
			w.StartBranch("topic")
			w.Write(change)
			if got := pull(w); got.Code != 0 {
				t.Errorf("exit %d with %v", got.Code, got.Findings)
			}
			w.Requested(0, providerRequests...)
		})
	}
}

// staysOld asserts that a change brings no finding, though some are there, and moves no dependency.
func staysOld(t *testing.T, got testkit.Report) {
	t.Helper()
	got.Moves("none")
	if got.Code != 0 || len(got.Findings) == 0 || slices.ContainsFunc(got.Findings, func(f testkit.Finding) bool { return !f.Existing }) {
		t.Errorf("exit %d with %v", got.Code, got.Findings)
	}
}

func TestMovingManyLikeRootsBringsNothing(t *testing.T) {
	w := newWorld(t)
	widget := w.Publish("acme/widget", "2.4.0")
	for i := range 51 {
		addRoot(w, fmt.Sprint("envs/r", i, "/eu/app"), widget, "darwin_arm64")
	}
	w.StartBranch("topic")
	w.Git("mv", "envs", "live")
	staysOld(t, pull(w))
}

func TestMovingAFolderWithAStackBringsNothing(t *testing.T) {
	w, _, _ := stackWorld(t)
	w.Write(files{"units/app/" + lock: widgetLock(w.Registry.Lookup("acme/widget", "2.4.0").Hashes("darwin_arm64")...)})
	w.StartBranch("topic")
	w.Git("mv", "live", "prod")
	staysOld(t, pull(w))
}

func TestABumpBesideWhatIsAssumedCompleteIsSafeToMerge(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/terragrunt.hcl": "generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  contents = run_cmd(\"cat\", \"a\")\n}\n"})
	w.StartBranch("topic")
	w.Write(files{"prod/" + lock: locked(full(w.Publish("acme/widget", "2.5.0"), "~> 2.4"))})
	pull(w).Is(0, "warning unread-module prod/terragrunt.hcl:4").NeedsReview("not everything was checked")
	pull(w, "--assume-complete").Is(0).IsComplete(true).NeedsReview()
	contains(t, w.Run("check", "--since", "main", "--assume-complete").Stdout, "Safe to merge")
}

func TestAVerifiedCommitPinCountsAsItsVersion(t *testing.T) {
	w := newModuleWorld(t)
	pinned := func(tag, claim string) files {
		return files{"b/main.tf": root() + fmt.Sprintf("module \"m\" {\n  source = \"%s?ref=%s\" # %s\n}\n", w.leafURL, w.leaf.Git("rev-parse", tag), claim)}
	}
	w.Write(pinned("v1.0.0", "v1.0.0"))
	w.StartBranch("topic")
	w.Write(pinned("v1.1.0", "v1.1.0"))
	if got := pull(w.world).Is(0).NeedsReview(); got.MaxBump != "minor" {
		t.Errorf("max_bump is %s", got.MaxBump)
	}
	w.Write(pinned("v1.1.0", "v1.0.1"))
	if got := pull(w.world).NeedsReview("is repointed"); got.MaxBump != "major" {
		t.Errorf("with a false comment, max_bump is %s", got.MaxBump)
	}
}

func TestAMoveToARefThatCanChangeIsNoUpgrade(t *testing.T) {
	w := newModuleWorld(t)
	w.leaf.Git("branch", "v1.0.5", "v1.1.0")
	at := func(ref, comment string) files {
		return files{"b/main.tf": root() + fmt.Sprintf("module \"m\" {\n  source = \"%s?ref=%s\"%s\n}\n", w.leafURL, ref, comment)}
	}
	w.Write(at("v1.0.0", ""))
	w.StartBranch("topic")
	w.Write(at("v1.0.5", ""))
	pull(w.world).NeedsReview("is repointed")

	w.Commit("Pin it", at(w.leaf.Git("rev-parse", "v1.0.0"), " # v1.0.0"))
	w.Write(at("v1.1.0", ""))
	w.JSON("check", "--since", "HEAD").NeedsReview("is repointed")
}

func TestAnEntryOfAMirrorThatIsLeftAloneLacksNoChecksums(t *testing.T) {
	w := newWorld(t)
	w.Write(files{"prod/" + lock: widgetLock(slices.DeleteFunc(w.Widget(four...).Hashes(four...), provider.Hash.IsZH)...)})
	w.StartBranch("topic")
	w.Write(files{"prod/notes.tf": "# A comment.\n"})
	pull(w, "--mirror", w.Registry.MirrorURL()).Is(0)
}

func TestALockWithNoConfigurationIsANotice(t *testing.T) {
	w := newWorld(t)
	w.Write(files{"gone/" + lock: widgetLock(w.Widget(four...).Hashes("darwin_arm64")...)})
	if got := w.JSON("check"); got.Code != 0 || len(got.Rules("error"))+len(got.Rules("warning")) > 0 || len(got.Rules("notice")) == 0 {
		t.Errorf("exit %d with %v", got.Code, got.Findings)
	}
}

func TestSARIFFailsOnlyForWhatASecondRunCouldCure(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/s3.tf": call("m", "s3::https://s3.amazonaws.com/bucket/m.zip")})
	w.JSON("check").IsComplete(false)
	contains(t, w.Run("check", "--format", "sarif").Stdout, `"executionSuccessful": true`)
	w.ForgetCache()
	w.Registry.Inject(registrytest.Fault{Status: 503, RetryAfter: "0"})
	contains(t, w.Run("check", "--format", "sarif").Stdout, `"executionSuccessful": false`)
}

func TestEachSideIsDiscoveredOnce(t *testing.T) {
	w := newWorld(t)
	addRoot(w, "old", w.Widget(four...))
	w.Write(files{".lock-guard.hcl": "path \"old\" {\n  platforms = [\"linux_amd64\"]\n}\n"})
	w.StartBranch("topic")
	w.Git("mv", "old", "new")
	w.Write(files{".lock-guard.hcl": "path \"new\" {\n  platforms = [\"linux_amd64\"]\n}\n"})
	if log := w.Run("check", "--since", "main", "--verbose").Stderr; strings.Count(log, "msg=discover ") != 2 {
		t.Errorf("the log is:\n%s", log)
	}
}
