package discover

import (
	"slices"
	"testing"
)

func TestATerramateStackReadsWhatItsMissingOutputComesFrom(t *testing.T) {
	const (
		generates = "generate_hcl \"pins.tf\" {\n  content {\n    module \"m\" {\n      version = global.v\n    }\n  }\n}\n"
		imports   = "import {\n  source = \"/imports/*.hcl\"\n}\nimport {\n  source = \"../linked/more.hcl\"\n}\n"
	)
	files := tree{
		"pins.tm.hcl": generates, "live/globals.tm": imports, "live/a/stack.tm.hcl": "stack {}", "live/a/own.tm.hcl": "",
		"imports/v.hcl": "-> ../versions/cur.hcl", "versions/cur.hcl": "-> v1.hcl", "versions/v1.hcl": "globals { v = 1 }",
		"linked": "-> shared", "shared/more.hcl": "",
	}
	var bearing []string
	for name := range files {
		bearing = append(bearing, name)
	}
	files["live/a/main.tf"], files["live/b/globals.tm"] = resource, ""
	reads := files.find(t, View{}).Roots[0].Reads
	for _, name := range bearing {
		if !slices.Contains(reads, name) {
			t.Errorf("%s is not among %q", name, reads)
		}
	}
	if slices.Contains(reads, "live/b/globals.tm") {
		t.Errorf("a folder beside the stack is among %q", reads)
	}

	files["live/a/pins.tf"] = ""
	if reads := files.find(t, View{}).Roots[0].Reads; slices.Contains(reads, "live/globals.tm") {
		t.Errorf("the output is committed, but the stack reads %q", reads)
	}
}

func TestAFolderThatTerramateFillsFromTheTopReadsItsFiles(t *testing.T) {
	files := tree{
		"globals.tm": "", "gen/pins.tm": "generate_file \"/a/pins.tf\" {\n  context = root\n}\n", "gen/more.tm": "", "a/main.tf": backend,
	}
	reads := files.find(t, View{}).Roots[0].Reads
	if !slices.Contains(reads, "globals.tm") || !slices.Contains(reads, "gen/more.tm") {
		t.Errorf("reads = %q", reads)
	}
}
