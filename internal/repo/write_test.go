package repo_test

import (
	"os"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func names(t *testing.T, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestWrite(t *testing.T) {
	source := gittest.Init(t)
	source.Write(files{"a/" + lock: "old", "a/" + lock + ".lock-guard-KILLED.tmp": "ol", "a/.main.tf.lock-guard-KILLED.tmp": "", "a/mine.tmp": "", "b/" + lock: ""})
	opened := open(t, source.Dir)
	must(t, opened.Write("a/"+lock, []byte("old"), []byte("new")))
	must(t, opened.Write("b/"+lock, []byte{}, []byte("filled")))
	must(t, opened.Write(lock, nil, []byte("made")))
	for name, want := range (files{"a/" + lock: "new", "b/" + lock: "filled", lock: "made"}) {
		equal(t, name, source.Read(name), want)
	}
	equal(t, "what is left", names(t, source.Path("a")), []string{lock, "mine.tmp"})
}

func TestWriteIsRefused(t *testing.T) {
	outside := gittest.At(t, t.TempDir())
	outside.Write(files{"file": "old"})
	source := gittest.Init(t)
	source.Write(files{"a/file": "old", "a/empty": ""})
	source.Symlink("out", outside.Dir)
	source.Symlink("in", "a")
	source.Symlink("link", "a/file")
	source.Symlink("dangling", outside.Path("new"))
	opened := open(t, source.Dir)
	before, beforeOutside := fingerprint(t, source.Dir), fingerprint(t, outside.Dir)
	old := []byte("old")
	for _, c := range []struct {
		name   string
		before []byte
		want   error
	}{
		{"a/file", []byte("odd"), repo.ErrChanged},
		{"a/file", nil, repo.ErrChanged},
		{"a/empty", nil, repo.ErrChanged},
		{"a/absent", old, repo.ErrChanged},
		{"absent/file", nil, repo.ErrChanged},
		{"out/file", old, repo.ErrUnsafePath},
		{"in/file", old, repo.ErrUnsafePath},
		{"link", old, repo.ErrUnsafePath},
		{"dangling", nil, repo.ErrUnsafePath},
		{"a", old, repo.ErrUnsafePath},
		{"../file", nil, repo.ErrUnsafePath},
		{outside.Path("file"), old, repo.ErrUnsafePath},
		{".git/file", nil, repo.ErrUnsafePath},
		{"a/.Git", nil, repo.ErrUnsafePath},
	} {
		wantError(t, c.name, opened.Write(c.name, c.before, []byte("new")), c.want)
	}
	equal(t, "the repository", fingerprint(t, source.Dir), before)
	equal(t, "the other folder", fingerprint(t, outside.Dir), beforeOutside)
}
