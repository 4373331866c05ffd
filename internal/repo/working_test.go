package repo_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const lock = ".terraform.lock.hcl"

type files = map[string]string

func open(t *testing.T, dir string) *repo.Repo {
	t.Helper()
	return openWith(t, dir, gittest.Env(t))
}

func openWith(t *testing.T, dir string, env map[string]string) *repo.Repo {
	t.Helper()
	opened, err := repo.Open(t.Context(), dir, env)
	must(t, err)
	t.Cleanup(func() { must(t, opened.Close()) })
	return opened
}

func working(t *testing.T, opened *repo.Repo) *repo.Snapshot {
	t.Helper()
	snapshot, err := opened.Working(t.Context())
	must(t, err)
	return snapshot
}

func commit(t *testing.T, opened *repo.Repo, id string) *repo.Snapshot {
	t.Helper()
	snapshot, err := opened.Commit(t.Context(), repo.CommitID(id))
	must(t, err)
	return snapshot
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantError(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got error %v, want %v", what, got, want)
	}
}

func wantFile(t *testing.T, fsys fs.FS, name, want string) {
	t.Helper()
	content, err := fs.ReadFile(fsys, name)
	must(t, err)
	equal(t, name, string(content), want)
}

func TestOpenFindsTheTop(t *testing.T) {
	source := gittest.Init(t)
	source.Commit("first", files{"a/b/main.tf": ""})
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(source.Path("a"), link))
	for _, start := range []string{source.Dir, source.Path("a/b"), source.Path("a/b/main.tf"), link} {
		opened := open(t, start)
		equal(t, "top from "+start, opened.Top(), source.Dir)
		equal(t, "in git", opened.InGit(), true)
	}

	linked := gittest.At(t, t.TempDir())
	source.Git("worktree", "add", "--quiet", "--detach", linked.Dir)
	opened := open(t, linked.Path("a"))
	equal(t, "top of a linked working tree", opened.Top(), linked.Dir)
	equal(t, "its commit's files", commit(t, opened, source.Git("rev-parse", "HEAD")).Files(), []string{"a/b/main.tf"})

	_, err := repo.Open(t.Context(), source.Path("absent"), gittest.Env(t))
	wantError(t, "an absent folder", err, fs.ErrNotExist)
}

func TestOutsideGit(t *testing.T) {
	plain, withoutProgram, broken := gittest.At(t, t.TempDir()), gittest.Init(t), gittest.At(t, t.TempDir())
	broken.Write(files{".git": "gitdir: /not/mounted\n"})
	for dir, env := range map[*gittest.Repo]map[string]string{plain: gittest.Env(t), broken: gittest.Env(t), withoutProgram: {"PATH": t.TempDir()}} {
		dir.Write(files{"a/main.tf": "a", "a/.terraform/modules/x/main.tf": "", ".gitignore": "*\n"})
		dir.Symlink("loop", ".")
		opened := openWith(t, dir.Dir, env)
		equal(t, "in git", opened.InGit(), false)
		snapshot := working(t, opened)
		equal(t, "files", snapshot.Files(), []string{".gitignore", "a/main.tf", "loop"})
		wantFile(t, snapshot, "loop/loop/a/main.tf", "a")
		rules, err := snapshot.Ignored(t.Context(), []string{"a/" + lock})
		must(t, err)
		equal(t, "ignored", len(rules), 0)
		_, err = opened.Resolve(t.Context(), "HEAD")
		why := "this is not a git repository"
		if dir == withoutProgram {
			why = "git is not on PATH"
		}
		equal(t, "resolve", fmt.Sprint(err), why)
	}
}

