package sumfile_test

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/tf/sumfile"
)

func opener(content io.Reader) sumfile.Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
}

func FuzzSumIsHash1WithLF(f *testing.F) {
	for _, text := range []string{"", "a\r\nb\r\n", "\r", "\r\r\n\n", "a\rb", strings.Repeat("a", 32<<10-1) + "\r\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := dirhash.Hash1([]string{"a", "b/c"}, func(string) (io.ReadCloser, error) {
			return opener(strings.NewReader(strings.ReplaceAll(text, "\r\n", "\n")))()
		})
		got, gotErr := sumfile.Files{"a": opener(strings.NewReader(text)), "b/c": opener(iotest.OneByteReader(strings.NewReader(text)))}.Content()
		if string(got.Sum) != want || errors.Join(err, gotErr) != nil {
			t.Errorf("got %s (%v), want %s (%v)", got, gotErr, want, err)
		}
	})
}

func TestWhatASumCovers(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
	}
	base := fstest.MapFS{
		"main.tf": {Data: []byte("a\n")}, "sub/run.sh": {Data: []byte("b")}, "link": link("sub"), "linked.tf": link(".real"),
		"reads.tf": {Data: []byte(`locals { a = file("${path.module}/.scripts/a.sh") }`)}, ".impl/main.tf": {},
		"chain.tf": link("sub/next"), "sub/next": link("../.near"), ".near": link(".far"), "folder": link(".folder"), "run.sh": link(".run"),
		"text.tf": link("text.txt"), "text.txt": {Data: []byte("a = file(\".other\")\n")},
		"dot.tf": link(".code"), ".code": {Data: []byte("a = file(\".data\")\n")}, "README.md": {Data: []byte("See .github/ci.yml\n")},
	}
	want, err := sumfile.ContentOf(base)
	if err != nil {
		t.Fatal(err)
	}
	for what, c := range map[string]struct {
		change fstest.MapFS
		same   bool
	}{
		"dot files":                     {fstest.MapFS{".a": {}, "sub/.b": {}, ".git/c": {}, "sub/.d/e": {}}, true},
		"dot files beside code":         {fstest.MapFS{".impl/.gitignore": {}, ".tflint.hcl": {}, ".hidden.tf": {}, ".git/main.tf": {}, ".impl/.git": {}}, true},
		"code in a dot folder":          {fstest.MapFS{".impl/main.tf": {Data: []byte("a")}}, false},
		"a script beside that":          {fstest.MapFS{".impl/run.sh": {}}, false},
		"a new dot folder with code":    {fstest.MapFS{"sub/.d/e/main.tofu.json": {}}, false},
		"a dot file that is named":      {fstest.MapFS{".scripts/b.sh": {}}, false},
		"a link's dot file":             {fstest.MapFS{".real": {}}, false},
		"a link to a link's dot file":   {fstest.MapFS{".far": {}}, false},
		"a dot file in a linked folder": {fstest.MapFS{".folder/code": {}}, false},
		"a script's dot file":           {fstest.MapFS{".run": {}}, false},
		"what a dot file names":         {fstest.MapFS{".data": {}}, false},
		"what a link's file names":      {fstest.MapFS{".other": {}}, false},
		"what only prose names":         {fstest.MapFS{".github/ci.yml": {}}, true},
		"a lock":                        {fstest.MapFS{".terraform.lock.hcl": {}}, false},
		"an empty folder":               {fstest.MapFS{"empty": {Mode: fs.ModeDir}}, true},
		"a mode":                        {fstest.MapFS{"sub/run.sh": {Data: []byte("b"), Mode: 0o755}}, true},
		"CRLF":                          {fstest.MapFS{"main.tf": {Data: []byte("a\r\n")}}, true},
		"a link as a file":              {fstest.MapFS{"link": {Data: []byte("sub")}}, true},
		"one byte":                      {fstest.MapFS{"sub/run.sh": {Data: []byte("c")}}, false},
		"an empty file":                 {fstest.MapFS{"sub/a.b": {}}, false},
		"a link's target":               {fstest.MapFS{"link": link("absent")}, false},
	} {
		changed := maps.Clone(base)
		maps.Copy(changed, c.change)
		if got, err := sumfile.ContentOf(changed); err != nil || (got == want) != c.same {
			t.Errorf("%s: got %s, %v; want the same sum: %t", what, got, err, c.same)
		}
	}
}

// endless is a file that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestPackagesWithoutASum(t *testing.T) {
	broken := io.MultiReader(strings.NewReader("a\r"), iotest.ErrReader(errors.New("it broke")))
	for part, files := range map[string]sumfile.Files{
		"line break": {"a\nb": opener(strings.NewReader(""))},
		"it broke":   {"a": opener(broken)},
		"1024 MiB":   {"a": opener(endless{})},
	} {
		if sum, err := files.Content(); sum.Sum != "" || err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got %q, %v; want an error with %q", sum, err, part)
		}
	}
	if _, err := sumfile.ContentOf(fstest.MapFS{"pipe": {Mode: fs.ModeNamedPipe}}); err == nil {
		t.Error("a named pipe was hashed")
	}
}
