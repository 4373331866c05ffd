package oracle

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// needing returns a module that constrains acme/NAME.
func needing(name, constraint string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = \"acme/%[1]s\", version = %q }\n  }\n}\n", name, constraint)
}

func calling(source, version string) string {
	if version != "" {
		version = fmt.Sprintf("  version = %q\n", version)
	}
	return fmt.Sprintf("module \"m\" {\n  source = %q\n%s}\n", source, version)
}

// publishModules publishes modules whose needs tell which version and folder was taken.
func (w world) publishModules(t *testing.T) (gitURL, firstCommit string) {
	repo, server := gittest.Init(t), gittest.NewServer(t)
	repo.Symlink("linked", "lib/leaf")
	firstCommit = repo.Commit("first", files{
		"main.tf": needing("git", "~> 1.0"), "lib/top/main.tf": calling("../leaf", ""), "lib/leaf/main.tf": needing("leaf", "< 3") + calling("acme/net/aws", "1.0.0"),
	})
	repo.Git("tag", "-a", "-m", "v1", "v1")
	repo.Git("branch", "old")
	repo.Commit("second", files{"main.tf": needing("git", "~> 2.0")})
	server.Add("acme/lib", repo)
	gitURL = "git::" + server.URL + "/acme/lib.git"

	for version, constraint := range map[string]string{"1.0.0": "1.0.0", "1.5.0": "~> 1.2", "2.0.0-rc1": "2.0.0-rc1", "2.1.0": ">= 2", "3.0.0-rc1": "3"} {
		w.registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: version, Files: files{
			"main.tf": needing("net", constraint), "modules/sub/main.tf": `resource "sub_x" "a" {}` + "\n" + calling("../../", ""),
		}})
	}
	w.registry.PublishModule(registrytest.Module{Source: "acme/wrapper/aws", Version: "1.0.0", Location: gitURL + "//lib?ref=v1"})
	return gitURL, firstCommit
}

func TestRemoteModules(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.realEngine(t)
		git, commit := w.publishModules(t)
		archive := w.registry.ServeFile("lib.zip", registrytest.Zip(map[string][]byte{"lib-1/main.tf": []byte(needing("zip", "> 5"))}))
		for name, call := range map[string]string{
			"newest":               calling("acme/net/aws", ""),
			"range":                calling("acme/net/aws", "~> 1.0"),
			"major only":           calling("acme/net/aws", "~> 1"),
			"prerelease":           calling("acme/net/aws", "2.0.0-rc1"),
			"registry folder":      calling("acme/net/aws//modules/sub", "< 2"),
			"registry to git":      calling("acme/wrapper/aws//top", ""),
			"default branch":       calling(git, ""),
			"branch":               calling(git+"?ref=old&depth=1", ""),
			"commit":               calling(git+"?ref="+commit, ""),
			"tag and folder":       calling(git+"//lib/top?ref=v1", ""),
			"linked folder":        calling(git+"//linked?ref=v1", ""),
			"archive and its glob": calling(archive+"//*", ""),
		} {
			t.Run(name, func(t *testing.T) {
				content := files{rootDir + "/main.tf": call}
				theirs, ours := w.checkout(t, content), w.checkout(t, content)
				if failure := theirs.lockByEngine(engine); failure != "" || theirs.lock() == "" {
					t.Fatalf("the engine wrote no lock:\n%s", failure)
				}
				left := ours.guard("fix", "--verify", "download")
				if diff := cmp.Diff(theirs.lock(), ours.lock()); diff != "" {
					t.Errorf("(-engine +ours):\n%s\nleft: %+v", diff, left.Findings)
				}
			})
		}
	})
}
