package module_test

import (
	"context"
	"io/fs"
	"testing"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// failing serves one package, and fails for each other source in the way that it names.
type failing struct{ served fs.FS }

func (f failing) Fetch(_ context.Context, request module.FetchRequest) (module.Package, error) {
	name := request.Source.Text
	if name == "served" {
		return module.Package{ID: name, Files: f.served}, nil
	}
	return module.Package{}, &module.FetchError{Cause: name, Unsupported: name == "s3", Lock: module.Lock{Outage: name == "down"}}
}

func TestKindsOfUnreadPart(t *testing.T) {
	const unset = "variable \"v\" {}\n"
	for name, test := range map[string]struct {
		text   string
		root   module.Root
		kind   module.UnreadKind
		outage bool
	}{
		"a refused module":          {text: calls("m", `"refused"`), kind: module.UnreadSource},
		"an outage":                 {text: calls("m", `"down"`), kind: module.UnreadSource, outage: true},
		"a bucket":                  {text: calls("m", `"s3"`), kind: module.UnsupportedSource},
		"an absolute path":          {text: calls("m", `"/opt/m"`), kind: module.UnsupportedSource},
		"a path that leaves":        {text: calls("m", `"../m"`), kind: module.UnsupportedSource},
		"an unknown source":         {text: unset + calls("m", "var.v"), kind: module.UnreadSource},
		"an unknown version":        {text: unset + calls("m", `"served"`, "version = var.v"), kind: module.UnreadSource},
		"a part of a package":       {text: calls("m", `"served"`), kind: module.UnreadSource},
		"a unit's source":           {root: module.Root{Source: &module.Source{Remote: module.RemoteSource{Text: "down"}}}, kind: module.UnreadSource, outage: true},
		"a unit's computed source":  {root: module.Root{Source: &module.Source{Remote: module.RemoteSource{Text: module.UnknownText}}}, kind: module.UnreadSource},
		"a line that a tool writes": {text: "<%= more %>\n", root: module.Root{Templated: true}, kind: module.UnreadText},
	} {
		test.root.Dir, test.root.Engine = ".", provider.OpenTofu
		config := module.Config{Files: files{"main.tf": test.text}.fs(), Fetcher: failing{files{"main.tf": "-> ../outside.tf"}.fs()}}
		got := module.NewLoader(config).Tree(t.Context(), test.root).Unread
		if len(got) != 1 || got[0].Kind != test.kind || got[0].Outage != test.outage {
			t.Errorf("%s: got %#v, want one of kind %d with outage %t", name, got, test.kind, test.outage)
		}
	}
}
