package repo_test

import (
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit/gittest"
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
