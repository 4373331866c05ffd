package cli_test

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const sumFile = ".lock-guard.sum"

// hookWorld has a commit with a sound root "prod", and two with old debt: "bare" has no lock, and "mac" lacks platforms.
func hookWorld(t *testing.T) *world {
	w := newWorld(t)
	release := w.Widget(four...)
	w.WidgetRoot("mac", release.Hashes("darwin_arm64")...)
	w.Commit("Base", files{"bare/main.tf": root("acme/widget", "~> 2.4"), "README.md": ""})
	return w
}

// preCommit returns a world whose runs are those of `pre-commit run`, with more variables given as names and values.
func preCommit(w *world, variables ...string) *world {
	hook := w.In(w.T, w.Repo)
	hook.Env["PRE_COMMIT"] = "1"
	for pair := range slices.Chunk(variables, 2) {
		hook.Env[pair[0]] = pair[1]
	}
	return hook
}

// passed returns the files that pre-commit would pass, of those that a git command lists.
func passed(w *world, gitArgs ...string) []string {
	names := strings.Split(w.Git(append(gitArgs, "-z")...), "\x00")
	matches := regexp.MustCompile(`\.(tf|hcl|sum)$`).MatchString
	return slices.DeleteFunc(names, func(name string) bool { return !matches(name) })
}

func stagedFiles(w *world) []string {
	return passed(w, "diff", "--staged", "--name-only", "--diff-filter=d")
}

// committing runs a hook as `git commit` does.
func committing(w *world, args ...string) testkit.Result {
	w.T.Helper()
	index := w.Git("rev-parse", "--git-path", "index")
	return preCommit(w, "GIT_INDEX_FILE", index).Run(append(args, stagedFiles(w)...)...)
}

func stage(w *world, changed files) {
	w.Write(changed)
	w.Git(append([]string{"--literal-pathspecs", "add", "--"}, slices.Sorted(maps.Keys(changed))...)...)
}

func exits(t *testing.T, result testkit.Result, code int, texts ...string) {
	t.Helper()
	if result.Code != code {
		t.Errorf("exit %d, want %d:\n%s", result.Code, code, result.Output)
	}
	contains(t, result.Stdout, texts...)
}

// follow runs the `git add` that a hook advises.
func follow(w *world, result testkit.Result) {
	w.T.Helper()
	advice := regexp.MustCompile("`(git add [^`]+)`").FindStringSubmatch(result.Stdout)
	if advice == nil {
		w.T.Fatalf("no git add is advised:\n%s", result.Output)
	}
	shell := exec.CommandContext(w.T.Context(), "sh", "-c", advice[1])
	shell.Dir, shell.Env = w.Dir, w.Command().Env
	if output, err := shell.CombinedOutput(); err != nil {
		w.T.Fatalf("%s: %v\n%s", advice[1], err, output)
	}
}

func eachHook(t *testing.T, cases map[string]func(*world), test func(w *world, command string)) {
	t.Parallel()
	for name, prepare := range cases {
		for _, command := range []string{"check", "fix"} {
			t.Run(name+", "+command, func(t *testing.T) {
				w := hookWorld(t)
				prepare(w)
				test(w, command)
			})
		}
	}
}

