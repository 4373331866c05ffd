package cli_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// twoProviders has a root "prod" with Terraform's lock of the widget, and of a gadget that has its own source.
func twoProviders(t *testing.T, gadget string) *world {
	w := newWorld(t)
	widget, other := w.Widget(), w.Publish(gadget, "1.0.0")
	w.Write(files{
		"prod/main.tf": root("acme/gadget", "1.0.0", "acme/widget", "~> 2.4"),
		"prod/" + lock: locked(entry(tfHost+"/acme/gadget", "1.0.0", "1.0.0", other.Hashes(four...)...), full(widget, "~> 2.4")),
	})
	return w
}

func TestALockStaysUntilEachOfItsProvidersCanMigrate(t *testing.T) {
	w := twoProviders(t, tfHost+"/acme/gadget")
	w.JSON("fix", "--engine", "opentofu").Changed().
		Says(`spell out the host in each module that requires it: source = "registry.terraform.io/acme/gadget"`).
		HeldBack("prod at 2.4.0 prod/main.tf:5: acme/gadget gets no entry for OpenTofu, and a lock moves to registry.opentofu.org whole or not at all")
	w.Write(files{"prod/main.tf": root(tfHost+"/acme/gadget", "1.0.0", "acme/widget", "~> 2.4")})
	w.JSON("fix", "--engine", "opentofu").Is(0).Changed("prod/" + lock)
	contains(t, w.Read("prod/"+lock), tfHost+"/acme/gadget", tofuHost+"/acme/widget")
}

func TestNoHalfOfAMigrationIsMade(t *testing.T) {
	const tofu = "--engine=opentofu"
	for name, c := range map[string]struct {
		prepare func(w *world)
		flags   string
	}{
		"an outage": {prepare: func(w *world) {
			w.Registry.Inject(registrytest.Fault{Path: tofuHost + "/v1/providers/acme/gadget", Status: http.StatusServiceUnavailable, RetryAfter: "0"})
		}},
		"a version that is not there": {prepare: func(w *world) {
			w.Registry.Withdraw(tofuHost+"/acme/gadget", "1.0.0")
			w.Publish(tofuHost+"/acme/gadget", "0.9.0")
		}},
		"a platform that is not there": {prepare: func(w *world) {
			w.Registry.Publish(registrytest.Release{Source: tofuHost + "/acme/gadget", Version: "1.0.0", Platforms: four[:2]})
		}},
		"a denied provider":                     {prepare: func(w *world) { w.Write(files{".lock-guard.hcl": `deny "acme/gadget" {}`}) }},
		"an entry that only the state may need": {prepare: func(w *world) { ask(w, "~> 2.4") }},
		"a provider of hashicorp's with its host spelt out": {prepare: func(w *world) {
			null := w.Publish("hashicorp/null", "3.2.0")
			w.Write(files{
				"prod/own.tf": call("own", "./own"), "prod/own/main.tf": child(tfHost+"/hashicorp/null", "3.2.0"),
				"prod/" + lock: w.Read("prod/"+lock) + full(null, "3.2.0"),
			})
		}},
		"one that is named": {flags: "--upgrade-provider acme/widget"},
		"a lock that is shared with a folder which is not checked": {flags: "prod", prepare: func(w *world) {
			w.Write(files{"test/main.tf": w.Read("prod/main.tf")})
			w.Symlink("test/"+lock, "../prod/"+lock)
		}},
		"hashes of a provider with its own host": {flags: "--hashes-only", prepare: func(w *world) {
			gizmo := w.Publish("tf.corp.example/acme/gizmo", "1.0.0")
			w.Write(files{
				"prod/own.tf": call("own", "./own"), "prod/own/main.tf": child("tf.corp.example/acme/gizmo", "1.0.0"),
				"prod/" + lock: w.Read("prod/"+lock) + entry("tf.corp.example/acme/gizmo", "1.0.0", "1.0.0", gizmo.Hashes("linux_amd64")...),
			})
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := twoProviders(t, "acme/gadget")
			if c.prepare != nil {
				c.prepare(w)
			}
			if report := w.JSON(append([]string{"fix", tofu}, strings.Fields(c.flags)...)...).Changed(); report.Code != 1 {
				t.Errorf("exit %d", report.Code)
			}
		})
	}
}

func TestAConflictBetweenTwoEnginesKeepsNoHashOfTheOtherRelease(t *testing.T) {
	w := newWorld(t)
	old, next := w.Widget(), w.Publish("acme/widget", "2.6.0")
	// This is git's merge of a migration and a bump: the lines that only the bump changes are in both sides.
	ours := entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", append(old.Hashes(four...), next.ZH("linux_amd64"))...)
	w.Write(files{"prod/" + lock: "<<<<<<< ours\n" + ours + "=======\n" + full(next, "~> 2.4") + ">>>>>>> theirs\n"})
	w.Fixes("prod/"+lock, tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", old.Hashes(fourAndWindows...)...)), "--engine", "opentofu")
}

func TestADeletedLockComesBackForItsEngine(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	want := tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(fourAndWindows...)...))
	w.Write(files{"new/main.tf": w.Read("prod/main.tf"), "new/" + lock: want})
	w.StartBranch("topic")
	w.Git("rm", "--quiet", "new/"+lock)
	w.Fixes("new/"+lock, want)
	w.Remove("new/" + lock)
	w.Commit("Delete", nil)
	w.Fixes("new/"+lock, want, "--since", "main")
}

func TestTheOtherEnginesEntryBesideTheOwnIsDropped(t *testing.T) {
	w := newWorld(t)
	release := w.Widget()
	own := entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4", release.Hashes(fourAndWindows...)...)
	doubled := files{"prod/" + lock: tofuLocked(own, full(release, "~> 2.4"))}
	w.Write(doubled)
	w.JSON("check").Is(1, "error wrong-registry prod/LOCK:22 fixable")
	w.JSON("fix", "--hashes-only").Changed()
	w.Fixes("prod/"+lock, tofuLocked(own))

	// What is unread may need it.
	w.Write(doubled)
	w.Write(files{"prod/far.tf": call("far", "s3::https://s3.example.test/far.zip")})
	w.JSON("fix", "--assume-complete").Is(0).Changed()
}
