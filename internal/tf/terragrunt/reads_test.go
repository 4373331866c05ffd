package terragrunt

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// readerOf takes a content of the form "-> TARGET" for a link.
func readerOf(texts map[string]string) *Reader {
	files := fstest.MapFS{}
	for name, text := range texts {
		target, isLink := strings.CutPrefix(text, "-> ")
		files[name] = &fstest.MapFile{Data: []byte(target)}
		if isLink {
			files[name].Mode = fs.ModeSymlink
		}
	}
	return NewReader(files, slices.Sorted(maps.Keys(texts)), nil)
}

func TestReadsHoldEveryLinkAndFile(t *testing.T) {
	const unit, stack = "u/" + FileName, "u/" + StackFileName
	include := func(path string) string { return "include {\n  path = " + path + "\n}\n" }
	const generates = "unit \"a\" {\n  source = \"../t\"\n  path = \"a\"\n}\n"
	for name, texts := range map[string]map[string]string{
		"the unit's file":  {unit: "-> ../cur.hcl", "cur.hcl": "-> v1.hcl", "v1.hcl": ""},
		"an include":       {unit: include(`find_in_parent_folders("root.hcl")`), "root.hcl": "-> cur.hcl", "cur.hcl": "-> v1.hcl", "v1.hcl": ""},
		"linked folders":   {unit: include(`"../a/root.hcl"`), "a": "-> b", "b": "-> c", "c/root.hcl": ""},
		"a searched one":   {unit: include(`find_in_parent_folders("a/root.hcl")`), "a": "-> b", "b/root.hcl": ""},
		"a broken chain":   {unit: withSource(`fileexists("../a") ? "" : ""`), "a": "-> b", "b": "-> absent"},
		"a file":           {unit: withSource(`file("../a")`), "a": "-> b", "b": "-> c", "c": ""},
		"another unit":     {unit: withSource(`read_terragrunt_config("../a").locals.s`), "a": "-> b", "b/" + FileName: `locals { s = "" }`},
		"a source":         {unit: withSource(`"../a"`), "a": "-> b", "b": "-> u"},
		"the stack's file": {stack: "-> ../cur.hcl", "cur.hcl": "-> v1.hcl", "v1.hcl": generates, "t/" + FileName: ""},
		"a template":       {stack: generates, "t": "-> cur", "cur": "-> v1", "v1/" + FileName: "-> ../a.hcl", "a.hcl": "-> b.hcl", "b.hcl": ""},
		"within one":       {stack: generates, "t/" + FileName: include(`"a/root.hcl"`), "t/a": "-> ../b", "b/root.hcl": ""},
	} {
		reader := readerOf(texts)
		var got Unit
		if texts[unit] != "" {
			got = reader.Unit(unit)
		} else {
			got = reader.Generated(reader.Stack(stack, nil).Units[0])
		}
		for file := range texts {
			if !slices.Contains(got.Reads, file) {
				t.Errorf("%s: %s is not among %q", name, file, got.Reads)
			}
		}
		if len(got.Root.Problems)+len(got.Root.Unread) > 0 {
			t.Errorf("%s: %v, %v", name, got.Root.Problems, got.Root.Unread)
		}
	}
}

func TestReadsHoldAFileThatIsMergedIntoAStack(t *testing.T) {
	const merged = "terragrunt.autoinclude.stack.hcl"
	reader := readerOf(map[string]string{StackFileName: "", merged: ""})
	if reads := reader.Generated(reader.Stack(StackFileName, nil).Units[0]).Reads; !slices.Contains(reads, merged) {
		t.Errorf("reads = %q", reads)
	}
}
