package cli_test

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// widgets publishes four versions of widget, and writes a root for each item of the form "DIR VERSION CONSTRAINT".
func widgets(t *testing.T, roots ...string) *world {
	w := newWorld(t)
	w.Registry.PublishAny("2.4.0", "2.5.0", "2.9.0", "3.0.0")
	for _, item := range roots {
		fields := strings.SplitN(item, " ", 3)
		w.Write(files{fields[0] + "/main.tf": root("acme/widget", fields[2]), fields[0] + "/" + lock: locked(full(w.Registry.Lookup("acme/widget", fields[1]), fields[2]))})
	}
	return w
}

func unitOf(source string) string { return "terraform {\n  source = \"" + source + "\"\n}\n" }

func TestALinkedLockMovesOnlyForAllOfItsRoots(t *testing.T) {
	w := widgets(t, "prod/app 2.4.0 < 4.0.0", "staging/app 2.5.0 ~> 2.4", "staging/db 2.9.0 ~> 2.4")
	w.Write(files{"prod/db/main.tf": root("acme/widget", "~> 2.4")})
	w.Symlink("prod/db/"+lock, "../app/"+lock)
	w.JSON("fix", "--upgrade-provider", "acme/widget", "prod/app").Changed().HeldBack("prod/app at 2.4.0 prod/app/LOCK:0: a folder that is not checked may use")
	w.JSON("fix", "--versions-from", "staging", "prod").Is(1).Changed().HeldBack("prod/app prod/db at 2.4.0 :0: the roots share a lock")
	w.JSON("fix", "--upgrade-provider", "acme/widget", "prod").Is(0).Moves("minor", "acme/widget upgraded 2.4.0>2.9.0 minor prod/app prod/db")
}

func TestARootThatIsAPathPairsByItsName(t *testing.T) {
	w := widgets(t, "staging 2.9.0 ~> 2.4", "staging/app 2.5.0 ~> 2.4", "staging/db 2.5.0 ~> 2.4", "p 2.4.0 ~> 2.4", "p/app 2.4.0 ~> 2.4", "p/db 2.4.0 ~> 2.4")
	w.JSON("fix", "--versions-from", "staging", "p/app", "p/db").Moves("minor", "acme/widget upgraded 2.4.0>2.5.0 minor p/app p/db")
	w.JSON("fix", "--versions-from", "staging", "p").Moves("minor", "acme/widget upgraded 2.4.0>2.9.0 minor p")
}

func TestAUnitMovesWithTheLockOfItsSource(t *testing.T) {
	w := widgets(t, "prod/app 2.4.0 < 4.0.0")
	w.Write(files{
		"mod/main.tf": child("acme/widget", "< 4.0.0") + "terraform {\n  required_version = \">= 1\"\n}\n", "mod/" + lock: w.Read("prod/app/" + lock),
		"staging/app/terragrunt.hcl": unitOf("../../mod"), "staging/app/extra.tf": call("m", "./m"), "mod/m/main.tf": child("acme/widget", "~> 2.4"),
	})
	w.JSON("fix", "--upgrade", "staging").Changed().HeldBack("staging/app at 2.4.0 mod/LOCK:0: a folder that is not checked may use this lock")

	w.Write(files{".lock-guard.hcl": prodFollowsStaging + "path \"mod\" {\n  root = true\n}\n"})
	w.JSON("fix", "--upgrade-provider", "acme/widget").Is(0).IsComplete(true).Moves("minor", "acme/widget upgraded 2.4.0>2.9.0 minor mod prod/app staging/app")
	w.JSON("fix", "--upgrade-provider", "acme/widget@2.9.0").Is(0).Changed().HeldBack()
}

func TestAFollowerStaysIfItsLeadersLockCannotBeWritten(t *testing.T) {
	w := fleet(t, map[string]string{"staging/app": "~> 2.4", "prod/app": "~> 2.4"})
	const line = "  version     = \"1.0.0\"\n"
	conflicted := strings.Replace(w.Read("staging/app/"+lock), line, "<<<<<<< HEAD\n"+line+"=======\n  version     = \"1.5.0\"\n>>>>>>> other\n", 1)
	w.Write(files{".lock-guard.hcl": prodFollowsStaging, "staging/app/" + lock: conflicted})
	w.JSON("fix", "--upgrade-provider", "acme/widget").Changed().Says("its lock is invalid; repair that first")
}

func TestAVersionWhoseFilesAreGoneCanBeLeft(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 3.0")
	w.Registry.Inject(registrytest.Fault{Path: "2.4.0_SHA256SUMS", Status: 403, Times: 1})
	w.JSON("fix").Changed().Says("if that lasts, delete the entry")
	w.Registry.Inject(registrytest.Fault{Path: "2.4.0_SHA256SUMS", Status: 404})
	w.JSON("fix").Is(0).Changed("a/" + lock)
}

func TestNoOtherOptionMovesAVersion(t *testing.T) {
	w := fleet(t, map[string]string{"a": ">= 2.4.0"})
	w.Write(files{"a/main.tf": root("acme/widget", ">= 2.4.0", "acme/gadget", ">= 1.0"), ".lock-guard.hcl": "hashes-only = true\n"})
	contains(t, w.Run("fix", "--prune").Stderr, "hashes-only and prune contradict")
	w.Run("fix", "--pin", "--upgrade-provider", "acme/widget@2.9.0")
	w.Holds("a/main.tf", root("acme/widget", "~> 2.9", "acme/gadget", ">= 1.0"))

	w.StartBranch("topic")
	w.Write(files{"a/x.tf": "\n"})
	contains(t, w.Run("fix", "--since", "main", "--upgrade-provider", "acme/widgit,acme/gadget").Stderr, "did you mean acme/widget?")
}

func TestAnUpgradeNeverGoesDownToAnOlderRelease(t *testing.T) {
	w := newWorld(t)
	w.PublishAged("acme/widget", "2.4.0", 90)
	w.Write(files{"a/main.tf": root("acme/widget", "~> 2.4"), "a/" + lock: locked(full(w.PublishAged("acme/widget", "2.9.0", 2), "~> 2.4"))})
	w.JSON("fix", "--engine", "opentofu", "--upgrade", "--minimum-release-age", "7d").Changed("a/" + lock)
	versions(w, "a", "2.9.0")
}

func TestAProviderOfThePluginFolderHasNoDateToLookUp(t *testing.T) {
	w := newWorld(t)
	w.PublishAged("acme/gadget", "1.0.0", 30)
	w.Write(files{"a/main.tf": root("corp/inhouse", "1.0.0")})
	for _, platform := range four {
		putLocal(w, "a", tfHost+"/corp/inhouse", "1.0.0", platform, map[string][]byte{"terraform-provider-inhouse": []byte(platform)})
	}
	w.JSON("fix", "--minimum-release-age", "7d").Is(0, "notice young-release a/LOCK:4").IsComplete(true)
	w.Requested(0, registrytest.Dates)
}
