package terragrunt

import (
	"testing"
	"testing/fstest"

	"github.com/org/lock-guard/internal/tf/module"
)

func wantKind(t *testing.T, what string, got []module.Unread, want module.UnreadKind) {
	t.Helper()
	if len(got) != 1 || got[0].Kind != want || got[0].Outage {
		t.Errorf("%s: got %#v, want one of kind %d", what, got, want)
	}
}

func TestKindsOfUnreadSource(t *testing.T) {
	for source, want := range map[string]module.UnreadKind{
		`run_cmd("where")`:   module.UnreadSource,
		`"/opt/modules/vpc"`: module.UnsupportedSource,
		`"../../../../vpc"`:  module.UnsupportedSource,
		`"./vpc?ref=v1"`:     module.UnsupportedSource,
	} {
		wantKind(t, "the source "+source, readUnit(withSource(source), nil).Root.Unread, want)

		files := fstest.MapFS{StackFileName: {Data: []byte("unit \"a\" {\n  path = \"a\"\n  source = " + source + "\n}\n")}}
		reader := NewReader(files, []string{StackFileName}, nil)
		wantKind(t, "the template "+source, reader.Generated(reader.Stack(StackFileName, nil).Units[0]).Root.Unread, want)
	}
}

func TestAHookIsUnreadText(t *testing.T) {
	unit := readUnit("terraform {\n  before_hook \"a\" {\n    commands = [\"init\"]\n    execute = [\"./copy\"]\n  }\n}\n", nil)
	wantKind(t, "a hook", unit.Root.Unread, module.UnreadText)
}
