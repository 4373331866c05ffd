package discover

import (
	"strings"
	"testing"
)

func TestCDKTFProjectWithoutOutputGetsANote(t *testing.T) {
	files := tree{
		"bare/cdktf.json": "{}", "root/main.tf": backend,
		"moved/cdktf.json": `{"output": "out"}`, "moved/out/stacks/a/cdk.tf.json": "{}",
	}
	if notes := files.find(t, View{}).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "bare/cdktf.json: ") {
		t.Errorf("notes = %q, want one about bare", notes)
	}
	if notes := files.find(t, View{Paths: []string{"root"}}).Notes; len(notes) != 0 {
		t.Errorf("notes = %q, want none outside the paths", notes)
	}
}
