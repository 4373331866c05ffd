package release

import (
	"maps"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// second is the folder of what the second release wrote.
const second = "01f9bc1/"

// pathToken lies in the address of an archive that only a remote module names.
const pathToken = "Zq7Kd2Xw9Lp4Vb6T"

// moduleWorld has the second release's repository, and the hosts that it was locked from.
type moduleWorld struct {
	*testkit.World
	// net is the repository that is served as git.example/acme/net.
	net *gittest.Repo
	// newest is the release that production is bumped to.
	newest *registrytest.Published
}

func newModuleWorld(t *testing.T) moduleWorld {
	w := moduleWorld{World: testkit.NewWorld(t)}
	for _, release := range []registrytest.Release{
		{Source: "acme/widget", Version: "2.4.0"},
		{Source: "acme/relic", Version: "1.0.0", Platforms: []string{"linux_amd64"}},
		{Source: "acme/widget", Version: "2.5.0", Files: map[string][]byte{"docs/": nil, "docs/README.md": nil}},
	} {
		release.Date = time.Date(2025, time.March, 1, 0, 0, 0, 0, time.UTC)
		w.newest = w.Registry.Publish(release)
	}
	maps.Copy(w.Env, w.Registry.FixedEnv(t))
	w.serveGit()
	for _, name := range []string{"dns.zip", "get", pathToken + "/inner.zip"} {
		w.Registry.ServeFile(name, registrytest.Zip(map[string][]byte{"main.tf": []byte("\n"), "run.sh": []byte("one\n")}))
	}
	w.publishHidden("one\n")
	w.publishParts("blue")
	w.PublishModule("acme/plain/aws", "1.0.0", `variable "password" { default = "hunter2-of-the-module" }`+"\n", "one\n")
	w.PublishModule("acme/outer/aws", "1.0.0", testkit.Call("inner", "https://example.com/files/"+pathToken+"/inner.zip"), "one\n")
	copyReleased(t, second+"repository", w.Dir)
	return w
}

// serveGit gives each git address of the repository the same host. The dates are fixed, so that the commit's id is.
func (w *moduleWorld) serveGit() {
	source, server := gittest.Init(w.T), gittest.NewServer(w.T)
	source.Write(testkit.Files{"main.tf": "\n", "run.sh": "one\n", ".github/ci.yml": "\n"})
	source.Git("add", ".")
	commit := source.Command("commit", "--quiet", "--message", "First")
	commit.Env = append(commit.Env, "GIT_AUTHOR_DATE=2025-03-01T00:00:00Z", "GIT_COMMITTER_DATE=2025-03-01T00:00:00Z")
	if output, err := commit.CombinedOutput(); err != nil {
		w.T.Fatalf("%v: %s", err, output)
	}
	source.Git("tag", "v1.0.0")
	source.Git("tag", "v1.0.0-été")
	w.net = server.Add("acme/net", source)
	rule := "[url \"" + server.URL + "/\"]\n"
	for _, base := range []string{"https://git.example/", "http://git.example/", "ssh://deploy@git.example/", "file:///srv/"} {
		rule += "\tinsteadOf = " + base + "\n"
	}
	w.SetFile("GIT_CONFIG_GLOBAL", rule)
	w.Env["NO_PROXY"] = "127.0.0.1"
}

// publishHidden publishes a module that loads a dot folder, in which a script has the given text.
func (w moduleWorld) publishHidden(script string) {
	w.Registry.PublishModule(registrytest.Module{Source: "acme/hidden/aws", Version: "1.0.0", Files: testkit.Files{
		"main.tf": testkit.Call("impl", "./.impl"), ".impl/main.tf": "\n", ".impl/run.sh": script,
	}})
}

// publishParts publishes a module as one of its package's two folders.
func (w moduleWorld) publishParts(subdir string) {
	w.Registry.PublishModule(registrytest.Module{Source: "acme/parts/aws", Version: "1.0.0", Subdir: subdir, Files: testkit.Files{
		"blue/main.tf": "# blue\n", "green/main.tf": "# green\n",
	}})
}

// bump commits the repository, and then moves production's provider ahead of staging's.
func bump(w moduleWorld) {
	w.StartBranch("topic")
	w.Write(testkit.Files{
		"infra/prod/main.tf":         testkit.Root("acme/widget", "2.5.0") + testkit.CallVersion("plain", "acme/plain/aws", "1.0.0"),
		testkit.LockOf("infra/prod"): testkit.Locked(testkit.Full(w.newest, "2.5.0")),
	})
}
