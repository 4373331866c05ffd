package cli_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

func installation(methods ...string) string {
	return "provider_installation {\n" + strings.Join(methods, "\n") + "\n}\n"
}

func networkMirror(w *world, arguments string) string {
	return fmt.Sprintf("network_mirror {\nurl = %q\n%s\n}", w.Registry.MirrorURL(), arguments)
}

func TestProviderInstallationIsFollowedUnlessItIsOff(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Registry.Inject(registrytest.Fault{Path: "/hosts/" + tfHost, Status: http.StatusForbidden})
	w.Configure(installation(networkMirror(w, "")))
	const off = "--provider-installation=false"
	w.JSON("check", off).Is(1, "error unchecked", "error missing-platform prod/LOCK:4").Says("set provider-installation to true")
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...)).Says("a mirror served acme/widget; it has no signed checksums")
}

func TestProviderInstallationThatCannotBeFollowed(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.JSON("check", "--provider-installation").Is(0).Says("has no such block")
	for method, want := range map[string]string{
		`oci_mirror { repository_template = "a" }`: "its oci_mirror is not read",
		`filesystem_mirror { path = "../p" }`:      "is relative",
	} {
		w.Configure(installation(method))
		w.JSON("check").Is(3, "error unchecked").Says(want)
	}
	w.Configure(installation(`direct { include = ["acme"] }`))
	w.JSON("check", "--provider-installation=false").Is(0)
	w.JSON("check", "--mirror", w.Registry.MirrorURL()).Is(0)
	for want, flags := range map[string][]string{`"acme" is not a pattern`: nil, "contradict each other": {"--mirror", w.Registry.MirrorURL()}} {
		if result := w.Run(append([]string{"check", "--provider-installation"}, flags...)...); result.Code != 2 || !strings.Contains(result.Stderr, want) {
			t.Errorf("exit %d: %s", result.Code, result.Output)
		}
	}
}

func TestAnInHouseProviderDoesNotGetItsPublicNamesakesHashes(t *testing.T) {
	w := newWorld(t)
	w.Widget()
	// The cache then knows the public one.
	w.JSON("fix").Is(0)
	w.Remove("prod/" + lock)
	folder, own := w.InFolder(t, nil), registrytest.New(t).Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Build: "ours"})
	for _, platform := range four {
		folder.Write(files{tfHost + "/acme/widget/" + own.Filename(platform): string(own.Zip(platform))})
	}
	w.Configure(installation(fmt.Sprintf("filesystem_mirror {\npath = %q\ninclude = [\"acme/*\"]\n}", folder.Dir), `direct { exclude = ["acme/*"] }`))
	w.Fixes("prod/"+lock, widgetLock(slices.DeleteFunc(own.Hashes(four...), provider.Hash.IsZH)...))
}

func TestAMirrorBesideDirectIsHeldToTheSignedChecksums(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Platforms: []string{"darwin_amd64", "linux_amd64", "linux_arm64"}})
	w.WidgetRoot("prod", release.Hashes("darwin_amd64")...)
	folder, own := w.InFolder(t, nil), registrytest.New(t).Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Build: "ours"})
	put := func(from *registrytest.Published, platform string) {
		folder.Write(files{tfHost + "/acme/widget/" + from.Filename(platform): string(from.Zip(platform))})
	}
	put(own, "linux_amd64")
	put(own, "darwin_arm64")
	w.Configure(installation(fmt.Sprintf("filesystem_mirror { path = %q }", folder.Dir), "direct {}"))
	w.JSON("fix", "--provider-installation").Is(1, "error untrusted-package prod/LOCK:4 linux_amd64").Changed().Says("is not the signed one")

	put(release, "linux_amd64")
	w.ForgetCache()
	w.Registry.ResetRequests()
	w.JSON("fix", "--provider-installation").Is(0).Changed("prod/" + lock)
	w.Requested(2, registrytest.Package)
	contains(t, w.Read("prod/"+lock), string(release.H1("linux_amd64")), string(release.H1("linux_arm64")), string(own.H1("darwin_arm64")))
}

func TestOpenTofuGetsTheHashesThatItsMirrorLists(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", MirrorListsZH: true, NoManifest: true})
	mirror := []string{"--mirror", w.Registry.MirrorURL()}
	windows := []provider.Hash{release.H1("windows_amd64"), release.ZH("windows_amd64")}
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuWidgetLock(windows)})
	w.Fixes("prod/"+lock, tofuWidgetLock(release.Hashes(release.Platforms...)), mirror...)

	w.Write(files{"prod/" + lock: tofuWidgetLock(slices.DeleteFunc(release.Hashes(four...), provider.Hash.IsZH))})
	w.JSON("check", mirror[0], mirror[1]).Is(0, "warning missing-checksums prod/LOCK:4 fixable")
}

