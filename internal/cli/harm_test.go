package cli_test

import (
	"path"
	"testing"
)

func TestASharedLockGetsNoEntryThatBreaksItsOtherRoot(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Publish("acme/gadget", "1.0.0")
	both := root("acme/widget", "~> 2.4", "acme/gadget", "1.0.0")
	w.Write(files{"test/main.tf": both})
	w.Symlink("test/"+lock, "../prod/"+lock)
	w.JSON("fix").Is(1, "error missing-provider test/main.tf:6").Changed().Says("prod shares this lock and does not need it")
	w.JSON("fix", "--engine", "opentofu").Changed()
	w.JSON("fix", "test").Changed().Says("check them together")
	w.Write(files{"prod/main.tf": both})
	w.JSON("fix").Is(0).Changed("prod/" + lock)
}

func TestAUnitGetsNoHashThatItsUnpackedPackageWouldFail(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/terragrunt.hcl": "\n"})
	for _, platform := range four {
		w.Write(files{path.Join("prod/terraform.d/plugins", tfHost, "acme/own/1.0.0", platform, "terraform-provider-own"): platform})
	}
	ask := files{"prod/main.tf": root("acme/own", "1.0.0"), "prod/" + lock: locked(entry(tfHost+"/acme/own", "1.0.0", "1.0.0"))}
	w.Write(ask)
	w.JSON("fix").Changed().Says("commit the zips instead")
	w.Remove("prod/" + lock)
	w.JSON("fix").Changed().Says("commit the zips instead")
}

func TestTheFirstSumFileHasTheModulesOfEveryCheckedFolder(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	publishNet(w, "1.0.0", "acme/widget", ">= 2.0")
	w.Write(files{
		"modules/app/main.tf": child("acme/widget", "~> 2.4") + callNet("1.0.0")["prod/net.tf"], "modules/app/" + lock: widgetLock(release.Hashes(four...)...),
	})
	w.JSON("fix", "--lock-modules").Is(0)
	w.JSON("fix", "--lock-modules").Changed()
}

func TestAPinBreaksNoRootThatIsNotChecked(t *testing.T) {
	for name, test := range map[string]files{
		"a linked file": nil,
		"a call":        {"test/main.tf": root("acme/widget", "~> 3.0") + call("prod", "../prod")},
	} {
		t.Run(name, func(t *testing.T) {
			w := ladder(t, "2.5.0")
			ask(w, ">= 2.0")
			w.Write(files{"test/" + lock: locked(full(w.Registry.Lookup("acme/widget", "3.0.0"), ""))})
			if w.Write(test); test == nil {
				w.Symlink("test/main.tf", "../prod/main.tf")
			}
			w.StartBranch("topic")
			w.JSON("fix", "--pin", "prod").Changed().Says("prod was not pinned")
			w.Write(files{"prod/" + lock: w.Read("prod/"+lock) + "\n"})
			w.JSON("fix", "--pin", "--since", "main").Changed().Says("prod was not pinned")
		})
	}
}

func TestARestoredLockSuitsTheRootThatLinksToIt(t *testing.T) {
	w := ladder(t, "2.5.0")
	ask(w, "~> 2.4")
	w.Commit("Start", files{"test/main.tf": root("acme/widget", "~> 2.6")})
	w.Symlink("test/"+lock, "../prod/"+lock)
	w.Remove("prod/" + lock)
	w.JSON("fix").Is(0).Changed("prod/" + lock)
	versions(w, "test", "2.8.3")
}
