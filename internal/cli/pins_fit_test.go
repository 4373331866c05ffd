package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// outgrownModule has a root that calls a module whose two newest releases need a widget that the root excludes.
func outgrownModule(t *testing.T) *world {
	w := newWorld(t)
	w.Widget(four...)
	w.Publish("acme/widget", "3.0.0")
	for version, constraint := range map[string]string{"0.9.0": ">= 2.0", "1.0.0": ">= 2.0", "1.1.0": ">= 2.1", "1.2.0": ">= 3.0", "1.3.0": ">= 3.0"} {
		publishNet(w, version, "acme/widget", constraint)
	}
	w.Write(callNet("~> 1.0"))
	return w
}

func TestAModuleIsPinnedToTheNewestThatFits(t *testing.T) {
	for _, hasLock := range []bool{true, false} {
		t.Run(fmt.Sprint(hasLock), func(t *testing.T) {
			w := outgrownModule(t)
			if !hasLock {
				w.Remove("prod/" + lock)
			}
			flags := []string{"fix", "--pin-modules", "--lock-modules"}
			contains(t, w.Run(append(flags, "--dry-run")...).Stdout, `-  version = "~> 1.0"`)
			contains(t, w.Run(flags...).Stdout, "pinned to 1.1.0, since 1.3.0 conflicts", "No findings left")
			w.Holds("prod/net.tf", testkit.CallVersion("net", "acme/net/aws", "1.1.0"))
			contains(t, w.Read(".lock-guard.sum"), "acme/net/aws 1.1.0")
			versions(w, "prod", "2.4.0")
			w.JSON(flags...).Is(0).Changed()
		})
	}
}

func TestEachOfSeveralModulesIsPinnedToWhatFits(t *testing.T) {
	w := outgrownModule(t)
	w.Write(files{"prod/more.tf": testkit.CallVersion("old", "acme/net/aws", "< 1.1") + testkit.CallVersion("new", "acme/net/aws", ">= 1.0")})
	w.JSON("fix", "--pin-modules").Is(0)
	w.Holds("prod/more.tf", testkit.CallVersion("old", "acme/net/aws", "1.0.0")+testkit.CallVersion("new", "acme/net/aws", "1.1.0"))
	w.Holds("prod/net.tf", testkit.CallVersion("net", "acme/net/aws", "1.1.0"))
}

func TestNoModuleIsTakenBackForARootThatIsNotChecked(t *testing.T) {
	w := outgrownModule(t)
	w.Write(files{"test/main.tf": root("acme/widget", ">= 2.0")})
	w.Symlink("test/net.tf", "../prod/net.tf")
	w.JSON("fix", "--pin-modules", "prod").Changed().Says("run fix on all of them")
}

func TestAModuleOfWhichNothingFitsIsNotPinned(t *testing.T) {
	w := outgrownModule(t)
	w.Write(callNet(">= 1.2"))
	w.JSON("fix", "--pin-modules").Changed().Says("acme/net/aws was not pinned: prod/net.tf:3: 1.3.0 conflicts")
}

func TestAPinTellsOfTheDeadOneThatItContradicts(t *testing.T) {
	for dead, isTold := range map[string]bool{"~> 2.0": true, ">= 2.0": false} {
		for _, path := range []string{".", "prod"} {
			t.Run(dead+" in "+path, func(t *testing.T) {
				w := ladder(t, "7.42.0")
				w.Write(files{"prod/main.tf": root("acme/widget", ""), "common/versions.tf": child("acme/widget", dead)})
				output := w.Run("fix", "--pin", path).Stdout
				contains(t, w.Read("prod/main.tf"), `"~> 7.42"`)
				if strings.Contains(output, `common/versions.tf:3 asks for acme/widget "`+dead) != isTold {
					t.Errorf("with %q, in %s:\n%s", dead, path, output)
				}
			})
		}
	}
}
