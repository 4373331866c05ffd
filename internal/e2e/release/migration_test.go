package release

import (
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const sums = ".lock-guard.sum"

// The old file misses the dot folder that one module loads, and the folder that the registry names for another.
var missed = []string{"warning unlocked-module infra/staging/main.tf:10", "warning unlocked-module infra/staging/main.tf:15"}

func fixable(findings []string) (marked []string) {
	for _, f := range findings {
		marked = append(marked, f+" fixable")
	}
	return marked
}

// oldSums has the second release's sum file, and no other fault.
func oldSums(t *testing.T) (w moduleWorld, old string) {
	w = newModuleWorld(t)
	w.Remove("infra/unit/terragrunt.hcl")
	w.JSON("fix", "--hashes-only").Changed(testkit.LockOf("infra/windows"))
	w.StartBranch("topic")
	return w, read(t, released+second+"repository/"+sums)
}

func TestAFileOfFormat1GuardsWhatItGuardedAndWarnsOfTheRest(t *testing.T) {
	w, old := oldSums(t)
	w.JSON("check").Is(0, fixable(missed)...).IsComplete(true).Says(".impl", "blue")
	w.JSON("check", "--offline", "infra/prod").Is(0, "notice unchecked")

	w.PublishModule("acme/plain/aws", "1.0.0", "\n", "two\n")
	w.JSON("check", "infra/prod").Is(1, "error changed-module infra/prod/main.tf:10")
	w.Registry.ServeFile(pathToken+"/inner.zip", registrytest.Zip(map[string][]byte{"main.tf": nil}))
	report := w.JSON("check", "infra/staging", "--min-severity", "error").Is(1, "error changed-module infra/staging/main.tf:20")
	if strings.Contains(report.Output, pathToken) {
		t.Errorf("the old line's path is shown:\n%s", report.Output)
	}
	w.Holds(sums, old)
}

func TestFixMovesAFileOfFormat1OnAndKeepsEveryHash(t *testing.T) {
	w, old := oldSums(t)
	w.JSON("fix", "--dry-run").Is(0).Changed(sums).Moves("none")
	report := w.Run("fix")
	now := w.Read(sums)
	testkit.Contains(t, report.Stdout, "masked its path; if that holds a token, revoke it")
	if !strings.HasPrefix(now, "lock-guard-sum 2\n") || strings.Count(now, "\n") != strings.Count(old, "\n") || strings.Contains(now+report.Output, pathToken) {
		t.Errorf("the file holds:\n%s\n%s", now, report.Output)
	}
	for line := range strings.Lines(strings.TrimPrefix(old, "lock-guard-sum 1\n")) {
		source, end, _ := strings.Cut(line, " ")
		if strings.Contains(source, "/acme/outer/") {
			end = strings.Replace(end, "\n", " calls\n", 1)
		}
		if !strings.Contains(now, " "+end) {
			t.Errorf("no line ends in %q", end)
		}
	}
	w.JSON("fix").Is(0).Changed()
	w.JSON("check", "--since", "main").Is(0, "error missing-platform infra/legacy/LOCK:4 existing").IsComplete(true).Moves("none")

	w.publishHidden("two\n")
	w.publishParts("green")
	w.JSON("check").Is(1, "error changed-module infra/staging/main.tf:10", "error changed-module infra/staging/main.tf:15")
}

func TestOnlyAFixThatHasVerifiedEveryLineMovesTheFileOn(t *testing.T) {
	w, old := oldSums(t)
	w.JSON("check")
	w.Write(testkit.Files{"infra/staging/extra.tf": "\n"})
	for _, args := range [][]string{
		{"--since", "main"}, {"--offline"}, {"--hashes-only"}, {"infra/staging"}, {"--upgrade-provider", "acme/widget", "infra/staging"}, {"--accept-module", "acme/plain/aws"},
	} {
		w.JSON(append([]string{"fix"}, args...)...).Changed()
	}
	w.JSON("check", "--since", "main").Is(0, missed[0]+" existing", missed[1]+" existing")

	w.Registry.Inject(registrytest.Fault{Path: "dns.zip", Status: 403})
	w.JSON("fix").Changed().Says("stays at format 1, since line 9 could")
	w.Registry.Heal()
	w.PublishModule("acme/plain/aws", "1.0.0", "\n", "two\n")
	w.JSON("fix").Changed().Says("stays at format 1, since lines 11, 15 could")
	w.Holds(sums, old)
}

func TestGoingBackToFormat1IsALoosenedPolicy(t *testing.T) {
	w, old := oldSums(t)
	w.JSON("fix").Changed(sums)
	w.StartBranch("back")
	w.Write(testkit.Files{sums: old})
	w.JSON("check", "--since", "topic").Says("loosened-policy", "format 1")
}

func TestALineOfARootThatGlobsLeaveOutNamesTheCommandThatVerifiesIt(t *testing.T) {
	w, _ := oldSums(t)
	settings := w.Read(options.FileName)
	w.Write(testkit.Files{options.FileName: strings.Replace(settings, "!infra/sandbox/**", "!infra/legacy/**", 1)})
	w.JSON("fix", "--dry-run").Says("stays at format 1", "`lock-guard fix --globs '**'`")
	w.JSON("fix", "--globs", "**")
	testkit.Contains(t, w.Read(sums), "lock-guard-sum 2")
}
