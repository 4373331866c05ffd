package oracle

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

func TestWhatTheEnginesInstallMatchesTheSumFile(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		content := files{"main.tf": "# one\n", "sub/main.tf": "# two\n", "sub/run.sh": "one\ntwo\n", ".dot": "dot\n", ".github/ci.yml": "\n"}
		repo, server := gittest.Init(t), gittest.NewServer(t)
		commit := repo.Commit("First", content)
		repo.Git("tag", "v1.0.0")
		server.Add("acme/lib", repo)
		git := "git::" + server.URL + "/acme/lib.git"
		w.Registry.PublishModule(registrytest.Module{Source: "acme/zip/aws", Version: "1.0.0", Files: content})
		w.Registry.PublishModule(registrytest.Module{Source: "acme/git/aws", Version: "1.0.0", Location: git + "?ref=v1.0.0"})
		w.PublishModule("acme/outer/aws", "1.0.0", testkit.Call("inner", git+"?ref="+commit), "")
		calls := map[string]string{
			"zip": "acme/zip/aws", "zip_again": "acme/zip/aws//sub", "registry_git": "acme/git/aws", "outer": "acme/outer/aws",
			"tag": git + "?ref=v1.0.0", "tag_again": git + "//sub?ref=v1.0.0", "shallow": git + "?ref=v1.0.0&depth=1",
			"branch": git + "?ref=main", "branch_again": git + "?ref=main", "shallow_branch": git + "?ref=main&depth=1",
		}
		main := testkit.Root()
		for name, source := range calls {
			main += testkit.Call(name, source)
		}
		for _, autocrlf := range []string{"false", "true"} {
			user := w.InFolder(t, files{"app/main.tf": main, "app/tests/a.tftest.hcl": "run \"setup\" {\n  module {\n    source = \"acme/zip/aws\"\n  }\n}\n", ".lock-guard.hcl": "engine = \"" + string(w.engine) + "\"\nrules = { unpinned-module = \"off\" }\n"})
			user.JSON("fix", "--lock-modules").Is(0)
			maps.Copy(user.Env, map[string]string{"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.autocrlf", "GIT_CONFIG_VALUE_0": autocrlf})
			user.Engine(w.engine).Must(t, user.Path("app"), "get")
			if converted := strings.Contains(user.Read("app/.terraform/modules/tag/sub/run.sh"), "\r"); converted != (autocrlf == "true") {
				t.Fatalf("with core.autocrlf %s, line ends were converted: %t", autocrlf, converted)
			}
			user.ForgetCache()
			user.JSON("check", "--installed").Is(0).IsComplete(true)
			for _, call := range []string{"zip", "zip_again", "registry_git", "outer.inner", "tag", "tag_again", "shallow", "test.tests.a.setup"} {
				name := "app/.terraform/modules/" + call + "/sub/run.sh"
				before := user.Read(name)
				if err := os.WriteFile(user.Path(name), []byte(strings.Replace(before, "two", "twO", 1)), 0o644); err != nil {
					t.Fatal(err)
				}
				if report := user.JSON("check", "--installed"); report.Code != 1 || len(report.Findings) != 1 || report.Findings[0].Rule != "changed-module" {
					t.Errorf("one changed byte in %s gives exit %d: %v", name, report.Code, report.Findings)
				}
				user.Write(files{name: before})
			}
		}
	})
}

func TestWhatTheEnginesLoadFromADotFolderOrASubdirectoryIsLocked(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		repo, server := gittest.Init(t), gittest.NewServer(t)
		repo.Commit("First", files{"main.tf": testkit.Call("impl", "./.impl"), ".impl/main.tf": "# one\n", "linked.tf": "-> .real", ".real": "# one\n"})
		repo.Git("tag", "v1.0.0")
		server.Add("acme/lib", repo)
		git := "git::" + server.URL + "/acme/lib.git"
		publish := func(subdir string) {
			w.Registry.PublishModule(registrytest.Module{Source: "acme/parts/aws", Version: "1.0.0", Subdir: subdir, Files: files{
				"top/a/main.tf": "\n", "top/a/sub/main.tf": "\n", "top/b/main.tf": "\n", "top/b/sub/main.tf": "\n", ".unused/main.tf": "\n",
			}})
		}
		publish("top/a")
		// One of the two calls of parts gets a copy without dot files.
		user := w.InFolder(t, files{
			"app/main.tf": testkit.Root() + testkit.Call("a", git+"?ref=v1.0.0") +
				testkit.CallVersion("c", "acme/parts/aws", "1.0.0") + testkit.CallVersion("d", "acme/parts/aws//sub", "1.0.0"),
			".lock-guard.hcl": "engine = \"" + string(w.engine) + "\"\n",
		})
		user.JSON("fix", "--lock-modules").Is(0)
		user.Engine(w.engine).Must(t, user.Path("app"), "get")
		user.JSON("check", "--installed").Is(0).IsComplete(true)
		for _, name := range []string{"app/.terraform/modules/a/.impl/main.tf", "app/.terraform/modules/a/.real"} {
			user.Write(files{name: "# two\n"})
			user.JSON("check", "--installed").Is(1, "error changed-module app/main.tf:8")
			user.Write(files{name: "# one\n"})
		}

		publish("top/b")
		user.Remove("app/.terraform")
		user.Engine(w.engine).Must(t, user.Path("app"), "get")
		moved := []string{"error changed-module app/main.tf:11", "error changed-module app/main.tf:15"}
		user.JSON("check", "--installed").Is(1, moved...)
		user.JSON("check").Is(1, moved...)
	})
}
