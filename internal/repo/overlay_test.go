package repo_test

import (
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func with(snapshot *repo.Snapshot, texts files) *repo.Snapshot {
	contents := map[string][]byte{}
	for name, text := range texts {
		contents[name] = []byte(text)
	}
	return snapshot.With(contents)
}

func TestWithReplacesAndAddsFiles(t *testing.T) {
	source := gittest.Init(t)
	source.Symlink("b/link.tf", "../a/main.tf")
	first := source.Commit("first", files{".gitignore": "*.secret\n", "a/main.tf": "old", "a/undone.tf": "old", "b/kept.tf": "old"})
	second := source.Commit("second", files{"a/undone.tf": "new", "b/kept.tf": "new"})
	opened := open(t, source.Dir)
	base := commit(t, opened, first)
	for name, below := range map[string]*repo.Snapshot{"a commit": commit(t, opened, second), "the working tree": working(t, opened)} {
		t.Run(name, func(t *testing.T) {
			listed := slices.Clone(below.Files())
			head := with(with(below, files{"a/main.tf": "new", "a/" + lock: "added"}), files{"a/undone.tf": "old", "b/x.secret": "added"})
			wantFile(t, head, "a/main.tf", "new")
			wantFile(t, head, "b/link.tf", "new")
			wantFile(t, below, "a/main.tf", "old")
			want := []string{".gitignore", "a/" + lock, "a/main.tf", "a/undone.tf", "b/kept.tf", "b/link.tf", "b/x.secret"}
			equal(t, "files", head.Files(), want)
			equal(t, "files below", below.Files(), listed)
			must(t, fstest.TestFS(head, want...))
			equal(t, "tracked above and below", []bool{head.Tracked("a/" + lock), below.Tracked("a/" + lock)}, []bool{true, false})
			equal(t, "private", head.IsPrivate("b/x.secret"), false)

			for _, sides := range [][2]*repo.Snapshot{{base, head}, {head, base}} {
				changed, err := opened.Changed(t.Context(), sides[0], sides[1])
				must(t, err)
				equal(t, "changed", changed, []string{"a/" + lock, "a/main.tf", "b/kept.tf", "b/x.secret"})
			}

			ignored := func(snapshot *repo.Snapshot) []string {
				rules, err := snapshot.Ignored(t.Context(), []string{"a/" + lock, "b/x.secret"})
				must(t, err)
				return slices.Sorted(maps.Keys(rules))
			}
			equal(t, "ignored", ignored(head), []string{"b/x.secret"})
			reruled := with(head, files{".gitignore": lock + "\n"})
			equal(t, "ignored by new rules", ignored(with(reruled, files{"a/main.tf": "newer"})), []string{"a/" + lock})
			must(t, head.Err())
		})
	}
}

func TestWithLeavesAnIgnoredFileIgnored(t *testing.T) {
	source := gittest.Init(t)
	first := source.Commit("first", files{".gitignore": lock + "\n", "main.tf": ""})
	source.Write(files{lock: "old"})
	opened := open(t, source.Dir)
	head := with(working(t, opened), files{lock: "new"})
	wantFile(t, head, lock, "new")
	equal(t, "tracked and private", []bool{head.Tracked(lock), head.IsPrivate(lock)}, []bool{false, true})
	changed, err := opened.Changed(t.Context(), commit(t, opened, first), head)
	must(t, err)
	equal(t, "changed", changed, nil)
}

func TestWithFailsWithTheCommitBelow(t *testing.T) {
	source := gittest.Init(t)
	first := source.Commit("first", files{"main.tf": "old"})
	opened := open(t, source.Dir)
	head := with(commit(t, opened, first), files{lock: "added"})
	must(t, opened.Close())
	if _, err := head.ReadFile("main.tf"); err == nil || head.Err() == nil {
		t.Errorf("after Close, a read gives %v and Err %v", err, head.Err())
	}
}
