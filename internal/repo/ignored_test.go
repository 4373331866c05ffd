package repo_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/verbose"
)

func TestIgnored(t *testing.T) {
	source := gittest.Init(t)
	source.Commit("locks", files{"tracked/" + lock: ""})
	source.Symlink("link", "nested")
	source.Symlink("outside", t.TempDir())
	id := source.Commit("rules", files{
		".gitignore":         "# locks\n/:odd/*.hcl\nbuild/\n/kept/*.hcl\n!/kept/" + lock + "\n",
		"nested/.gitignore":  "\r\n*.terraform.lock.*\r\n",
		"tracked/.gitignore": "*.lock.hcl",
	})
	source.Write(files{".git/info/exclude": "mine/\n"})
	env := gittest.Env(t)
	home := gittest.At(t, env["HOME"])
	env["HOME"] = home.Dir
	home.Write(files{".gitconfig": "[core]\nexcludesFile = ~/.gitignore\n", ".gitignore": "global/\n"})

	nested := repo.IgnoreRule{File: "nested/.gitignore", Line: 2, Pattern: "*.terraform.lock.*"}
	want := map[string]repo.IgnoreRule{
		":odd/" + lock:         {File: ".gitignore", Line: 2, Pattern: "/:odd/*.hcl"},
		"build/absent/" + lock: {File: ".gitignore", Line: 3, Pattern: "build/"},
		"nested/[é] x/" + lock: nested,
		"link/absent/" + lock:  nested,
		"tracked/" + lock:      {File: "tracked/.gitignore", Line: 1, Pattern: "*.lock.hcl"},
		"mine/" + lock:         {File: ".git/info/exclude", Line: 1, Pattern: "mine/", Personal: true},
		"global/" + lock:       {File: filepath.ToSlash(home.Path(".gitignore")), Line: 1, Pattern: "global/", Personal: true},
	}
	paths := []string{lock, "kept/" + lock, "outside/" + lock, "../" + lock}
	for name := range want {
		paths = append(paths, name)
	}
	opened := openWith(t, source.Dir, env)
	got, err := working(t, opened).Ignored(t.Context(), paths)
	must(t, err)
	equal(t, "in the working tree", got, want)

	source.Remove("nested")
	source.Write(files{".gitignore": "*\n"})
	got, err = commit(t, opened, id).Ignored(t.Context(), paths)
	must(t, err)
	equal(t, "in the commit", got, want)

	got, err = commit(t, opened, id).Ignored(t.Context(), []string{lock})
	must(t, err)
	equal(t, "with none ignored", len(got), 0)
}

func TestOneGitAnswersEveryQuestionAboutIgnoredPaths(t *testing.T) {
	source := gittest.Init(t)
	id := source.Commit("rules", files{"a/.gitignore": "built/\n", "b/.gitignore": "made/\n"})
	var log strings.Builder
	ctx := verbose.To(t.Context(), &log)
	opened := open(t, source.Dir)
	for _, snapshot := range []*repo.Snapshot{working(t, opened), commit(t, opened, id)} {
		for name, want := range map[string]int{"a/built/main.tf": 1, "a/made/main.tf": 0, "b/made/main.tf": 1, "main.tf": 0} {
			got, err := snapshot.Ignored(ctx, []string{name})
			must(t, err)
			equal(t, name, len(got), want)
		}
		// These fill both pipes.
		many := make([]string, 5000)
		for i := range many {
			many[i] = fmt.Sprintf("a/built/%d.tf", i)
		}
		got, err := snapshot.Ignored(ctx, many)
		must(t, err)
		equal(t, "ignored among many", len(got), len(many))
	}
	must(t, opened.Close())
	equal(t, "calls of git", strings.Count(log.String(), "check-ignore"), 2)
}