func TestAGenericHostMeansEachRootsOwn(t *testing.T) {
	w := newWorld(t)
	backend := func(block, hostname string) string {
		return fmt.Sprintf("terraform {\n%s {\n%s\n}\n}\n", block, hostname)
	}
	calls := testkit.CallVersion("net", "localterraform.com/acme/net/aws", "1.0.0")
	for host, config := range map[string]string{
		"app.terraform.io": backend(`backend "remote"`, ""), "one.example.test": backend("cloud", `hostname = "One.example.test"`), "env.example.test": backend("cloud", ""),
	} {
		name, _, _ := strings.Cut(host, ".")
		w.Publish("acme/"+name, "1.0.0")
		w.PublishModule(host+"/acme/net/aws", "1.0.0", child("acme/"+name, "1.0.0"), "")
		w.Registry.RequireToken(host, name)
		w.Env["TF_TOKEN_"+strings.ReplaceAll(host, ".", "_")] = name
		w.Write(files{name + "/main.tf": config + calls + "terraform {\nrequired_version = \">= 1\"\n}\n"})
	}
	w.Env["TF_CLOUD_HOSTNAME"] = "env.example.test"
	w.JSON("fix").Is(0)
	for _, name := range []string{"app", "one", "env"} {
		w.Holds(name+"/"+lock, locked(full(w.Registry.Lookup("acme/"+name, "1.0.0"), "1.0.0")))
	}
	w.JSON("check", "--offline").Is(0)

	w.Publish("one.example.test/acme/own", "1.0.0")
	for _, name := range []string{"one", "env"} {
		w.Write(files{name + "/own.tf": child("localterraform.com/acme/own", "1.0.0")})
	}
	w.JSON("fix").Changed().Says("it stands for env.example.test in one root and for one.example.test in another")
	w.JSON("fix", "one").Is(0).Changed("one/" + lock)

	w.Write(files{"plain/main.tf": root() + calls})
	w.JSON("check", "plain").IsComplete(false).Says("it stands for the host of a cloud or remote backend")
}

func TestAFailureNamesItsCauseAndRemedy(t *testing.T) {
	for name, c := range map[string]struct {
		registrytest.Fault
		want string
	}{
		"a gone package":   {registrytest.Fault{Kind: registrytest.Package, Status: 404}, "its file is gone"},
		"gone checksums":   {registrytest.Fault{Kind: registrytest.Checksums, Status: 404}, "its file is gone"},
		"a locked package": {registrytest.Fault{Kind: registrytest.Package, Status: 401}, "add an entry for machine 127.0.0.1:"},
		"locked checksums": {registrytest.Fault{Kind: registrytest.Checksums, Status: 401}, "sends no token or login for that file"},
		"a public 403":     {registrytest.Fault{Kind: registrytest.Versions, Status: 403}, "a public registry wants no token"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget("darwin_arm64")
			w.Registry.Inject(c.Fault)
			if report := w.JSON("check").Says(c.want); report.Code != 1 || strings.Contains(report.Stdout, "try again") || strings.Contains(report.Stdout, "TF_TOKEN") {
				t.Errorf("exit %d: %s", report.Code, report.Stdout)
			}
		})
	}
}

func TestOnePlatformsFailureConcernsOnlyThoseWhoWantIt(t *testing.T) {
	w := newWorld(t)
	release := w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.4.0", Unsummed: []string{"darwin_arm64"}})
	w.Registry.Inject(registrytest.Fault{Path: "/download/linux/amd64", Status: http.StatusForbidden})
	w.WidgetRoot("prod", release.Checksums()...)
	w.Fixes("prod/"+lock, widgetLock(release.Hashes("linux_arm64")...), "--platforms", "linux_arm64")
	w.JSON("fix", "--platforms", "linux_arm64,darwin_arm64").Changed().Says("untrusted-package", "have no line for")
	w.JSON("fix", "--platforms", "linux_arm64,linux_amd64").Changed().Says("unchecked", "403")
}

func TestOnlyTheOwnEnginesConfigurationMustParse(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Env["HOME"] = w.InFolder(t, files{".terraformrc": testkit.ReadFile(t, w.Registry.ConfigFile()), ".tofurc": "host {"}).Dir
	delete(w.Env, "TF_CLI_CONFIG_FILE")
	w.JSON("check").Is(0).Says(".tofurc: line 1", "it was left out")
	if result := w.Run("check", "--engine", "opentofu"); result.Code != 2 {
		t.Errorf("exit %d: %s", result.Code, result.Output)
	}
}
