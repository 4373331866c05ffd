package cli_test

import (
	"strings"
	"testing"
)

func TestARepeatedEntryKeepsTheVersionThatFits(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4")
	want := w.Read("a/" + lock)
	w.Write(files{"a/" + lock: want + full(w.Registry.Lookup("acme/widget", "3.0.0"), "~> 3.0")})
	w.JSON("check").Is(1, "error invalid-lock a/LOCK:21 fixable")
	w.Fixes("a/"+lock, want)
}

func TestWhatASparseCheckoutLeavesOutIsNeverAbsent(t *testing.T) {
	w := fleet(t, map[string]string{"a": "~> 2.4"})
	w.Commit("Start", files{
		"a/main.tf": root("acme/widget", "~> 2.4"), "a/tests/setup/main.tf": child("acme/gadget", "~> 1.0"),
		"a/tests/a.tftest.hcl": "run \"a\" {\n  module {\n    source = \"./tests/setup\"\n  }\n}\n", "a/extra.tf": "\n",
	})
	for _, leftOut := range []string{lock, "tests/", "extra.tf"} {
		w.Git("sparse-checkout", "set", "--no-cone", "/*", "!/a/"+leftOut)
		report := w.JSON("fix", "--prune", "--upgrade", "--platforms", "linux_amd64").Changed().IsComplete(false).Says("the sparse checkout leaves it out")
		if warnings := strings.Join(report.Rules("warning"), " "); report.Code != 0 || warnings != "unread-module" {
			t.Errorf("without %s: exit %d, %v", leftOut, report.Code, report.Findings)
		}
	}
}

func TestLinksThatAreCheckedOutAsFilesAreFollowed(t *testing.T) {
	w := widgets(t, "a 2.4.0 ~> 2.4")
	w.Symlink("b/"+lock, "../a/"+lock)
	w.Symlink("b/main.tf", "../a/main.tf")
	w.Commit("Start", nil)
	clone := w.In(t, w.Clone("--config", "core.symlinks=false"))
	clone.JSON("check").Is(0).Checked("a", "b").Says("this clone has core.symlinks off")
	clone.JSON("fix", "--upgrade").Is(0).Changed("a/" + lock)
	clone.Holds("b/"+lock, "../a/"+lock)
}

func TestAUnitGetsNoLockWhileItsSourcesIsLeftOut(t *testing.T) {
	w := newWorld(t)
	w.WidgetRoot("modules/app", w.Publish("acme/widget", "2.4.0").Hashes(four...)...)
	w.Publish("acme/widget", "2.6.0")
	w.Commit("Base", files{"live/terragrunt.hcl": "terraform {\n  source = \"../modules/app\"\n}\n"})
	w.Git("sparse-checkout", "set", "--no-cone", "/*", "!"+lock)
	w.JSON("fix").Is(0, "warning unread-module modules/app/LOCK:0").Changed().IsComplete(false)
}