func lockModules(w *world) {
	w.PublishModule("acme/net/aws", "1.0.0", "", "")
	w.Commit("Call a module", files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	w.JSON("fix", "--lock-modules", "prod").Changed(sumFile)
}

func TestAHookAsksForTheFileThatACommitLacks(t *testing.T) {
	newRoot := func(dir, mainTF string) func(*world) {
		return func(w *world) {
			stage(w, files{dir + "/main.tf": mainTF})
			w.Write(files{dir + "/" + lock: w.Read("prod/" + lock)})
		}
	}
	widget := root("acme/widget", "~> 2.4")
	eachHook(t, map[string]func(*world){
		"git rm --cached":               func(w *world) { w.Git("rm", "--cached", "prod/"+lock) },
		"a new root":                    newRoot("test", widget),
		"a new root without a backend":  newRoot("test", child("acme/widget", "~> 2.4")+"provider \"widget\" {\n  region = \"a\"\n}\nresource \"widget_thing\" \"a\" {}\n"),
		"an old root":                   newRoot("bare", widget+"\n"),
		"a name that a shell would run": newRoot("it's $(here)", widget),
		"a name like a flag":            newRoot("-x", widget),
		"a name like a pathspec":        newRoot(":x", widget),
		"a repair that is not staged": func(w *world) {
			sound := w.Read("prod/" + lock)
			stage(w, files{"prod/" + lock: w.Read("mac/" + lock)})
			w.Write(files{"prod/" + lock: sound})
		},
		"an untracked module": func(w *world) {
			stage(w, files{"prod/net.tf": call("net", "../modules/net")})
			w.Write(files{"modules/net/main.tf": ""})
		},
		"an untracked sum file": func(w *world) {
			lockModules(w)
			stage(w, files{"prod/outputs.tf": ""})
		},
		"git rm --cached of the sum file": func(w *world) {
			lockModules(w)
			w.Commit("Lock the modules", nil)
			w.Git("rm", "--cached", sumFile)
		},
		"a first commit": func(w *world) {
			w.Git("checkout", "--quiet", "--orphan", "fresh")
			w.Git("rm", "-rf", "--quiet", "--cached", "bare", "mac", "prod/"+lock)
		},
		"a linked working tree": func(w *world) {
			linked := gittest.At(w.T, w.T.TempDir())
			w.Git("worktree", "add", "--quiet", linked.Dir)
			w.Repo = linked
			w.Git("rm", "--cached", "prod/"+lock)
		},
	}, func(w *world, command string) {
		// A file such as -x/main.tf would be taken for a flag.
		refused := committing(w, command, "--")
		exits(w.T, refused, 1)
		follow(w, refused)
		exits(w.T, committing(w, command, "--"), 0)
	})
}

func TestAHookAsksForWhatFixRepairs(t *testing.T) {
	eachHook(t, map[string]func(*world){
		"git rm":          func(w *world) { w.Git("rm", "--quiet", "prod/"+lock) },
		"a renamed lock":  func(w *world) { w.Git("mv", "prod/"+lock, "prod/lock.bak") },
		"a new root":      func(w *world) { stage(w, files{"test/main.tf": root("acme/widget", "~> 2.4")}) },
		"a lost platform": func(w *world) { stage(w, files{"prod/" + lock: w.Read("mac/" + lock)}) },
		"a raised floor": func(w *world) {
			w.Publish("acme/widget", "3.0.0")
			stage(w, files{"mac/main.tf": root("acme/widget", "~> 3.0")})
		},
		"converted endings": func(w *world) {
			w.Git("config", "core.autocrlf", "true")
			stage(w, files{"prod/" + lock: strings.ReplaceAll(w.Read("mac/"+lock), "\n", "\r\n")})
		},
	}, func(w *world, command string) {
		refused := committing(w, command)
		exits(w.T, refused, 1)
		if command == "check" {
			contains(w.T, refused.Stdout, "`lock-guard fix --since HEAD`")
			exits(w.T, w.Run("fix", "--since", "HEAD"), 0)
		}
		follow(w, refused)
		exits(w.T, committing(w, command), 0)
		if left := w.Git("status", "--porcelain", "bare"); left != "" {
			w.T.Errorf("old debt was repaired: %s", left)
		}
	})
}

func TestOldDebtBlocksNoCommit(t *testing.T) {
	eachHook(t, map[string]func(*world){
		"a root without a lock":       func(w *world) { stage(w, files{"bare/outputs.tf": ""}) },
		"a root that lacks platforms": func(w *world) { stage(w, files{"mac/outputs.tf": ""}) },
		"a moved root":                func(w *world) { w.Git("mv", "mac", "apple") },
		"a removed root":              func(w *world) { w.Git("rm", "-r", "--quiet", "prod") },
		"a break that is not staged": func(w *world) {
			stage(w, files{"prod/outputs.tf": ""})
			w.Write(files{"prod/main.tf": root("acme/widget", "~> 9.0"), "prod/draft.tf": "locals {"})
			w.Remove("prod/" + lock)
		},
		"a sparse checkout": func(w *world) {
			w.Git("sparse-checkout", "set", "mac")
			stage(w, files{"mac/outputs.tf": ""})
		},
		"a module in a submodule": func(w *world) {
			library := gittest.Init(w.T)
			library.Commit("First", files{"main.tf": ""})
			w.Git("submodule", "add", "--quiet", library.URL(), "modules/net")
			stage(w, files{"mac/net.tf": call("net", "../modules/net")})
		},
		"a merge of the other branch's debt": func(w *world) {
			w.Git("checkout", "--quiet", "-b", "theirs")
			w.Commit("Debt", files{"theirs/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: w.Read("mac/" + lock)})
			w.Git("checkout", "--quiet", "main")
			w.Commit("Debt", files{"ours/main.tf": root("acme/widget", "~> 2.4")})
			w.Git("merge", "--quiet", "--no-commit", "theirs")
		},
	}, func(w *world, command string) {
		status := w.Git("status", "--porcelain")
		exits(w.T, committing(w, command), 0)
		if now := w.Git("status", "--porcelain"); now != status {
			w.T.Errorf("the status went from\n%s\nto\n%s", status, now)
		}
	})
}

func TestAnUnrelatedCommitAsksNoHost(t *testing.T) {
	eachHook(t, map[string]func(*world){
		"a page":         func(w *world) { stage(w, files{"prod/README.md": "new"}) },
		"only a message": func(*world) {},
		"untracked roots": func(w *world) {
			stage(w, files{"README.md": "new"})
			w.Write(files{"draft/main.tf": root("acme/widget", ""), "bare/" + lock: "", sumFile: ""})
		},
		"a remote stack": func(w *world) {
			w.Commit("Stack", files{"live/terragrunt.stack.hcl": "stack \"a\" {\n  source = \"tfr:///acme/stack/aws?version=1.0.0\"\n  path = \"a\"\n}\n"})
			stage(w, files{"README.md": "new"})
		},
		"no Terraform at all": func(w *world) {
			w.Repo = gittest.Init(w.T)
			w.Commit("First", files{"README.md": ""})
			stage(w, files{"README.md": "new", "docker-bake.hcl": ""})
		},
		"a first commit without Terraform": func(w *world) {
			w.Repo = gittest.Init(w.T)
			stage(w, files{"README.md": ""})
		},
	}, func(w *world, command string) {
		exits(w.T, committing(w, command), 0)
		w.Requested(0)
	})
}

func TestAHookSeesWhatPreCommitDoesNotName(t *testing.T) {
	eachHook(t, map[string]func(*world){
		"a deleted module": func(w *world) {
			w.Commit("Call", files{"prod/net.tf": call("net", "../modules/net"), "modules/net/main.tf": ""})
			w.Git("rm", "-r", "--quiet", "modules")
		},
		"a renamed module": func(w *world) {
			w.Commit("Call", files{"prod/net.tf": call("net", "../modules/net"), "modules/net/main.tf": ""})
			w.Git("mv", "modules/net", "modules/network")
		},
		"a merge that breaks what both sides had sound": func(w *world) {
			w.Commit("Module", files{"modules/net/main.tf": ""})
			w.Git("checkout", "--quiet", "-b", "theirs")
			w.Commit("Call", files{"prod/net.tf": call("net", "../modules/net")})
			w.Git("checkout", "--quiet", "main")
			w.Commit("Need more", files{"modules/net/main.tf": child("acme/widget", "< 2.0")})
			w.Git("merge", "--quiet", "--no-commit", "theirs")
		},
	}, func(w *world, command string) { exits(w.T, committing(w, command), 1, "error:") })
}

// For `git commit -a` and `git commit PATH`, git makes an index of its own.
func TestAHookJudgesTheIndexThatGitNames(t *testing.T) {
	w := hookWorld(t)
	index := w.Path(".git/next-index.lock")
	if err := os.WriteFile(index, []byte(w.Read(".git/index")), 0o644); err != nil {
		t.Fatal(err)
	}
	w.Git("rm", "--cached", "prod/"+lock)
	exits(t, preCommit(w, "GIT_INDEX_FILE", index).Run("check"), 0)

	if err := os.Rename(w.Path(".git/index"), index); err != nil {
		t.Fatal(err)
	}
	w.Git("reset", "--quiet")
	exits(t, preCommit(w, "GIT_INDEX_FILE", index).Run("check"), 1, "`git add prod/"+lock+"`")
}

func TestAHookJudgesARangeOfCommits(t *testing.T) {
	w := hookWorld(t)
	w.Git("checkout", "--quiet", "-b", "topic")
	w.Commit("Touch old debt", files{"bare/outputs.tf": ""})
	push := preCommit(w, "PRE_COMMIT_FROM_REF", "main", "PRE_COMMIT_TO_REF", "topic")
	exits(t, push.Run("check", "bare/outputs.tf"), 0)

	w.Git("rm", "--cached", "prod/"+lock)
	w.Git("commit", "--quiet", "-m", "Lose a lock")
	exits(t, push.Run("check", "bare/outputs.tf"), 1, "`git add prod/"+lock+"`")
	w.Remove("prod/" + lock)
	exits(t, push.Run("fix", "bare/outputs.tf"), 1, "created prod/"+lock, "`git add prod/"+lock+"`")

	// The end of the range is judged, and another branch's files are not written.
	w.Remove("prod/" + lock)
	w.Git("checkout", "--quiet", "main")
	w.Git("rm", "-r", "--quiet", "prod/"+lock)
	w.Git("commit", "--quiet", "-m", "Lose it here too")
	stage(w, files{"README.md": "new"})
	push.JSON("fix").Changed().Says("prod has no lock")
	exits(t, push.Run("fix"), 1)
}

func TestAHookThatIsNotAboutACommitChecksWhatItIsGiven(t *testing.T) {
	w := hookWorld(t)
	hook := preCommit(w)
	hook.JSON(append([]string{"check"}, passed(w, "ls-files")...)...).Checked("bare", "mac", "prod").Says("bare has no lock")
	hook.JSON("check").Checked("bare", "mac", "prod")

	stage(w, files{"prod/outputs.tf": ""})
	exits(t, hook.Run(append([]string{"check"}, passed(w, "ls-files")...)...), 1, "bare has no lock")
	exits(t, hook.Run("check", "bare/main.tf"), 1, "bare has no lock")
	exits(t, committing(w, "check", "--since", "none", "bare"), 1, "bare has no lock")
	// This is `pre-commit run`.
	hook.JSON("check", "prod/outputs.tf").Is(0).Checked("prod")
	w.Git("rm", "--cached", "prod/"+lock)
	exits(t, hook.Run("check", "prod/outputs.tf"), 1, "`git add prod/"+lock+"`")
	exits(t, w.Run("check", "prod/outputs.tf"), 0)

	// pre-commit does not notice a new file.
	exits(t, hook.Run("fix", "bare/main.tf"), 1, "`git add bare/"+lock+"`")
	exits(t, preCommit(w.In(t, gittest.Init(t))).Run("check"), 0)
}

func TestAllFilesChecksAllEvenIfAllAreStaged(t *testing.T) {
	w := hookWorld(t)
	w.Git("rm", "-r", "--quiet", "prod", "mac")
	w.Commit("Leave one root", nil)
	stage(w, files{"bare/main.tf": w.Read("bare/main.tf") + "\n"})
	exits(t, preCommit(w).Run("check", "bare/main.tf"), 1, "bare has no lock")
	exits(t, committing(w, "check"), 0)
}

func TestTheFixHookPinsOnlyWhatTheCommitBrings(t *testing.T) {
	w := hookWorld(t)
	unpinned := root("acme/widget", "")
	w.Commit("Debt", files{"prod/main.tf": unpinned})
	stage(w, files{"prod/outputs.tf": "", "test/main.tf": unpinned})
	exits(t, committing(w, "fix", "--pin"), 1, "`git add test/"+lock+" test/main.tf`")
	w.Holds("prod/main.tf", unpinned)
}

func TestAHookHeedsThePolicy(t *testing.T) {
	for _, settings := range []string{`fail-on = "never"`, `rules = { "missing-lock" = "off" }`} {
		t.Run(settings, func(t *testing.T) {
			w := hookWorld(t)
			w.Commit("Settings", files{".lock-guard.hcl": settings + "\n"})
			w.Git("rm", "--cached", "prod/"+lock)
			exits(t, committing(w, "check"), 0)
		})
	}
}

func TestAHookTakesNoFileForAFlag(t *testing.T) {
	w := hookWorld(t)
	w.Git("rm", "--quiet", testkit.LockOf("prod"))
	stage(w, files{"-h": "", "-x.tf.hcl": ""})
	exits(t, committing(w, "check", "--offline", "-h"), 1, "prod has no lock")
}

func TestAHooksGitAddRunsWhereTheUserCommits(t *testing.T) {
	w := hookWorld(t)
	w.Git("rm", "--quiet", "--cached", testkit.LockOf("prod"))
	hook := preCommit(w, "GIT_INDEX_FILE", w.Git("rev-parse", "--git-path", "index"), "GIT_PREFIX", "mac/")
	exits(t, hook.Run("check"), 1, "`git add ../prod/"+lock+"`")
}