func TestFiles(t *testing.T) {
	source := gittest.Init(t)
	source.Commit("first", files{
		".gitignore": "*.lock.hcl\nbuild/\n", "a/main.tf": "", "gone.tf": "", "env [1]/café.tf": "", ":colon/x.tf": "",
		"a/.terraform/modules/m/main.tf": "committed by mistake",
	})
	source.Remove("gone.tf")
	source.Write(files{
		"a/" + lock: "ignored", "new/main.tf": "", "build/main.tf": "built", "build/" + lock: "",
		"new/.terragrunt-cache/x/main.tf": "", "a/.terraform.lock.hcl.lock-guard-X.tmp": "", "nested/main.tf": "",
	})
	gittest.At(t, source.Path("nested")).Git("init", "--quiet")

	snapshot := working(t, open(t, source.Dir))
	equal(t, "files", snapshot.Files(), []string{".gitignore", ":colon/x.tf", "a/" + lock, "a/main.tf", "env [1]/café.tf", "new/main.tf"})
	for name, want := range map[string]bool{"a/main.tf": true, "a/" + lock: false, "new/main.tf": false} {
		equal(t, name+" tracked", snapshot.Tracked(name), want)
	}
	wantFile(t, snapshot, "build/main.tf", "built")
}

func TestConflictedFileIsListedOnce(t *testing.T) {
	source := gittest.Init(t)
	source.Commit("base", files{lock: "base\n"})
	source.Git("checkout", "--quiet", "-b", "side")
	source.Commit("side", files{lock: "side\n"})
	source.Git("checkout", "--quiet", "main")
	ours := source.Commit("main", files{lock: "main\n"})
	if source.Command("merge", "side").Run() == nil {
		t.Fatal("the merge has no conflict")
	}
	opened := open(t, source.Dir)
	equal(t, "files", working(t, opened).Files(), []string{lock})
	equal(t, "changed", changed(t, opened, commit(t, opened, ours), working(t, opened)), []string{lock})
}

func TestSnapshotsAreFileSystems(t *testing.T) {
	source := gittest.Init(t)
	source.Symlink("b/link.tf", "../a/main.tf")
	source.Symlink("b/folder", "../a/deep")
	id := source.Commit("first", files{"a/main.tf": "main", "a/deep/x.tf": "x", "a-b.tf": "", "empty": ""})
	opened := open(t, source.Dir)
	for _, snapshot := range []*repo.Snapshot{working(t, opened), commit(t, opened, id)} {
		must(t, fstest.TestFS(snapshot, "a/main.tf", "a/deep/x.tf", "b/link.tf", "a-b.tf"))
		wantFile(t, snapshot, "b/link.tf", "main")
		wantFile(t, snapshot, "b/folder/x.tf", "x")
		resolved, err := treefs.Resolve(snapshot, "b/folder/../main.tf")
		must(t, err)
		equal(t, "resolved", resolved, "a/main.tf")
		_, err = snapshot.Stat("a/main.tf/x")
		wantError(t, "below a file", err, fs.ErrNotExist)
	}
}

func TestNothingOutsideIsRead(t *testing.T) {
	outside := gittest.At(t, t.TempDir())
	outside.Write(files{"secret": "secret"})
	source := gittest.Init(t)
	relative, err := filepath.Rel(source.Dir, outside.Dir)
	must(t, err)
	for name, target := range map[string]string{"abs": outside.Path("secret"), "rel": relative, "git": ".git", "config": ".git/config", "loop": "loop"} {
		source.Symlink(name, target)
	}
	id := source.Commit("links", nil)
	opened := open(t, source.Dir)
	for _, snapshot := range []*repo.Snapshot{working(t, opened), commit(t, opened, id)} {
		for name, want := range map[string]error{
			"abs": treefs.ErrOutside, "rel/secret": treefs.ErrOutside, "loop": treefs.ErrLoop, relative + "/secret": fs.ErrInvalid,
			".git/config": fs.ErrNotExist, ".GIT/config": fs.ErrNotExist, "git/config": fs.ErrNotExist, "config": fs.ErrNotExist,
		} {
			_, err := snapshot.ReadFile(name)
			wantError(t, name, err, want)
		}
		entries, err := snapshot.ReadDir(".")
		must(t, err)
		equal(t, "entries beside .git", len(entries), 5)
	}
}

