package module_test

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// skimFixture calls a from the root and b from a. Only some texts of the root lead to c.
func skimFixture(main string) *module.Loader {
	return module.NewLoader(module.Config{Files: files{
		"root/main.tf": main, "a/main.tf": calls("b", `"../b"`), "b/main.tf": "", "c/main.tf": "",
	}.fs()})
}

func TestReachOfPlainSources(t *testing.T) {
	main := calls("a", `"../a" // The first.`) + calls("far", `"acme/net/aws"`) + "resource \"x\" \"y\" {\n  source_arn = var.arn\n  data_source = 1\n}\n"
	got, known := skimFixture(main).Reach(module.Root{Dir: "root", Engine: provider.OpenTofu})
	if want := []string{"a", "b", "root"}; !known || !slices.Equal(got, want) {
		t.Errorf("got %q, %t; want %q", got, known, want)
	}
}

func FuzzReachIncludesWhatATreeReads(f *testing.F) {
	for _, source := range []string{
		`"../c"`, `"../\u0063"`, `"..\\c"`, `"../${"c"}"`, `("../c")`, `local.c`, `"../absent"`, `"../a" == "" ? "../a" : "../c"`,
		`/* Moved. */ "../c"`, `"../a" /* Not this. */ != "" ? "../c" : ""`, "<<EOT\n../c\nEOT", `"./../a/../c/"`, `"../%{if true}c%{endif}"`,
	} {
		f.Add("locals {\n  c = \"../c\"\n}\n" + calls("m", source))
	}
	f.Add("module \"m\" { source=\"../c\" }")
	f.Add("module \"m\" {\r\n\tsource /* Why. */ = \"../c\"\r\n}\r\n")
	f.Add("module \"m\" {\n/* Why. */source = \"../c\"\n}\n")
	f.Fuzz(func(t *testing.T, main string) {
		loader, root := skimFixture(main), module.Root{Dir: "root", Engine: provider.OpenTofu}
		reach, known := loader.Reach(root)
		for _, read := range loader.Tree(t.Context(), root).Reads {
			if known && !slices.Contains(reach, read) {
				t.Errorf("the tree reads %s, which is not among %q", read, reach)
			}
		}
	})
}
