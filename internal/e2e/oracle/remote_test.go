package oracle

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// publishModules publishes modules whose needs tell which version and folder was taken.
func (w world) publishModules(t *testing.T) (gitURL, firstCommit string) {
	repo, server := gittest.Init(t), gittest.NewServer(t)
	repo.Symlink("linked", "lib/leaf")
	firstCommit = repo.Commit("first", files{
		"main.tf": testkit.Child("acme/git", "~> 1.0"), "lib/top/main.tf": testkit.Call("m", "../leaf"),
		"lib/leaf/main.tf": testkit.Child("acme/leaf", "< 3") + testkit.CallVersion("m", "acme/net/aws", "1.0.0"),
	})
	repo.Git("tag", "-a", "-m", "v1", "v1")
	repo.Git("branch", "old")
	repo.Commit("second", files{"main.tf": testkit.Child("acme/git", "~> 2.0")})
	server.Add("acme/lib", repo)
	gitURL = "git::" + server.URL + "/acme/lib.git"

	for version, constraint := range map[string]string{"1.0.0": "1.0.0", "1.5.0": "~> 1.2", "2.0.0-rc1": "2.0.0-rc1", "2.1.0": ">= 2", "3.0.0-rc1": "3"} {
		w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: version, Files: files{
			"main.tf": testkit.Child("acme/net", constraint), "modules/sub/main.tf": `resource "sub_x" "a" {}` + "\n" + testkit.Call("m", "../../"),
		}})
	}
	w.Registry.PublishModule(registrytest.Module{Source: "acme/wrapper/aws", Version: "1.0.0", Location: gitURL + "//lib?ref=v1"})
	return gitURL, firstCommit
}

func TestRemoteModules(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		git, commit := w.publishModules(t)
		archive := w.Registry.ServeFile("lib.zip", registrytest.Zip(map[string][]byte{"lib-1/main.tf": []byte(testkit.Child("acme/zip", "> 5"))}))
		for name, call := range map[string]string{
			"newest":               testkit.Call("m", "acme/net/aws"),
			"range":                testkit.CallVersion("m", "acme/net/aws", "~> 1.0"),
			"major only":           testkit.CallVersion("m", "acme/net/aws", "~> 1"),
			"prerelease":           testkit.CallVersion("m", "acme/net/aws", "2.0.0-rc1"),
			"registry folder":      testkit.CallVersion("m", "acme/net/aws//modules/sub", "< 2"),
			"registry to git":      testkit.Call("m", "acme/wrapper/aws//top"),
			"default branch":       testkit.Call("m", git),
			"branch":               testkit.Call("m", git+"?ref=old&depth=1"),
			"commit":               testkit.Call("m", git+"?ref="+commit),
			"tag and folder":       testkit.Call("m", git+"//lib/top?ref=v1"),
			"linked folder":        testkit.Call("m", git+"//linked?ref=v1"),
			"archive and its glob": testkit.Call("m", archive+"//*"),
		} {
			t.Run(name, func(t *testing.T) {
				content := files{rootDir + "/main.tf": call}
				theirs, ours := w.checkout(t, content), w.checkout(t, content)
				if failure := theirs.lockByEngine(engine); failure != "" || theirs.lock() == "" {
					t.Fatalf("the engine wrote no lock:\n%s", failure)
				}
				left := ours.guard("fix", "--verify", "download")
				if diff := cmp.Diff(theirs.lock(), ours.lock()); diff != "" {
					t.Errorf("(-engine +ours):\n%s\nleft: %s", diff, left.Stdout)
				}
			})
		}
	})
}