func TestAbsoluteLinkInsideTheTop(t *testing.T) {
	source := gittest.Init(t)
	source.Write(files{"shared/versions.tf": "shared"})
	alias := filepath.Join(t.TempDir(), "alias")
	must(t, os.Symlink(source.Dir, alias))
	source.Symlink("env/a.tf", source.Path("shared/versions.tf"))
	source.Symlink("env/b.tf", filepath.Join(alias, "shared", "versions.tf"))
	snapshot := working(t, open(t, source.Dir))
	for _, name := range []string{"env/a.tf", "env/b.tf"} {
		target, err := snapshot.ReadLink(name)
		must(t, err)
		equal(t, "target", target, "../shared/versions.tf")
		wantFile(t, snapshot, name, "shared")
	}
}

func TestSubmodules(t *testing.T) {
	library := gittest.Init(t)
	library.Commit("one", files{"net/main.tf": "one"})
	source := gittest.Init(t)
	source.Git("submodule", "--quiet", "add", library.URL(), "vendor/lib")
	first := source.Commit("first", files{"main.tf": ""})
	gittest.At(t, source.Path("vendor/lib")).Commit("two", files{"net/main.tf": "two"})

	opened := open(t, source.Dir)
	base, head := commit(t, opened, first), working(t, opened)
	equal(t, "files", head.Files(), []string{".gitmodules", "main.tf"})
	equal(t, "commit's files", base.Files(), head.Files())
	wantFile(t, base, "vendor/lib/net/main.tf", "one")
	wantFile(t, head, "vendor/lib/net/main.tf", "two")
	equal(t, "changed", changed(t, opened, base, head), []string{"vendor/lib", "vendor/lib/net/main.tf"})

	bare := open(t, source.Clone().Dir)
	for _, snapshot := range []*repo.Snapshot{working(t, bare), commit(t, bare, first)} {
		_, err := snapshot.ReadDir("vendor/lib")
		wantError(t, "listing", err, repo.ErrSubmoduleAbsent)
		_, err = treefs.Resolve(snapshot, "vendor/lib/net")
		wantError(t, "resolving", err, repo.ErrSubmoduleAbsent)
	}
}

func TestSparseCheckout(t *testing.T) {
	source := gittest.Init(t)
	id := source.Commit("first", files{"envs/a/main.tf": "", "modules/net/main.tf": ""})
	for _, index := range []string{"--no-sparse-index", "--sparse-index"} {
		clone := source.Clone()
		clone.Git("sparse-checkout", "set", "--cone", index, "envs")
		opened := open(t, clone.Dir)
		snapshot := working(t, opened)
		equal(t, "files", snapshot.Files(), []string{"envs/a/main.tf"})
		_, err := snapshot.ReadDir("modules/net")
		wantError(t, "a folder left out", err, treefs.ErrOutsideSparse)
		_, err = snapshot.ReadDir("absent")
		wantError(t, "an absent folder", err, fs.ErrNotExist)
		equal(t, "changed", changed(t, opened, commit(t, opened, id), snapshot), nil)
	}
}

func TestTracksFilesIn(t *testing.T) {
	elsewhere := t.TempDir()
	other := gittest.Init(t)
	other.Commit("first", files{"cache/x": ""})
	source := gittest.Init(t)
	source.Symlink("planted", elsewhere)
	source.Commit("first", files{"cache/entry": "", "c[a]che2/entry": ""})
	source.Write(files{"untracked/entry": ""})
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(source.Path("cache"), link))
	opened := open(t, source.Dir)
	for dir, want := range map[string]bool{
		source.Path("cache"): true, source.Dir: true, link: true, source.Path("c[a]che2"): true,
		source.Path("planted/below"): true, other.Path("cache"): true,
		source.Path("untracked"): false, source.Path("absent/below"): false, source.Path("cach?"): false, elsewhere: false,
	} {
		got, err := opened.TracksFilesIn(t.Context(), dir)
		must(t, err)
		equal(t, dir, got, want)
	}
}
