package treefs_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/repo/treefs"
)

func link(target string) treefs.Item {
	item := treefs.FileItem([]byte(target))
	item.Mode = fs.ModeSymlink | 0o777
	return item
}

func TestIndex(t *testing.T) {
	index := treefs.NewIndex()
	index.Add("b/c/file", treefs.FileItem([]byte("first")))
	index.Add("b/c/file", treefs.FileItem([]byte("second")))
	index.Add("a", link("b/c"))
	index.Add("empty", treefs.FolderItem(nil))
	for _, name := range []string{"", ".", "/abs", "../up", "b", "a/below", "b/c/file/below", ".git/config", "b/.GIT./x", "GIT~1/x", strings.Repeat("d/", 3000) + "x"} {
		if index.Add(name, treefs.FileItem(nil)) {
			t.Errorf("%.20q was added", name)
		}
	}
	files := treefs.New(index)
	if err := fstest.TestFS(files, "b/c/file", "empty"); err != nil {
		t.Error(err)
	}
	if content, err := files.ReadFile("a/file"); string(content) != "second" {
		t.Errorf("got %q, %v", content, err)
	}
}

func FuzzLinks(f *testing.F) {
	f.Add("d/e", "../one/../two", "one/../file")
	f.Add("two", "../one", "one/x")
	f.Add("..", "/file", "d/two")
	f.Add(".git", "../one/config", "d/two")
	f.Fuzz(func(t *testing.T, one, two, name string) {
		index := treefs.NewIndex()
		index.Add("d/e/file", treefs.FileItem([]byte("content")))
		index.Add("one", link(one))
		index.Add("d/two", link(two))
		content, err := treefs.New(index).ReadFile(name)
		if failure := (*fs.PathError)(nil); string(content) != "content" && (!errors.As(err, &failure) || failure.Path != name) {
			t.Errorf("got %q, %v", content, err)
		}
	})
}
